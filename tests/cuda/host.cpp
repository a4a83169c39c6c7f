// The memory and the threads of a program that uses CUDA itself.
#include <dlfcn.h>

#include <thread>

#include "covariance/call.hpp"
#include "cuda/stream.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("cuda");

namespace {

constexpr size_t kBytes = 4096;

using Allocation = std::unique_ptr<void, cudaError_t (*)(void*)>;

// Uses `memory` for both the points and the matrix.
void check_usable(const Target& target, const Allocation& memory) {
  const Buffer whole = wrap(target, target.real, memory.get(), {6});
  upload(whole, {4, 4, kNaN, kNaN, kNaN, kNaN});
  const Kernel kernel = make_kernel(target, shared_parameters(2, 1, 1));
  REQUIRE_OK(rdl_covariance(kernel.get(), window(target, whole, 0, {2, 1}).get(), nullptr, RDL_SET,
                            window(target, whole, 2, {2, 2}).get()));
  CHECK(download(whole) == Values{4, 4, 3, 2, 2, 3});
}

// Asks the driver, since any call of the runtime could make a context current.
void* current_cuda_context() {
  using GetCurrent = int (*)(void**);
  static const auto get_current =
      reinterpret_cast<GetCurrent>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"));
  void* context = nullptr;
  REQUIRE((get_current != nullptr));
  REQUIRE(get_current(&context) == 0);
  return context;
}

// Calls of each kind: creation, transfers, an operator, a failure and destruction.
void use_the_library(rdl_dtype real) {
  const Target own = make_target(RDL_CUDA, real);
  Random random(1);
  check(own, plain_covariance(random, {330, 320, 48}));
  CHECK_REFUSED("threads", rdl_context_set_threads(own.context(), -1));
}

void on_a_new_thread(const std::function<void()>& body) {
  std::exception_ptr failure;
  std::thread([&] {
    try {
      body();
    } catch (...) {
      failure = std::current_exception();
    }
  }).join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

CUDA_CASE("plain host memory is refused, and the context still works") {
  Values host(4);
  const int64_t extent = 4;
  rdl_buffer* made = nullptr;
  CHECK_REFUSED("data", rdl_buffer_wrap(target.context(), target.real, 1, &extent, nullptr,
                                        host.data(), &made));
  Random random(1);
  check(target, plain_covariance(random, {3, 4, 2}));
}

CUDA_CASE("the caller's device, pinned and managed memory are accepted") {
  void* memory = nullptr;
  REQUIRE_CUDA(cudaMalloc(&memory, kBytes));
  check_usable(target, Allocation(memory, cudaFree));
  REQUIRE_CUDA(cudaMallocHost(&memory, kBytes));
  check_usable(target, Allocation(memory, cudaFreeHost));
  REQUIRE_CUDA(cudaMallocManaged(&memory, kBytes));
  check_usable(target, Allocation(memory, cudaFree));
}

CUDA_CASE("a thread keeps its CUDA context, or its lack of one") {
  on_a_new_thread([&] {
    use_the_library(target.real);
    CHECK(current_cuda_context() == nullptr);

    REQUIRE_CUDA(cudaFree(nullptr));
    const void* started = current_cuda_context();
    REQUIRE(started != nullptr);
    use_the_library(target.real);
    CHECK(current_cuda_context() == started);
  });
}

TEST_SUITE_END();
