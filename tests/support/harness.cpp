#include "support/harness.hpp"

#include <cstdlib>
#include <exception>
#include <utility>

namespace {

struct CaseSkipped : std::exception {};

std::string& skip_reason() {
  static std::string reason;
  return reason;
}

struct GpuProbe {
  // Never destroyed: it keeps CUDA started between cases, and must not outlast CUDA at exit.
  rdl_context* context = nullptr;
  rdl_status status = rdl_context_create(RDL_CUDA, -1, &context);
  std::string message = rdl_last_error();
};

void need_gpu() {
  static const GpuProbe probe;
  if (probe.status == RDL_UNSUPPORTED && environment("RADIALIS_REQUIRE_CUDA") != "1") {
    skip_case("no GPU, or a build without CUDA");
  }
  REQUIRE_MESSAGE(probe.status == RDL_OK, probe.message);
}

void need_backend(rdl_backend backend) {
  const std::string chosen = environment("RADIALIS_TEST_BACKEND");
  REQUIRE_MESSAGE((chosen.empty() || chosen == "cpu" || chosen == "cuda"),
                  "RADIALIS_TEST_BACKEND must be cpu or cuda");
  if (chosen == (backend == RDL_CPU ? "cuda" : "cpu")) {
    skip_case("RADIALIS_TEST_BACKEND is " + chosen);
  }
  if (backend == RDL_CUDA) need_gpu();
}

}  // namespace

void run_case(rdl_backend backend, std::initializer_list<rdl_dtype> reals,
              void (*body)(const Target&)) {
  try {
    need_backend(backend);
    for (const rdl_dtype real : reals) {
      INFO(std::string(real == RDL_F32 ? "f32" : "f64"));
      body(make_target(backend, real));
    }
  } catch (const CaseSkipped&) {
    return;
  }
}

void skip_case(const std::string& reason) {
  skip_reason() = reason;
  throw CaseSkipped();
}

std::string take_skip_reason() {
  return std::exchange(skip_reason(), {});
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string data_folder() {
  std::string folder = environment("RADIALIS_TEST_DATA");
  if (folder.empty()) skip_case("RADIALIS_TEST_DATA is not set");
  return folder;
}
