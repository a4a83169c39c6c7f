// The points, or the queries, of all systems, sorted by system and then by bin.
#pragma once

#include "cpu/neighbors/bin_table.hpp"

namespace radialis::cpu {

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
  uint8_t* marks;

  // By slot.
  Site* sites;
  int32_t* indices;  // In the caller's array. They rise within a bin.
  math::Triple<float*> local;

  RDL_INLINE const math::Bin& bin_of(int64_t slot) const { return placed[indices[slot]].bin; }

  // Some slots of one bin, less the ghosts.
  RDL_INLINE Span with_rows(const Members& members, Span some) const {
    while (some.end > some.begin && indices[some.end - 1] >= members.first + members.rows)
      --some.end;
    return some;
  }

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
