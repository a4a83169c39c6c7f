#include <cstring>

#include "buffer/strided.cuh"
#include "operators.hpp"
#include "runtime/packet.cuh"

namespace radialis::cuda {
namespace {

constexpr int threads = 256;
constexpr int packets_per_thread = 4;

template <class T>
__global__ void fill_contiguous(T value, int64_t count, T* to) {
  constexpr int width = packet_width<T>;
  await_earlier_work();
  Packet<T> values;
  for (T& element : values.at) element = value;
  const int64_t start = int64_t{blockIdx.x} * threads * packets_per_thread * width;
  for (int i = 0; i < packets_per_thread; ++i) {
    const int64_t at = start + (i * threads + threadIdx.x) * width - misalignment(to, width);
    store(values, RDL_SET, to + at, clamped(-at, width), clamped(count - at, width));
  }
}

template <class T>
__global__ void fill_strided(T value, int64_t count, const __grid_constant__ Strided<T> to) {
  await_earlier_work();
  const int64_t index = int64_t{blockIdx.x} * threads + threadIdx.x;
  if (index < count) to[index] = value;
}

}  // namespace

void fill(Device& device, const void* element, const Array& to) {
  with_integer_type(element_bytes(to.dtype) == 4 ? RDL_I32 : RDL_I64, [&](auto bits) {
    using T = decltype(bits);
    std::memcpy(&bits, element, sizeof(bits));
    const int64_t count = to.shape.elements();
    if (to.is_c_order()) {
      const int64_t blocks =
          ceil_div(count + packet_width<T> - 1, threads * packets_per_thread * packet_width<T>);
      launch(device, fill_contiguous<T>, {blocks, threads}, bits, count, static_cast<T*>(to.data));
    } else {
      launch(device, fill_strided<T>, {ceil_div(count, threads), threads}, bits, count,
             Strided<T>(to));
    }
  });
}

int kernel_code_version() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, fill_strided<int32_t>),
        "load the kernels (they need compute capability 8.0 or above, and a build whose "
        "architectures cover this GPU)");
  return attributes.ptxVersion;
}

}  // namespace radialis::cuda
