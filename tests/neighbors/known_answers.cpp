// Inputs that have broken other neighbour searches. Each is also compared with the reference.
#include <algorithm>
#include <cmath>

#include "neighbors/list.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("neighbors");

namespace {

Tensor along_x(const Values& places) {
  Tensor points = filled({length(places), 3}, 0);
  for (size_t i = 0; i < places.size(); ++i) points.values[3 * i] = places[i];
  return points;
}

Tensor evenly_along_x(int64_t count, double spacing) {
  Values places;
  for (int64_t i = 0; i < count; ++i) places.push_back(static_cast<double>(i) * spacing);
  return along_x(places);
}

Tensor cube(double width) {
  return diagonal_cell({width, width, width});
}

}  // namespace

BACKEND_CASE("unwrapped positions") {
  const NeighborResults results = check(target, {1.5, along_x({0.5, 39.5}), cube(10)});
  CHECK(results.distances == Values{1, 1});
  CHECK(results.shifts == Values{-4, 0, 0, 4, 0, 0});
  CHECK(results.vectors == Values{-1, 0, 0, 1, 0, 0});
}

BACKEND_CASE("an open axis is not wrapped, and its vector may be zero") {
  NeighborProblem slab = {1, points_in_space({1, 1, 0.25, 1, 1, 4.25}), cube(4)};
  slab.periodic = {1, 1, 0};
  CHECK(checked_count(target, slab) == 0);

  slab.cutoff = 1.5;
  slab.positions = points_in_space({0.5, 0, -7, 3.5, 0, -8});
  slab.cells = diagonal_cell({4, 4, 0});
  CHECK(check(target, slab).distances == Values(2, as_stored(std::sqrt(2.0), target.real)));
}

BACKEND_CASE("a cell of zeros is open") {
  CHECK(checked_count(target, {1.5, along_x({0, 1, 9}), cube(0)}) == 2);
}

BACKEND_CASE("one atom meets its images in a small or a skewed cell") {
  CHECK(checked_count(target, {3, along_x({0}), cube(2)}) == 18);

  NeighborProblem skewed = {1.5, along_x({0}), points_in_space({4, 0, 0, 11.5, 1, 0, 0, 0, 20})};
  CHECK(checked_count(target, skewed) == 2);
  skewed.half = true;
  CHECK(check(target, skewed).shifts == Values{3, -1, 0});
}

BACKEND_CASE("a skewed cell is reduced whatever the order of its rows") {
  // A simple cubic lattice of side 4.
  Values rows = {0, 440, 4, 4, 0, 0, 40, 4, 0};
  for (int turn = 0; turn < 3; ++turn) {
    const List list(target, {4.5, along_x({0}), points_in_space(rows)});
    REQUIRE_OK(list.update());
    CHECK(list.edge_count() == 6);
    std::rotate(rows.begin(), rows.begin() + 3, rows.end());
  }
}

BACKEND_CASE("a point on the cell's edge") {
  CHECK(checked_count(target, {1.5, along_x({-1e-17, 9, 1}), cube(10)}) == 4);
}

BACKEND_CASE("a half list breaks ties in a crystal") {
  NeighborProblem fcc = grid({3, 3, 3}, 3);
  Values& xyz = fcc.positions.values;
  for (size_t at = 0; at < xyz.size(); at += 3) {
    const double sum = xyz[at] + xyz[at + 1] + xyz[at + 2];
    for (size_t axis = 0; axis < 3; ++axis) xyz[at + axis] = 2 * (sum - xyz[at + axis]);
  }
  fcc.cells = points_in_space({0, 6, 6, 6, 0, 6, 6, 6, 0});
  CHECK(checked_count(target, fcc) == 324);
  fcc.half = true;
  CHECK(checked_count(target, fcc) == 162);
}

BACKEND_CASE("a row has no cap") {
  CHECK(checked_count(target, {5, evenly_along_x(34, 0.125)}) == 1122);
}

BACKEND_CASE("empty space costs nothing") {
  CHECK(checked_count(target, {1.5, points_in_space({0, 0, 0, 1, 0, 0, 1e6, 1e6, 1e6})}) == 2);
}

BACKEND_CASE("coincident atoms are neighbours, and exert no force") {
  const List list(target, {1, filled({2, 3}, 1)});
  CHECK(list.update_and_verify().distances == Values{0, 0});
  const Array ones = Array::input(target, filled({2}, 1));
  const Array by_positions = Array::output(target, filled({2, 3}, kNaN));
  const Array by_strain = Array::output(target, filled({3, 3}, kNaN));
  REQUIRE_OK(rdl_neighbors_backward(list.get(), ones.get(), nullptr, RDL_SET, by_positions.get(),
                                    nullptr, by_strain.get()));
  CHECK(by_positions.read() == Values(6, 0));
  CHECK(by_strain.read() == Values(9, 0));
}

BACKEND_CASE("a pair at the cutoff is out, and one just inside has a distance below it") {
  const Tensor pair = points_in_space({0, 0, 0, 3, 4, 0});
  CHECK(checked_count(target, {5, pair}) == 0);
  CHECK(checked_count(target, {std::nextafter(5.0, 6.0), pair}) == 2);
}

BACKEND_CASE("a long line") {
  CHECK(checked_count(target, {1.5, evenly_along_x(131'072, 1)}) == 262'142);
}

BACKEND_CASE("the smallest and the largest cutoff") {
  for (const double cutoff : {1e-30, 1e30}) {
    const Tensor points = along_x({0.1 * cutoff, 0.6 * cutoff, 2.7 * cutoff});
    CHECK(checked_count(target, {cutoff, points}) == 2);
    CHECK(checked_count(target, {cutoff, points, cube(3 * cutoff)}) == 6);
  }
}

TEST_SUITE_END();
