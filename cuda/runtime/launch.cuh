// Kernel launches. On Hopper and later they overlap: a kernel is scheduled while the one before it
// finishes, which hides most of the gap between small kernels. Every kernel must therefore call
// await_earlier_work() before it touches memory that other work may use, and must not load that
// memory through __ldg or a __restrict__ pointer, which the compiler may move ahead of the wait.
#pragma once

#include <cuda_runtime.h>

#include <limits>

#include "core/error.hpp"
#include "core/view.hpp"
#include "runtime/device.hpp"
#include "runtime/status.hpp"

namespace radialis::cuda {

inline constexpr int warp_lanes = 32;
inline constexpr unsigned whole_warp = 0xffffffff;

__device__ __forceinline__ void await_earlier_work() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class T>
__device__ __forceinline__ T* dynamic_shared() {
  extern __shared__ uint4 shared_words[];
  return reinterpret_cast<T*>(shared_words);
}

// The sum of `value` over this lane and those before it.
__device__ inline uint32_t sum_through_lane(uint32_t value) {
#pragma unroll
  for (int apart = 1; apart < warp_lanes; apart *= 2) {
    const uint32_t earlier = __shfl_up_sync(whole_warp, value, apart);
    if (threadIdx.x % warp_lanes >= apart) value += earlier;
  }
  return value;
}

struct Grid {
  int64_t blocks;
  dim3 threads;
  size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
void launch(const Device& device, void (*kernel)(Parameters...), const Grid& grid,
            const Arguments&... arguments) {
  require(grid.blocks <= std::numeric_limits<int32_t>::max(),
          "the output is too large for one call; split it");
  constexpr size_t default_shared_limit = size_t{40} << 10;  // Leaves 8 KiB for static arrays.
  if (grid.shared_bytes > default_shared_limit) {
    // The limit is the whole process's, so every thread must ask for the same one.
    constexpr int raised_limit = 96 << 10;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, raised_limit),
          "reserve shared memory");
  }
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(static_cast<unsigned>(grid.blocks)),
                                  grid.threads,
                                  grid.shared_bytes,
                                  device.stream(),
                                  &overlap,
                                  device.overlaps_launches() ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

}  // namespace radialis::cuda
