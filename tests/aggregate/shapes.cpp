// Seeded graphs whose degrees and widths fall on every side of the back ends' choices of path.
#include <algorithm>

#include "aggregate/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("aggregate");

namespace {

// Each width in the packed form, which takes the fast paths, and in a random one.
void check_widths(const Target& target, Random& random, const Csr& graph, const Indices& widths) {
  for (const int64_t features : widths) {
    check(target, plain_aggregate(random, graph, features));
    check(target, varied_aggregate(random, graph, features));
  }
}

// One row of `edges`, between two short ones.
Csr long_row(int64_t edges) {
  Random random(edges);
  return graph_of_degrees(random, {2, edges, 1}, 4);
}

}  // namespace

BACKEND_CASE("every width up to 130, aligned and with every pointer one element off") {
  Random random(1);
  for (int64_t features = 1; features <= 130; ++features) {
    AggregateProblem problem = plain_aggregate(random, power_law_graph(random, 37, 150), features);
    check(target, problem);
    problem.weights.value().layout = problem.format.layout = Layout::kOffByOne;
    problem.x.layout = problem.out.layout = Layout::kMisaligned;
    check(target, problem);
  }
}

BACKEND_CASE("small random graphs") {
  for (int64_t seed = 1; seed <= 120; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const auto longest = random.pick<int64_t>({1, 4, 24, 70, 400});
    Indices degrees(random.integer(1, random.one_in(3) ? 4 : 100));
    for (int64_t& degree : degrees) degree = random.integer(0, longest);
    const Csr graph = graph_of_degrees(random, degrees, random.integer(1, 200));
    const auto features = random.pick<int64_t>(
        {random.integer(1, 8), random.integer(9, 130), 4 * random.integer(1, 32)});
    check(target, varied_aggregate(random, graph, features));
  }
}

BACKEND_CASE("wide features") {
  Random random(2);
  check_widths(target, random, power_law_graph(random, 150, 700), {255, 256, 257, 512, 1030});
}

BACKEND_CASE("rows on either side of each power of two") {
  Indices degrees;
  for (int64_t power = 1; power <= 8192; power *= 2) {
    degrees.insert(degrees.end(), {power - 1, power, power + 1});
  }
  Random random(3);
  check_widths(target, random, graph_of_degrees(random, degrees, 500), {1, 3, 16, 33, 96});
  // Among many short rows the same rows are outliers, which a plan treats differently.
  degrees.resize(5000, 2);
  std::rotate(degrees.begin(), degrees.begin() + 20, degrees.end());
  check_widths(target, random, graph_of_degrees(random, degrees, 500), {2, 32});
}

BACKEND_CASE("mean degrees from under one to hundreds") {
  Random random(4);
  check_widths(target, random, even_graph(random, 3000, 0, 1), {1, 8, 64});
  check_widths(target, random, even_graph(random, 2000, 2, 6), {2, 20, 128});
  check_widths(target, random, even_graph(random, 768, 16, 24), {1, 16, 96});
  check_widths(target, random, even_graph(random, 768, 28, 36), {4, 50, 96});
  check_widths(target, random, even_graph(random, 200, 200, 600), {1, 7, 64});
}

BACKEND_CASE("tens of thousands of rows") {
  Random random(5);
  check_widths(target, random, even_graph(random, 20'011, 0, 12), {3, 68});
  check_widths(target, random, banded_graph(random, 20'500, 30, 70), {16});
  check_widths(target, random, power_law_graph(random, 24'000, 19'000), {1, 32});
}

BACKEND_CASE("rows that share most of their columns") {
  Random random(6);
  check_widths(target, random, banded_graph(random, 1500, 30, 70), {16, 64, 128});
}

BACKEND_CASE("over a hundred thousand rows") {
  Random random(7);
  check_widths(target, random, even_graph(random, 140'003, 0, 6), {1, 4});
  check_widths(target, random, power_law_graph(random, 110'000, 5000), {2});
}

BACKEND_CASE("long rows of equal terms do not drift") {
  for (const int64_t edges : {100, 255, 256, 1000, 4096, 70'001}) {
    for (const int64_t features : {1, 5, 32}) {
      const Csr graph = long_row(edges);
      check(target, aggregate_of(graph, filled({graph.edges()}, 0.7), filled({4, features}, 0.1)));
    }
  }
}

BACKEND_CASE("tiny terms after a large one are not lost") {
  // Just under half a unit in the last place of 1, so a running sum drops every one.
  const double tiny = 0.99 * (target.is_f32() ? 0x1p-24 : 0x1p-53);
  for (const int64_t edges : {70, 128, 256, 1000, 4096, 70'001}) {
    for (const int64_t features : {1, 32, 130}) {
      const Csr graph = long_row(edges);
      Tensor weights = filled({graph.edges()}, tiny);
      weights.values[graph.row_ptr[1]] = 1;
      check(target, aggregate_of(graph, weights, filled({4, features}, 1)));
    }
  }
}

BACKEND_CASE("NaN and infinity reach only the sums that hold them") {
  Random random(8);
  const Csr graph = power_law_graph(random, 600, 5000);
  for (const int64_t features : {1, 6, 32}) {
    // Column 0 is the one that a kernel is likely to read for a lane without an edge.
    for (const double special : {kInf, -kInf, kNaN}) {
      AggregateProblem problem = plain_aggregate(random, graph, features);
      problem.x.values[0] = problem.x.values.back() = special;
      problem.weights = random.uniform({graph.edges()}, 0.5, 1);
      problem.weights->values[graph.row_ptr[300]] = special;
      check(target, problem);
    }
  }
}

BACKEND_CASE("no rows or no features") {
  Random random(9);
  check_widths(target, random, small_graph(), {0});
  check_widths(target, random, {{0}, {}, 3}, {0, 4});
  check_widths(target, random, {{0}, {}, 0}, {4});
}

TEST_SUITE_END();
