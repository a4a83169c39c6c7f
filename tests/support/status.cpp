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

void check_failed(rdl_status status, const std::string& call, rdl_status expected,
                  const std::string& word) {
  const std::string message = status == RDL_OK ? "" : rdl_last_error();
  CHECK_MESSAGE((status == expected && mentions(message, word)), call, " should give status ",
                expected, " and name '", word, "', but gave ", status, ": ", message);
}

void check_refused(rdl_status status, const std::string& call, const std::string& argument) {
  check_failed(status, call, RDL_INVALID, argument);
  if (status == RDL_INVALID)
    check_failed(status, call, RDL_INVALID, call.substr(0, call.find('(')));
}
