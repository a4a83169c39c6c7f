// Declares a case once and runs it on each back end, in each precision.
//
// RADIALIS_TEST_BACKEND=cpu or cuda   skips the cases of the other back end
// RADIALIS_REQUIRE_CUDA=1             turns a missing GPU from a skip into a failure
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "support/handles.hpp"
#include "support/status.hpp"

void run_case(rdl_backend backend, std::initializer_list<rdl_dtype> reals,
              void (*body)(const Target&));

// Leaves the running case and counts it as skipped.
[[noreturn]] void skip_case(const std::string& reason);

// Why the latest case was skipped, or "" if it ran.
std::string take_skip_reason();

// The value of an environment variable, or "" where it is unset.
std::string environment(const char* name);

// $RADIALIS_TEST_DATA. Skips the case where it is unset.
std::string data_folder();

#define ON_CPU(body, name, ...)             \
  TEST_CASE(name " [cpu]") {                \
    run_case(RDL_CPU, {__VA_ARGS__}, body); \
  }
#define ON_CUDA(body, name, ...)             \
  TEST_CASE(name " [cuda]") {                \
    run_case(RDL_CUDA, {__VA_ARGS__}, body); \
  }
#define ON_BOTH(...) ON_CPU(__VA_ARGS__) ON_CUDA(__VA_ARGS__)
#define DEFINE_CASE(on, body, ...)        \
  static void body(const Target& target); \
  on(body, __VA_ARGS__) static void body([[maybe_unused]] const Target& target)

// Each is followed by a body, which sees a fresh `target`.
#define BACKEND_CASE(name) DEFINE_CASE(ON_BOTH, DOCTEST_ANONYMOUS(body_), name, RDL_F32, RDL_F64)
#define BACKEND_CASE_F32(name) DEFINE_CASE(ON_BOTH, DOCTEST_ANONYMOUS(body_), name, RDL_F32)
#define CPU_CASE(name) DEFINE_CASE(ON_CPU, DOCTEST_ANONYMOUS(body_), name, RDL_F32, RDL_F64)
#define CPU_CASE_F32(name) DEFINE_CASE(ON_CPU, DOCTEST_ANONYMOUS(body_), name, RDL_F32)
#define CUDA_CASE(name) DEFINE_CASE(ON_CUDA, DOCTEST_ANONYMOUS(body_), name, RDL_F32, RDL_F64)
#define CUDA_CASE_F32(name) DEFINE_CASE(ON_CUDA, DOCTEST_ANONYMOUS(body_), name, RDL_F32)
