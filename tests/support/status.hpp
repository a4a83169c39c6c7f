// Assertions on the status and the message of a call of the C API.
#pragma once

#include <radialis.h>

#include <string>

void require_ok(rdl_status status, const char* call);
void check_failed(rdl_status status, const std::string& call, rdl_status expected,
                  const std::string& word);
void check_refused(rdl_status status, const std::string& call, const std::string& argument);

#define REQUIRE_OK(...) require_ok(__VA_ARGS__, #__VA_ARGS__)

// The call must return RDL_INVALID, with a message that names the function and `argument`.
#define CHECK_REFUSED(argument, ...) check_refused(__VA_ARGS__, #__VA_ARGS__, argument)

// The call must return `expected`, with `word` in its message.
#define CHECK_FAILED(expected, word, ...) check_failed(__VA_ARGS__, #__VA_ARGS__, expected, word)
