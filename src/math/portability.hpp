// What lets one formula serve a device thread, a host scalar and a host SIMD vector.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define RDL_INLINE __host__ __device__ __forceinline__
#else
#define RDL_INLINE inline __attribute__((always_inline))
#endif

namespace radialis::math {

// The scalar in each lane of V, and unsigned integers of V's size. The CPU back end adds its
// vectors.
template <class V>
struct Lanes;
template <>
struct Lanes<float> {
  using Scalar = float;
  using Bits = uint32_t;
};
template <>
struct Lanes<double> {
  using Scalar = double;
  using Bits = uint64_t;
};

template <class V>
using Scalar = typename Lanes<V>::Scalar;

template <class V>
inline constexpr bool is_single = sizeof(Scalar<V>) == sizeof(float);

template <class V>
RDL_INLINE V splat(Scalar<V> value) {
  return value - V{};  // Unlike an addition, this is exact for -0 and so compiles to nothing.
}

template <class To, class From>
RDL_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

}  // namespace radialis::math
