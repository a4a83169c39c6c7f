// A counting sort of each system. It is stable, so a bin's ghosts come after its other points.
#include "cpu/neighbors/sort.hpp"

#include <algorithm>

#include "core/view.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu {
namespace {

constexpr int64_t slots_per_task = 1024;
constexpr double cycles_per_slot = 20;

BinTable empty_table(const BinnedPoints& set, const Members& members) {
  const math::PlacedPoint* placed = set.placed + members.first;
  const int64_t count = members.count();
  math::Bin low = placed[0].bin;
  math::Bin high = low;
  for (int64_t i = 1; i < count; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], placed[i].bin[axis]);
      high[axis] = std::max(high[axis], placed[i].bin[axis]);
    }
  }
  BinTable table{low,
                 high - low + math::Bin{{1, 1, 1}},
                 set.spans + members.slots.begin * BinTable::most_buckets_per_point,
                 nullptr,
                 nullptr,
                 0};
  const math::Vector extents = table.extents.as<double>();
  const double volume = extents[0] * extents[1] * extents[2];
  if (volume <= static_cast<double>(count * BinTable::most_buckets_per_point)) {
    table.buckets = static_cast<int64_t>(volume);
  } else {
    table.buckets = count * BinTable::hashed_buckets_per_point;
    const int64_t first = members.slots.begin * BinTable::hashed_buckets_per_point;
    table.keys = set.keys + first;
    table.marks = set.marks + first;
    std::fill_n(table.marks, table.buckets, 0);
  }
  std::fill_n(table.spans, table.buckets, Span{});
  return table;
}

void sort_system(const BinnedPoints& set, Members& members) {
  const BinTable table = members.table = empty_table(set, members);
  const int32_t end = members.first + members.count();

  // Until a bin is given its slots, its span ends at minus its size.
  for (int32_t i = members.first; i < end; ++i) --table.insert(set.placed[i].bin).end;
  int32_t next = members.slots.begin;
  const auto give_slots = [&](Span& span) {
    const int32_t size = -span.end;
    span = {next, next};
    next += size;
  };
  // A hash scatters the bins, so there the caller's order is the better guess at what is close.
  if (table.keys == nullptr) std::for_each_n(table.spans, table.buckets, give_slots);
  for (int32_t i = members.first; i < end; ++i) {
    Span& span = table.insert(set.placed[i].bin);
    if (span.end < 0) give_slots(span);
    set.indices[span.end++] = i;
  }
}

}  // namespace

void sort_into_bins(int32_t threads, const VectorList& positions, const BinnedPoints& set) {
  const Team team(threads, ceil_div(set.slots, slots_per_task),
                  cycles_per_slot * static_cast<double>(set.slots));
  team.run([&](int64_t task, int /*worker*/) {
    set.each_system(part_of(set.slots, slots_per_task, task), [&](int64_t system, Span part) {
      Members& members = set.systems[system];
      if (part.begin == members.slots.begin) sort_system(set, members);
    });
  });
  team.run([&](int64_t task, int /*worker*/) {
    const Span part = part_of(set.slots, slots_per_task, task);
    for (int32_t slot = part.begin; slot < part.end; ++slot) {
      const int32_t index = set.indices[slot];
      const math::PlacedPoint& placed = set.placed[index];
      set.sites[slot] = {positions.at(index), placed.wrap.as<double>(), static_cast<double>(index),
                         0};
      for (int axis = 0; axis < 3; ++axis) set.local[axis][slot] = placed.local[axis];
    }
  });
}

}  // namespace radialis::cpu
