// Sets of the lanes of 32-bit vectors, with a bit for each lane.
#pragma once

#include "cpu/simd/instructions.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

using LaneSet = uint32_t;

RDL_INLINE Vector<int32_t> lane_numbers() {
  static constexpr int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load(numbers);
}

#ifdef __AVX512F__
RDL_INLINE LaneSet below(Vector<float> first, Vector<float> second) {
  return _mm512_cmp_ps_mask(first, second, _CMP_LT_OQ);
}
RDL_INLINE LaneSet below(Vector<int32_t> first, Vector<int32_t> second) {
  return _mm512_cmplt_epi32_mask(math::bit_cast<__m512i>(first), math::bit_cast<__m512i>(second));
}
RDL_INLINE LaneSet equal(Vector<int32_t> first, Vector<int32_t> second) {
  return _mm512_cmpeq_epi32_mask(math::bit_cast<__m512i>(first), math::bit_cast<__m512i>(second));
}
#else
RDL_INLINE LaneSet lanes_where(Vector<int32_t> holds) {
#if defined(__AVX2__)
  return _mm256_movemask_ps(math::bit_cast<__m256>(holds));
#elif defined(__x86_64__)
  return _mm_movemask_ps(math::bit_cast<__m128>(holds));
#else
  return sum_of_lanes(holds & (1 << lane_numbers()));
#endif
}
template <class V>
RDL_INLINE LaneSet below(V first, V second) {
  return lanes_where(first < second);
}
RDL_INLINE LaneSet equal(Vector<int32_t> first, Vector<int32_t> second) {
  return lanes_where(first == second);
}

// The members of every set, in order.
struct LaneLists {
  int32_t members[1 << lanes<int32_t>][lanes<int32_t>]{};
  uint8_t sizes[1 << lanes<int32_t>]{};

  constexpr LaneLists() {
    for (int set = 0; set < 1 << lanes<int32_t>; ++set) {
      for (int lane = 0; lane < lanes<int32_t>; ++lane) {
        if ((set >> lane & 1) != 0) members[set][sizes[set]++] = lane;
      }
    }
  }
};
inline constexpr LaneLists lane_lists;
#endif

RDL_INLINE int size_of(LaneSet set) {
#ifdef __AVX512F__
  return __builtin_popcount(set);
#else
  return lane_lists.sizes[set];
#endif
}

// Writes `first` plus each member of `set`, and gives their end. A whole vector is overwritten.
RDL_INLINE int32_t* append_members(LaneSet set, int32_t first, int32_t* to) {
#ifdef __AVX512F__
  const auto numbers = math::bit_cast<__m512i>(lane_numbers() + first);
  // Merging into the source spares AMD processors a false dependency.
  store(to, _mm512_mask_compress_epi32(numbers, static_cast<__mmask16>(set), numbers));
#else
  store(to, load(lane_lists.members[set]) + first);
#endif
  return to + size_of(set);
}

}  // namespace radialis::cpu::RADIALIS_LEVEL
