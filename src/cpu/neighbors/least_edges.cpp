#include "cpu/neighbors/least_edges.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace radialis::cpu {
namespace {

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

// Cubes half a cutoff wide about a bin's corner. Any two points in one are neighbours.
constexpr int cubes_across = 16;
using CubeCounts = std::array<double, size_t{cubes_across} * cubes_across * cubes_across>;

CubeCounts count_by_cube(const BinnedPoints& set, Span slots) {
  CubeCounts counts{};
  for (int32_t slot = slots.begin; slot < slots.end; ++slot) {
    int cube = 0;
    bool inside = true;
    for (const float* local : set.local.at) {
      const int step = static_cast<int>(std::floor(2 * local[slot])) + cubes_across / 2;
      inside = inside && step >= 0 && step < cubes_across;
      cube = cube * cubes_across + step;
    }
    if (inside) ++counts.at(cube);
  }
  return counts;
}

double least_pairs_in_crowds(const Neighborhood& all, int64_t system) {
  constexpr int32_t crowd = 1024;
  const Members& askers = all.askers().systems[system];
  double pairs = 0;
  if (all.points.systems[system].count() < crowd) return pairs;
  // Any crowded bin has a slot among these.
  for (int64_t slot = askers.slots.begin; slot < askers.slots.end; slot += crowd) {
    const math::Bin& bin = all.askers().bin_of(slot);
    const BinTable& table = all.points.systems[system].table;
    if (!table.covers(0, bin[0]) || !table.covers(1, bin[1]) || !table.covers(2, bin[2])) continue;
    const Span asking = askers.table.find(bin);
    const Span near = table.find(bin);
    if (slot - asking.begin >= crowd || near.end - near.begin < crowd) continue;
    const CubeCounts rows = count_by_cube(all.askers(), all.askers().with_rows(askers, asking));
    const CubeCounts columns = count_by_cube(all.points, near);
    pairs = std::inner_product(rows.begin(), rows.end(), columns.begin(), pairs);
  }
  return pairs;
}

}  // namespace

double least_edges(const Neighborhood& neighborhood, int dimensions) {
  double edges = 0;
  for (int64_t system = 0; system < neighborhood.points.system_count; ++system) {
    const double rows = neighborhood.askers().systems[system].rows;
    const double points = neighborhood.points.systems[system].count();
    const double pairs =
        std::max(rows * points * least_images(neighborhood.bins[system], dimensions),
                 least_pairs_in_crowds(neighborhood, system));
    edges += std::max(pairs - rows, 0.0);  // A point is not its own neighbour.
  }
  return neighborhood.half ? edges / 2 : edges;
}

}  // namespace radialis::cpu
