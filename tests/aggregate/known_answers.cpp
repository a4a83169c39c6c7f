// Small graphs whose sums are exact.
#include "aggregate/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("aggregate");

namespace {

Values sums(const Target& target, const AggregateProblem& problem) {
  return AggregateCall(target, problem).verified_results();
}

AggregateProblem small_problem() {
  return aggregate_of(small_graph(), vector_of({1, 2, 3, -1, 0.5}),
                      {{3, 3}, {1, 2, 3, 10, 20, 30, 100, 200, 300}});
}

Values small_answer() {
  return {0, 0, 0, 402, 804, 1206, 0, 0, 0, -9.5, -19, -28.5, 0, 0, 0};
}

}  // namespace

BACKEND_CASE("empty, unsorted and repeated entries, in every index format") {
  AggregateProblem problem = small_problem();
  for (const rdl_dtype row_ptr : {RDL_I32, RDL_I64}) {
    for (const rdl_dtype col_idx : {RDL_I32, RDL_I64}) {
      for (const int32_t base : {0, 1}) {
        problem.format = {row_ptr, col_idx, base};
        CHECK(sums(target, problem) == small_answer());
      }
    }
  }
}

BACKEND_CASE("every layout gives the same sums and leaves the padding alone") {
  AggregateProblem problem = small_problem();
  for (const Layout layout : output_layouts()) {
    problem.weights.value().layout = problem.format.layout = layout;
    problem.x.layout = problem.out.layout = layout;
    CHECK(sums(target, problem) == small_answer());
  }
}

BACKEND_CASE("null weights are all 1") {
  AggregateProblem problem = small_problem();
  problem.weights.reset();
  CHECK(sums(target, problem) == Values{0, 0, 0, 201, 402, 603, 0, 0, 0, 11, 22, 33, 0, 0, 0});
}

BACKEND_CASE("a NaN that no edge names is not read") {
  AggregateProblem problem = small_problem();
  problem.graph.columns = problem.x.shape[0] = 4;
  problem.x.values.resize(12, kNaN);
  CHECK(sums(target, problem) == small_answer());
}

BACKEND_CASE("a graph without edges gives zeros") {
  for (const int64_t columns : {0, 2}) {
    const Csr graph = {{0, 0, 0}, {}, columns};
    CHECK(sums(target, aggregate_of(graph, vector_of({}), filled({columns, 3}, kNaN))) ==
          Values(6, 0));
  }
}

BACKEND_CASE("more edges than cells") {
  const Csr graph = {{0, 3}, {0, 0, 0}, 1};
  CHECK(sums(target, aggregate_of(graph, vector_of({1, 2, 4}), filled({1, 1}, 3))) == Values{21});
}

BACKEND_CASE("no precision is given up") {
  const double x = 1 + (target.is_f32() ? 0x1p-12 : 0x1p-41);
  const Csr graph = {{0, 1}, {0}, 1};
  for (const int64_t features : {1, 64}) {
    CHECK(sums(target, aggregate_of(graph, vector_of({1}), filled({1, features}, x))) ==
          Values(features, x));
  }
}

TEST_SUITE_END();
