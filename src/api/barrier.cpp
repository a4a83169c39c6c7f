#include "api/barrier.hpp"

#include <array>
#include <cstdio>
#include <new>

namespace radialis::api {
namespace {

// Fixed in size, so that reporting a failure cannot fail.
thread_local std::array<char, 512> last_error{};

}  // namespace

rdl_status record_failure(const char* call) noexcept {
  const auto record = [&](rdl_status status, const char* message) {
    (void)std::snprintf(last_error.data(), last_error.size(), "%s: %s", call, message);
    return status;
  };
  try {
    throw;
  } catch (const Error& error) {
    return record(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return record(RDL_OUT_OF_MEMORY, "the host is out of memory; free some or ask for less");
  } catch (const std::exception& error) {
    return record(RDL_INTERNAL, error.what());
  } catch (...) {
    return record(RDL_INTERNAL, "an unknown exception");
  }
}

}  // namespace radialis::api

const char* rdl_last_error() {
  return radialis::api::last_error.data();
}
