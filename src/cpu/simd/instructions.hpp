// What the compiler's vectors cannot express: each in x86 instructions, and in a portable form.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "cpu/simd/vector.hpp"
#include "math/distance.hpp"
#include "math/elementary.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

#if defined(__AVX512F__)
template <class T>
RDL_INLINE __mmask16 first_words(int64_t count) {
  return static_cast<__mmask16>((1U << (count * sizeof(T) / 4)) - 1);
}
#elif defined(__AVX2__)
template <class T>
RDL_INLINE __m256i first_words(int64_t count) {
  const auto words = static_cast<int32_t>(count * sizeof(T) / 4);
  return math::bit_cast<__m256i>(Vector<int32_t>{0, 1, 2, 3, 4, 5, 6, 7} < words);
}
#endif

// The first `count` lanes, at most all; the others are 0 and their memory is not touched.
template <class T>
RDL_INLINE Vector<T> load_first(const T* from, int64_t count) {
#if defined(__AVX512F__)
  return math::bit_cast<Vector<T>>(_mm512_maskz_loadu_ps(first_words<T>(count), from));
#elif defined(__AVX2__)
  return math::bit_cast<Vector<T>>(
      _mm256_maskload_ps(reinterpret_cast<const float*>(from), first_words<T>(count)));
#else
  if (count == lanes<T>) return load(from);
  Vector<T> value{};
  for (int lane = 0; lane < lanes<T>; ++lane) value[lane] = lane < count ? from[lane] : 0;
  return value;
#endif
}

template <class T>
RDL_INLINE void store_first(T* to, int64_t count, Vector<T> value) {
#if defined(__AVX512F__)
  _mm512_mask_storeu_ps(to, first_words<T>(count), math::bit_cast<__m512>(value));
#else
  // AVX2's masked store is slower than this on AMD processors.
  for (int lane = 0; lane < lanes<T>; ++lane) {
    if (lane < count) to[lane] = value[lane];
  }
#endif
}

RDL_INLINE Vector<double> widened(Vector<double> same) {
  return same;
}
RDL_INLINE Vector<double> widened(Vector<float, lanes<double>> narrow) {
#if defined(__AVX512F__)
  return _mm512_maskz_cvtps_pd(0xff, narrow);
#else
  return __builtin_convertvector(narrow, Vector<double>);
#endif
}

// Stores at an aligned address without reading the line into the cache.
template <class T>
RDL_INLINE void stream(T* to, Vector<T> value) {
#if defined(__AVX512F__)
  _mm512_stream_ps(reinterpret_cast<float*>(to), math::bit_cast<__m512>(value));
#elif defined(__AVX2__)
  _mm256_stream_ps(reinterpret_cast<float*>(to), math::bit_cast<__m256>(value));
#elif defined(__x86_64__)
  _mm_stream_ps(reinterpret_cast<float*>(to), math::bit_cast<__m128>(value));
#else
  store(to, value);
#endif
}

// Orders streamed stores before later ones, so that other threads see them.
RDL_INLINE void finish_streaming() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

// Lane i is table[indices[i]]. A whole vector of `table` is read, and the indices stay within it.
template <class T>
RDL_INLINE Vector<T> look_up(const T* table, Vector<LaneIndex<T>> indices) {
#if defined(__AVX2__) && !defined(__clang__)
  return __builtin_shuffle(load(table), indices);
#elif defined(__AVX2__)
  const Vector<T> entries = load(table);  // Clang turns this loop into one permutation.
  Vector<T> value{};
  RDL_UNROLL for (int lane = 0; lane < lanes<T>; ++lane) value[lane] = entries[indices[lane]];
  return value;
#else
  Vector<T> value{};
  RDL_UNROLL for (int lane = 0; lane < lanes<T>; ++lane) value[lane] = table[indices[lane]];
  return value;
#endif
}

// Whether a comparison of vectors holds in every lane.
template <class Comparison>
RDL_INLINE bool in_all_lanes(Comparison holds) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask(math::bit_cast<__m512i>(holds)) == 0xffff;
#elif defined(__AVX2__)
  return _mm256_movemask_ps(math::bit_cast<__m256>(holds)) == 0xff;
#else
  const auto halves = math::bit_cast<Vector<int64_t>>(holds);
  return (halves[0] & halves[1]) == -1;
#endif
}

// Whether, while it lives, results that would be subnormal are 0: x86 takes a hundred cycles to
// make one.
class FlushToZero {
 public:
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;

#ifdef __x86_64__
  explicit FlushToZero(bool wanted) {
    _mm_setcsr((saved_ & ~_MM_FLUSH_ZERO_MASK) | (wanted ? _MM_FLUSH_ZERO_ON : 0));
  }
  ~FlushToZero() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#else
  explicit FlushToZero(bool /*wanted*/) {}
  ~FlushToZero() = default;
#endif
};

}  // namespace radialis::cpu::RADIALIS_LEVEL

namespace radialis::math {

template <>
RDL_INLINE cpu::RADIALIS_LEVEL::Vector<float> square_root(
    cpu::RADIALIS_LEVEL::Vector<float> square) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_ps(0xffff, square);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(square);
#elif defined(__x86_64__)
  return _mm_sqrt_ps(square);
#else
  return decltype(square){sqrtf(square[0]), sqrtf(square[1]), sqrtf(square[2]), sqrtf(square[3])};
#endif
}

template <>
RDL_INLINE cpu::RADIALIS_LEVEL::Vector<double> square_root(
    cpu::RADIALIS_LEVEL::Vector<double> square) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_pd(0xff, square);
#elif defined(__AVX2__)
  return _mm256_sqrt_pd(square);
#elif defined(__x86_64__)
  return _mm_sqrt_pd(square);
#else
  return decltype(square){sqrt(square[0]), sqrt(square[1])};
#endif
}

#ifdef __AVX512F__
// The masked forms, as GCC 12 warns of an undefined operand in the plain ones.
template <>
struct Exponent<cpu::avx512::Vector<float>> {
  static RDL_INLINE __m512 fraction(__m512 t) { return _mm512_reduce_ps(t, _MM_FROUND_NO_EXC); }
  static RDL_INLINE __m512 apply_integer(__m512 t, __m512 mantissa) {
    return _mm512_maskz_scalef_ps(0xffff, mantissa, t - fraction(t));
  }
};
template <>
struct Exponent<cpu::avx512::Vector<double>> {
  static RDL_INLINE __m512d fraction(__m512d t) { return _mm512_reduce_pd(t, _MM_FROUND_NO_EXC); }
  static RDL_INLINE __m512d apply_integer(__m512d t, __m512d mantissa) {
    return _mm512_maskz_scalef_pd(0xff, mantissa, t - fraction(t));
  }
};
#endif

}  // namespace radialis::math
