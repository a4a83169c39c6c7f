#include "neighbors/backward.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("neighbors");

namespace {

using Move = std::function<void(NeighborProblem&, double)>;

// Of the energy that is linear in the listed pairs' distances and vectors, to fourth order.
long double difference_quotient(const NeighborProblem& input, const NeighborResults& results,
                                const BackwardProblem& weights, const Move& move) {
  const auto energy = [&](double step) {
    NeighborProblem moved = input;
    move(moved, step);
    long double sum = 0;
    for_each_edge(moved, results, [&](int64_t at, const Edge& edge) {
      sum += weights.by_distances->values[at] * edge.distance;
      for (int64_t axis = 0; axis < input.dimensions(); ++axis) {
        sum += weights.by_vectors->values[at * input.dimensions() + axis] * edge.vector[axis];
      }
    });
    return sum;
  };
  const double step = 0x1p-14;
  return (8 * (energy(step) - energy(-step)) - (energy(2 * step) - energy(-2 * step))) / 12 / step;
}

// Component `to` of each of a system's points and lattice vectors gains `step` times `from`.
void strain(NeighborProblem& problem, int64_t system, int64_t from, int64_t to, double step) {
  const int64_t dimensions = problem.dimensions();
  const auto deform = [&](Tensor& tensor, int64_t first, int64_t count) {
    for (int64_t row = first; row < first + count; ++row) {
      tensor.values[row * dimensions + to] += step * tensor.values[row * dimensions + from];
    }
  };
  const SystemExtent extent = system_extents(problem)[system];
  deform(problem.positions, extent.first_point, extent.points);
  deform(*problem.cells, system * dimensions, dimensions);
  if (problem.queries) deform(*problem.queries, extent.first_row, extent.rows);
}

void check_finite_differences(const Target& target, const NeighborProblem& problem) {
  INFO(describe(problem));
  const List list(target, problem);
  const NeighborResults results = list.update_and_verify();
  REQUIRE(results.graph.edges() > 0);
  const BackwardProblem weights = plain_backward(list, results);
  const Backward backward(list, weights);
  REQUIRE_OK(backward.run());

  std::vector<long double> expected;
  const auto expect = [&](const Move& move) {
    expected.push_back(difference_quotient(list.problem(), results, weights, move));
  };
  for (size_t at = 0; at < problem.positions.values.size(); ++at) {
    expect([&](NeighborProblem& moved, double step) { moved.positions.values[at] += step; });
  }
  for (size_t at = 0; problem.queries && at < problem.queries->values.size(); ++at) {
    expect([&](NeighborProblem& moved, double step) { moved.queries->values[at] += step; });
  }
  const int64_t n = problem.dimensions();
  for (int64_t at = 0; at < problem.system_count() * n * n; ++at) {
    expect([&](NeighborProblem& moved, double step) {
      strain(moved, at / (n * n), at / n % n, at % n, step);
    });
  }
  require_gradient(target, "positions, queries, strain", backward.outputs(), expected);
}

void check_backward(const Target& target, Random& random, const NeighborProblem& problem) {
  const List list(target, problem);
  const NeighborResults results = list.update_and_verify();
  const Backward plain(list, plain_backward(list, results));
  const Backward varied(list, varied_backward(random, list, results));
  list.spoil_input();
  plain.run_and_verify(results);
  varied.run_and_verify(results);
}

}  // namespace

BACKEND_CASE("gradients by positions, queries and strain match finite differences") {
  for (int64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    NeighborProblem problem = random_batch(random, 5, 7, 1 + seed % 3);
    problem.half = seed / 3 == 1;
    problem.vectors = seed % 2 == 0;
    if (seed / 3 == 2) add_queries(random, problem, 4);
    check_finite_differences(target, problem);
  }
}

BACKEND_CASE("gradients in every kind of cell, after the input has been overwritten") {
  for (int64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const int64_t dimensions = random.pick<int64_t>({1, 2, 3, 3});
    NeighborProblem problem =
        seed < 40 ? random_system(random, target, static_cast<Geometry>(seed % 10), dimensions)
                  : random_batch(random, random.integer(0, 9), 40, dimensions);
    if (random.one_in(4)) add_queries(random, problem, 20);
    vary_settings(random, problem);
    if (random.one_in(2)) problem.reserved = checked_count(target, problem) + random.integer(1, 99);
    check_backward(target, random, problem);
  }
}

BACKEND_CASE("gradients of large lists, long rows and long columns") {
  Random random(1);
  std::vector<NeighborProblem> problems = {gas(random, 700, 30),
                                           gas(random, 3000, 12),
                                           gas(random, 70'000, 1, 2),
                                           gas(random, 12, 3000),
                                           random_batch(random, 4, 900, 3),
                                           random_batch(random, 1100, 9, 2),
                                           random_batch(random, 3, 700, 3),
                                           gas(random, 3, 2)};
  add_queries(random, problems[6], 800);
  add_queries(random, problems[7], 12'000);
  for (NeighborProblem& problem : problems) {
    problem.effort = 100'000;
    check_backward(target, random, problem);
    problem.half = !problem.queries;
    problem.vectors = false;
    problem.reserved = 100'000;
    check_backward(target, random, problem);
  }
}

BACKEND_CASE("gradients have the same bits on every run, whatever the thread count") {
  Random random(2);
  NeighborProblem problem = gas(random, 5000, 12);
  problem.effort = 100'000;
  for (const bool half : {false, true}) {
    problem.half = half;
    const List list(target, problem);
    const Backward backward(list, plain_backward(list, list.update_and_verify()));
    REQUIRE_OK(backward.run());
    const Values first = backward.outputs();
    for (const int32_t threads : {1, 3, 7, 0}) {
      REQUIRE_OK(rdl_context_set_threads(target.context(), threads));
      REQUIRE_OK(list.update());
      REQUIRE_OK(backward.run());
      CHECK(first_difference(backward.outputs(), first) == kNoDifference);
    }
  }
}

BACKEND_CASE("with no gradient by the edges, the outputs are 0") {
  Random random(3);
  const List list(target, gas(random, 10, 5));
  BackwardProblem problem = plain_backward(list, list.update_and_verify());
  problem.by_distances.reset();
  problem.by_vectors.reset();
  const Backward backward(list, problem);
  REQUIRE_OK(backward.run());
  CHECK(backward.outputs() == Values(30 + 9, 0));
}

TEST_SUITE_END();
