#pragma once

#include "runtime/launch.cuh"

namespace radialis::cuda {

// An array of any rank, indexed as if it were flattened in C order.
template <class T>
struct Strided {
  View<T, RDL_MAX_RANK> view;
  int rank;

  explicit Strided(const Array& array) : view(array), rank(array.rank()) {}

  __device__ T& operator[](int64_t index) const {
    int64_t offset = 0;
    for (int axis = rank - 1; axis > 0; --axis) {
      const int64_t outer = index / view.shape[axis];
      offset += (index - outer * view.shape[axis]) * view.strides[axis];
      index = outer;
    }
    return view.data[offset + index * view.strides[0]];
  }
};

}  // namespace radialis::cuda
