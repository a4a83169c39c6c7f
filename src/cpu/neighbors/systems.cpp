#include "cpu/neighbors/systems.hpp"

#include <algorithm>
#include <array>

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

// How many images of any point lie within the cutoff of any other, at least: their cells cover a
// ball that is smaller by half a cell's diameter.
double least_images(const math::Bins& bins, int dimensions) {
  math::Matrix cell{{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}};  // In cutoffs.
  double radius = math::surely_inside;
  for (int axis = 0; axis < dimensions; ++axis) {
    if (bins.counts()[axis] != 1) return 0;
    math::Shift along{};
    along[axis] = 1;
    cell[axis] = bins.nearby_at({}, along).corner.as<double>();
    radius -= math::length(cell[axis]) / 2;
  }
  constexpr std::array unit_ball{2.0, 3.14, 4.18};
  return unit_ball.at(dimensions - 1) * std::pow(std::max(radius, 0.0), dimensions) /
         std::fabs(dot(cell[0], cross(cell[1], cell[2])));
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

double least_edges(const Neighborhood& neighborhood, int dimensions) {
  double edges = 0;
  for (int64_t system = 0; system < neighborhood.points.system_count; ++system) {
    const double images = least_images(neighborhood.bins[system], dimensions);
    const double points = neighborhood.points.systems[system].count();
    edges += neighborhood.askers().systems[system].rows * std::max(points * images - 1, 0.0);
  }
  return neighborhood.half ? edges / 2 : edges;
}

}  // namespace radialis::cpu
