// The points, or the queries, of all systems, sorted by system and then by bin.
#pragma once

#include "math/bins.hpp"

namespace radialis::cpu {

// Consecutive slots of the sorted order.
struct Span {
  int32_t begin;
  int32_t end;
};

// Finds the slots of one system's bins: in a grid over the occupied ones or, where that would be
// mostly empty, in a hash table.
struct BinTable {
  static constexpr int64_t most_buckets_per_point = 8, hashed_buckets_per_point = 2;

  math::Bin low;
  math::Bin extents;
  Span* spans;      // By bucket. A vacant one ends at 0.
  math::Bin* keys;  // By bucket; null for a grid.
  int64_t buckets;

  RDL_INLINE bool covers(int axis, int64_t bin) const {
    return static_cast<uint64_t>(bin - low[axis]) < static_cast<uint64_t>(extents[axis]);
  }

  // Where a bin that is covered is, or would go.
  RDL_INLINE int64_t bucket(const math::Bin& bin) const {
    const math::Bin at = bin - low;
    if (keys == nullptr) return (at[0] * extents[1] + at[1]) * extents[2] + at[2];
    uint64_t hash = 0;
    for (const int64_t coordinate : at.at) {
      hash = (hash ^ hash >> 32 ^ coordinate) * 0x9e3779b97f4a7c15;
    }
    auto found = static_cast<int64_t>((hash >> 32) * buckets >> 32);
    while (spans[found].end != 0 && !(keys[found] == bin)) {
      found = found + 1 < buckets ? found + 1 : 0;
    }
    return found;
  }
};

// One system's part of the points, or of the queries.
struct Members {
  int32_t first;  // In the caller's array.
  int32_t rows;   // How many of them, from the first, have rows.
  Span slots;
  BinTable table;

  RDL_INLINE int32_t count() const { return slots.end - slots.begin; }
};

// A cache line of doubles, so that transposing a few sites gives vectors of each part.
struct Site {
  math::Vector position;
  math::Vector wrap;
  double index;
  double unused;
};

struct BinnedPoints {
  static constexpr int64_t overread = 16;  // A vector may start at the last slot.

  int64_t system_count;
  Members* systems;
  int64_t slots;

  math::PlacedPoint* placed;  // In the caller's order.
  Span* spans;                // The tables' memory.
  math::Bin* keys;

  // By slot.
  Site* sites;
  int32_t* indices;  // In the caller's array. They rise within a bin.
  math::Triple<float*> local;

  // Calls `body(system, part)` for each system's part of `range`.
  template <class Body>
  RDL_INLINE void each_system(Span range, const Body& body) const {
    int64_t system = 0;
    for (int64_t last = system_count - 1; system < last;) {
      const int64_t middle = (system + last) / 2;
      systems[middle].slots.end > range.begin ? last = middle : system = middle + 1;
    }
    for (; range.begin < range.end; ++system) {
      const int32_t end = systems[system].slots.end;
      const Span part{range.begin, end < range.end ? end : range.end};
      if (part.begin < part.end) body(system, part);
      range.begin = part.end;
    }
  }
};

// Part `index` of the parts of `size` that `count` things make.
RDL_INLINE Span part_of(int64_t count, int64_t size, int64_t index) {
  const int64_t end = (index + 1) * size;
  return {static_cast<int32_t>(index * size), static_cast<int32_t>(end < count ? end : count)};
}

}  // namespace radialis::cpu
