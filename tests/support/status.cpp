#include "support/status.hpp"

#include <doctest/doctest.h>

#include <cctype>

namespace {

bool continues_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// Whole names only, since "k" and "x" are part of almost any sentence.
bool mentions(const std::string& message, const std::string& name) {
  const std::string padded = " " + message + " ";
  for (auto at = padded.find(name); at != std::string::npos; at = padded.find(name, at + 1)) {
    if (!continues_name(padded[at - 1]) && !continues_name(padded[at + name.size()])) return true;
  }
  return false;
}

}  // namespace

void require_ok(rdl_status status, const char* call) {
  REQUIRE_MESSAGE(status == RDL_OK, std::string(call), " said: ", std::string(rdl_last_error()));
}

void check_refused(rdl_status status, const std::string& call, const std::string& argument) {
  INFO(call);
  CHECK(status == RDL_INVALID);
  if (status == RDL_OK) return;
  const std::string message = rdl_last_error();
  for (const std::string& name : {call.substr(0, call.find('(')), argument}) {
    CHECK_MESSAGE(mentions(message, name), "'", name, "' is not in: ", message);
  }
}
