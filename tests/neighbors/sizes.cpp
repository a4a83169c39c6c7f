// Many points, long rows, and points that are spread unevenly.
#include <algorithm>

#include "neighbors/list.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("neighbors");

namespace {

int64_t longest_row(const Csr& graph) {
  int64_t longest = 0;
  for (int64_t row = 0; row < graph.rows(); ++row) {
    longest = std::max(longest, graph.row_ptr[row + 1] - graph.row_ptr[row]);
  }
  return longest;
}

// A gas whose points take turns among clusters `apart` from each other along the diagonal.
NeighborProblem far_clusters(Random& random, int64_t clusters, int64_t each, double apart) {
  const double width = gas(random, each, 10).cells->values[0];
  NeighborProblem problem = {1, random.uniform({clusters * each, 3}, -width / 2, width / 2)};
  for (int64_t at = 0; at < length(problem.positions.values); ++at) {
    problem.positions.values[at] += apart * static_cast<double>(at / 3 % clusters);
  }
  return problem;
}

}  // namespace

// A GPU sorts and scans in other ways beyond 512 and 262,144 points, or 32,768 in a batch.
BACKEND_CASE("gases of sizes around the GPU's thresholds") {
  for (const int64_t points : {255, 257, 512, 513, 2049, 4225, 16'385, 65'537, 262'145}) {
    Random random(points);
    NeighborProblem problem = gas(random, points, points < 5000 ? 20 : 3);
    problem.effort = 1'000'000;
    problem.periodic[2] = random.one_in(3) ? 0 : 1;
    problem.reserved = random.one_in(2) ? 0 : 5 * points + 100'000;
    CHECK(checked_count(target, problem) > 2 * points);
  }
}

BACKEND_CASE("lattices of sizes around the GPU's thresholds") {
  for (const Shape& extents : {Shape{8, 8, 8}, {41, 25}, {262'144}, {256, 257}, {81, 80, 83}}) {
    NeighborProblem problem = grid(extents, 1.25);
    problem.effort = 500'000;
    problem.half = extents[0] == 256;
    CHECK(checked_count(target, problem) ==
          problem.points() * problem.dimensions() * (problem.half ? 1 : 2));
  }
}

BACKEND_CASE("batches of many small systems, and of a few large ones") {
  for (const Shape& sizes : {Shape{1100, 20}, {70'000, 2}, {5, 3000}}) {
    Random random(sizes[0]);
    NeighborProblem problem = random_batch(random, sizes[0], sizes[1], sizes[1] == 2 ? 1 : 3);
    problem.effort = sizes[1] == 3000 ? 1'000'000 : 40'000;
    CHECK(checked_count(target, problem) > sizes[0] / 2);
    add_queries(random, problem, sizes[1]);
    CHECK(checked_count(target, problem) > sizes[0] / 2);
  }
}

BACKEND_CASE("many queries among few points, and few among many") {
  for (const Shape& sizes : {Shape{30, 140'000}, {70'000, 20}, {1500, 3000}}) {
    Random random(sizes[0]);
    NeighborProblem problem = gas(random, sizes[0], 2);
    problem.effort = 500'000;
    add_queries(random, problem, sizes[1]);
    CHECK(checked_count(target, problem) > sizes[1] / 2);
  }
}

BACKEND_CASE("rows of hundreds and of thousands of edges") {
  for (const Shape& sizes : {Shape{300, 128}, {1100, 150}, {200, 600}, {20, 5000}, {1, 20'000}}) {
    Random random(sizes[0]);
    NeighborProblem problem = gas(random, sizes[0], static_cast<double>(sizes[1]));
    problem.effort = sizes[0] * sizes[0] / 5 + 1;
    CHECK(longest_row(check(target, problem).graph) > sizes[1] * 9 / 10);
    problem.half = true;
    CHECK(longest_row(check(target, problem).graph) > sizes[1] / 3);
  }
}

BACKEND_CASE("a dense clump in a thin gas") {
  Random random(1);
  NeighborProblem problem = gas(random, 4000, 2);
  for (int64_t at = 0; at < length(problem.positions.values); ++at) {
    if (at / 3 % 10 == 0) problem.positions.values[at] = random.uniform(-0.25, 0.25);
  }
  CHECK(longest_row(check(target, problem).graph) >= 399);
}

BACKEND_CASE("a droplet and far clusters, open and in a huge periodic vacuum") {
  const double apart = target.is_f32() ? 1e4 : 1e8;
  for (const Shape& sizes : {Shape{1, 700}, {1, 6000}, {2, 300}, {2, 2000}, {50, 40}}) {
    Random random(sizes[1]);
    NeighborProblem problem = far_clusters(random, sizes[0], sizes[1], apart);
    problem.effort = 1'000'000;
    const int64_t open = checked_count(target, problem);
    CHECK(open > 4 * problem.points());
    problem.cells = diagonal_cell({70 * apart, 80 * apart, 90 * apart});
    CHECK(checked_count(target, problem) == open);
  }
}

BACKEND_CASE("200,000 coincident points and one query") {
  NeighborProblem problem = {1, filled({200'000, 3}, 2)};
  problem.queries = points_in_space({2, 2.5, 2});
  CHECK(checked_count(target, problem) == 200'000);
}

BACKEND_CASE("the same order on every update, whatever the thread count") {
  Random random(2);
  for (const NeighborProblem& problem :
       {gas(random, 500, 40), gas(random, 9000, 10), gas(random, 70'000, 2),
        random_batch(random, 300, 40, 3), far_clusters(random, 3, 900, 1e4)}) {
    INFO(describe(problem));
    const List list(target, problem);
    REQUIRE_OK(list.update());
    const NeighborResults first = list.read();
    for (const int32_t threads : {1, 3, 7, 0}) {
      CAPTURE(threads);
      REQUIRE_OK(rdl_context_set_threads(target.context(), threads));
      REQUIRE_OK(list.update());
      require_same(list.read(), first);
    }
  }
}

TEST_SUITE_END();
