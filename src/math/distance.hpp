// The Euclidean distance, as one more function of a sum of squared differences.
#pragma once

#include <cfloat>
#include <cmath>

#include "math/long_sum.hpp"

#ifdef __CUDACC__
#define RDL_OUT_OF_LINE __host__ __device__ __noinline__
#else
#define RDL_OUT_OF_LINE __attribute__((noinline))
#endif

namespace radialis::math {

// The CPU back end specialises it for its vectors.
template <class V>
RDL_INLINE V square_root(V square) {
  if constexpr (is_single<V>) {
    return sqrtf(square);
  } else {
    return sqrt(square);
  }
}

template <class T>
struct Coordinates {
  const T* first;
  int64_t step;
};

// The distance again, scaled by a power of two, for points whose `spoilt_sum` of squares is out of
// range. Out of line, so that both orders of a pair run the same instructions, and static, so that
// each of the CPU's levels keeps its own copy.
template <class T>
static RDL_OUT_OF_LINE T rescued_distance(T spoilt_sum, Coordinates<T> x, Coordinates<T> y,
                                          int64_t dimensions) {
  constexpr T up = is_single<T> ? 0x1p90 : 0x1p600;
  constexpr T down = 1 / up;
  const bool underflowed = spoilt_sum < 1;
  LongSum<T> sum;
  for (int64_t d = 0; d < dimensions; ++d) {
    const T difference = (x.first[d * x.step] - y.first[d * y.step]) * (underflowed ? up : down);
    sum.add_and_carry(difference * difference);
  }
  return square_root(sum.value()) * (underflowed ? down : up);
}

struct Distance {
  // It has no parameters. Its promise is relative, which the product form cannot keep.
  static constexpr bool is_kernel = false;

  // Whether the sum overflowed, or underflow in up to 2^31 terms might show. NaN is in range.
  template <class V>
  static RDL_INLINE auto is_out_of_range(V squared_distance) {
    constexpr Scalar<V> least = is_single<V> ? 0x1p-90 : 0x1p-960;
    constexpr Scalar<V> most = is_single<V> ? FLT_MAX : DBL_MAX;
    return squared_distance < least || squared_distance > most;
  }
};

}  // namespace radialis::math
