// The compiler's vectors at this level's width, which the formulas in math/ take as they are.
#pragma once

#include <type_traits>

#include "core/view.hpp"
#include "math/portability.hpp"

// Arrays of vectors stay in registers only where the loops over them are unrolled.
#define RDL_UNROLL _Pragma("GCC unroll 16")
#define RDL_INLINE_LAMBDA __attribute__((always_inline))

namespace radialis::cpu::RADIALIS_LEVEL {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64, vector_registers = 32;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32, vector_registers = 16;
#elif defined(__aarch64__)
inline constexpr int vector_bytes = 16, vector_registers = 32;
#else
inline constexpr int vector_bytes = 16, vector_registers = 16;
#endif

template <class T>
inline constexpr int64_t lanes = vector_bytes / sizeof(T);

template <class T, int Count>
struct VectorOf {
  using Type __attribute__((vector_size(Count * sizeof(T)))) = T;
};
template <class T>
struct VectorOf<T, 1> {
  using Type = T;
};
template <class T, int Count = lanes<T>>
using Vector = typename VectorOf<T, Count>::Type;

// An integer as wide as T.
template <class T>
using LaneIndex = std::conditional_t<sizeof(T) == sizeof(int32_t), int32_t, int64_t>;

template <class V, class T>
RDL_INLINE V load_as(const T* from) {
  using Unaligned __attribute__((aligned(alignof(T)))) = V;
  return *reinterpret_cast<const Unaligned*>(from);
}

template <class T>
RDL_INLINE Vector<T> load(const T* from) {
  return load_as<Vector<T>>(from);
}

template <class T, class V>
RDL_INLINE void store(T* to, V value) {
  using Unaligned __attribute__((aligned(alignof(T)))) = V;
  *reinterpret_cast<Unaligned*>(to) = value;
}

template <class T>
RDL_INLINE Vector<T> broadcast(T value) {
  return value - Vector<T>{};
}

// Of numbers or, lane by lane, of vectors. A NaN in `first` passes.
template <class V>
RDL_INLINE constexpr V smaller(V first, std::common_type_t<V> second) {
  return second < first ? second : first;
}
template <class V>
RDL_INLINE constexpr V larger(V first, std::common_type_t<V> second) {
  return second > first ? second : first;
}

template <class V>
RDL_INLINE auto sum_of_lanes(V vector) {
  using T = std::decay_t<decltype(vector[0])>;
  constexpr int half = sizeof(V) / sizeof(T) / 2;
  Vector<T, half> halves[2];
  memcpy(halves, &vector, sizeof(V));
  if constexpr (half == 1) {
    return halves[0] + halves[1];
  } else {
    return sum_of_lanes(halves[0] + halves[1]);
  }
}

}  // namespace radialis::cpu::RADIALIS_LEVEL

namespace radialis::math {

template <class V>
struct Lanes {
  using Scalar = std::decay_t<decltype(V{}[0])>;
  using Bits __attribute__((vector_size(sizeof(V)))) = typename Lanes<Scalar>::Bits;
};

}  // namespace radialis::math
