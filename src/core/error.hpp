// Failures travel as exceptions up to the C API, which turns them into a status.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

#include "radialis.h"

namespace radialis {

class Error : public std::runtime_error {
 public:
  Error(rdl_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  rdl_status status() const { return status_; }

 private:
  rdl_status status_;
};

template <class... Parts>
[[noreturn]] __attribute__((cold, noinline)) void fail(rdl_status status, Parts... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw Error(status, message.str());
}

// Refuses the call unless `condition` holds; the parts make up the message.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(RDL_INVALID, parts...);
}

}  // namespace radialis
