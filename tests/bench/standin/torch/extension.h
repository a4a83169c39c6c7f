// Just enough of PyTorch's C++ API for a reference kernel's launcher, which then compiles in
// seconds instead of minutes. The benchmark owns all memory, the output included.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <functional>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <vector>

namespace torch {

// Laid out as `TensorView` in reference.py.
struct Tensor {
  void* data;
  const int64_t* shape;
  int64_t rank;

  struct Options {};
  struct Sizes {
    std::vector<int64_t> extents;
    std::vector<int64_t> vec() const { return extents; }
  };

  Options options() const { return {}; }
  Sizes sizes() const { return {{shape, shape + rank}}; }
  int64_t size(int64_t axis) const { return shape[axis]; }
  int64_t numel() const {
    return std::accumulate(shape, shape + rank, int64_t{1}, std::multiplies<>());
  }
  template <class T>
  T* data_ptr() const {
    return static_cast<T*>(data);
  }
};

}  // namespace torch

namespace standin {

// One call of a launcher. Tensors and numbers are each handed out in order.
struct Call {
  const torch::Tensor* tensors;
  const double* numbers;
  torch::Tensor output;
  cudaStream_t stream;

  template <class Argument>
  Argument next() {
    if constexpr (std::is_same_v<Argument, torch::Tensor>) {
      return *tensors++;
    } else {
      return static_cast<Argument>(*numbers++);
    }
  }
};

static Call current;

template <class Result, class... Arguments>
static cudaError_t launch(Result (*launcher)(Arguments...), const Call& call) {
  current = call;
  // Braces fix the order of evaluation.
  std::apply(launcher, std::tuple<Arguments...>{current.next<Arguments>()...});
  return cudaGetLastError();
}

}  // namespace standin

namespace torch {
static inline Tensor empty(const std::vector<int64_t>& /*shape*/, Tensor::Options /*options*/) {
  return standin::current.output;
}
}  // namespace torch

namespace at::cuda {
static inline cudaStream_t getCurrentCUDAStream() {
  return standin::current.stream;
}
}  // namespace at::cuda
