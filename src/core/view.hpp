// An array with its type and rank fixed, as kernels on either back end take it.
#pragma once

#include "core/array.hpp"
#include "math/portability.hpp"

namespace radialis {

template <class T, int Rank>
struct View {
  T* data;
  int64_t shape[Rank];
  int64_t strides[Rank];

  explicit View(const Array& array) : data(static_cast<T*>(array.data)), shape{}, strides{} {
    for (int axis = 0; axis < Rank; ++axis) {
      shape[axis] = array.shape[axis];
      strides[axis] = array.strides[axis];
    }
  }

  template <class... Indices>
  RDL_INLINE T& operator()(Indices... indices) const {
    static_assert(sizeof...(indices) == Rank);
    int64_t offset = 0;
    int axis = 0;
    ((offset += indices * strides[axis++]), ...);
    return data[offset];
  }
};

// What an output element becomes. With RDL_SET, `old` is not read.
template <class V>
RDL_INLINE V updated(rdl_update update, const V& old, V value) {
  return update == RDL_SET ? value : update == RDL_ADD ? old + value : old * value;
}

template <class Integer>
RDL_INLINE constexpr Integer ceil_div(Integer count, std::common_type_t<Integer> step) {
  return (count + step - 1) / step;
}

template <class Integer>
RDL_INLINE constexpr Integer round_up(Integer count, std::common_type_t<Integer> step) {
  return ceil_div(count, step) * step;
}

}  // namespace radialis
