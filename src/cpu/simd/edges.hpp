// A few edges of one row at once, with one in each lane.
#pragma once

#include "cpu/neighbors/binned.hpp"
#include "cpu/simd/instructions.hpp"
#include "cpu/simd/transpose.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {
using Doubles = Vector<double>;
}

namespace radialis::math {

template <>
RDL_INLINE cpu::RADIALIS_LEVEL::Doubles fused(cpu::RADIALIS_LEVEL::Doubles first,
                                              cpu::RADIALIS_LEVEL::Doubles second,
                                              cpu::RADIALIS_LEVEL::Doubles addend) {
#if defined(__AVX512F__)
  return _mm512_fmadd_pd(first, second, addend);
#elif defined(__AVX2__)
  return _mm256_fmadd_pd(first, second, addend);
#else
  return decltype(first){fused(first[0], second[0], addend[0]),
                         fused(first[1], second[1], addend[1])};
#endif
}

template <>
RDL_INLINE bool everywhere(decltype(cpu::RADIALIS_LEVEL::Doubles{} == 0) holds) {
  return cpu::RADIALIS_LEVEL::in_all_lanes(holds);
}

}  // namespace radialis::math

namespace radialis::cpu::RADIALIS_LEVEL {

struct Edges {
  math::Triple<Doubles> vector;
  math::Triple<Doubles> shift;
  Doubles column;
};

// `target(lane, first)` loads the numbers of a Site from `first` on, less its image's shift.
template <class Target>
RDL_INLINE Edges edges_from(const Site& from, const Target& target, const math::Matrix& cell) {
  constexpr int site_numbers = sizeof(Site) / sizeof(double);
  Doubles to[site_numbers];
  RDL_UNROLL for (int first = 0; first < site_numbers; first += lanes<double>) {
    transpose<double>([&](int lane) RDL_INLINE_LAMBDA { return target(lane, first); },
                      [&](int i, Doubles numbers) RDL_INLINE_LAMBDA { to[first + i] = numbers; });
  }
  const auto spread = [](const math::Vector& v) RDL_INLINE_LAMBDA {
    return math::Triple<Doubles>{{broadcast(v[0]), broadcast(v[1]), broadcast(v[2])}};
  };
  const math::Triple<Doubles> position{{to[0], to[1], to[2]}};
  const math::Triple<Doubles> wrap{{to[3], to[4], to[5]}};
  const math::Triple<Doubles> shift = spread(from.wrap) - wrap;
  return {math::edge_vector(spread(from.position), position, shift, cell), shift, to[6]};
}

RDL_INLINE math::Vector lane_of(const math::Triple<Doubles>& vectors, int lane) {
  return {{vectors[0][lane], vectors[1][lane], vectors[2][lane]}};
}

// The first `count` lanes, converted.
template <class T>
RDL_INLINE void store_narrowed(T* to, int64_t count, Doubles value) {
  const auto narrow = __builtin_convertvector(value, Vector<T, lanes<double>>);
#ifdef __AVX512F__
  if constexpr (sizeof(T) == sizeof(double)) {
    store_first(to, count, narrow);
  } else {
    _mm256_mask_storeu_epi32(to, first_words<T>(count), math::bit_cast<__m256i>(narrow));
  }
#else
  if (count == lanes<double>) return store(to, narrow);
  for (int lane = 0; lane < count; ++lane) to[lane] = narrow[lane];
#endif
}

}  // namespace radialis::cpu::RADIALIS_LEVEL
