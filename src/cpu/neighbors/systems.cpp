#include "cpu/neighbors/systems.hpp"

#include "cpu/team.hpp"

namespace radialis::cpu {
namespace {

constexpr int64_t systems_per_task = 64;
constexpr double cycles_per_system = 400;

void append(int64_t first, int64_t rows, int64_t count, BinnedPoints& set) {
  const Span slots{static_cast<int32_t>(set.slots), static_cast<int32_t>(set.slots + count)};
  set.systems[set.system_count++] = {
      static_cast<int32_t>(first), static_cast<int32_t>(rows), slots, {}};
  set.slots = slots.end;
}

SearchFault set_ranges(const SearchInput& input, BinnedPoints& points, BinnedPoints& queries) {
  points.system_count = points.slots = queries.system_count = queries.slots = 0;
  for (int64_t system = 0; system < input.system_count; ++system) {
    const SystemRange range = input.range(system);
    if (!input.is_valid(system) ||
        (input.has_queries && queries.slots + range.rows > input.queries.count)) {
      return SearchFault::at(SearchFault::system_invalid, system);
    }
    append(range.first, input.has_queries ? 0 : range.rows, range.points, points);
    if (input.has_queries) append(queries.slots, range.rows, range.rows, queries);
  }
  return {};
}

}  // namespace

SearchFault set_systems(int32_t threads, const SearchInput& input, Neighborhood& neighborhood) {
  neighborhood.cutoff = input.cutoff;
  neighborhood.half = input.half;
  neighborhood.has_queries = input.has_queries;
  SearchFault fault = set_ranges(input, neighborhood.points, neighborhood.queries);
  if (fault) return fault;

  const Team team(threads, ceil_div(input.system_count, systems_per_task),
                  cycles_per_system * static_cast<double>(input.system_count));
  team.run([&](int64_t task, int /*worker*/) {
    const Span part = part_of(input.system_count, systems_per_task, task);
    for (int64_t system = part.begin; system < part.end; ++system) {
      note_fault(input.set_bins(system, neighborhood.bins[system]), fault);
    }
  });
  return fault;
}

}  // namespace radialis::cpu
