#include "neighbors/results.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace {

constexpr int64_t kNoSystem = -1;

void require_fields(const NeighborResults& results, int64_t at, const Edge& edge, double cutoff,
                    double tolerance) {
  const double distance = results.distances[at];
  long double vector_error = 0;
  for (int64_t axis = 0; axis < results.dimensions; ++axis) {
    const long double error = results.vectors[at * results.dimensions + axis] - edge.vector[axis];
    vector_error += error * error;
  }
  vector_error = std::sqrt(vector_error);
  const long double error = std::fabs(distance - edge.distance);
  const long double allowed = tolerance * edge.distance;
  if (distance < cutoff && error <= allowed && vector_error <= allowed) return;
  FAIL("edge ", at, ", ", describe(edge.pair), ": distance ", distance, " for ", edge.distance,
       ", off by ", error, "; vector off by ", vector_error);
}

void require_row(const NeighborResults& results, int64_t row, const std::vector<Edge>& expected,
                 double cutoff, double tolerance) {
  const Indices& starts = results.graph.row_ptr;
  const auto fail = [&](const Pair& pair, const std::string& fault) {
    FAIL(describe(pair), " is ", fault, "; its row starts at edge ", starts[row], " and has ",
         starts[row + 1] - starts[row], " edges for ", expected.size());
  };
  std::map<Pair, int64_t> unmatched;
  for (int64_t at = starts[row]; at < starts[row + 1]; ++at) {
    const Pair pair = results.pair(row, at);
    if (!unmatched.emplace(pair, at).second) fail(pair, "listed twice");
  }
  for (const Edge& edge : expected) {
    const auto match = unmatched.extract(edge.pair);
    if (match.empty()) fail(edge.pair, "missing, at distance " + std::to_string(edge.distance));
    require_fields(results, match.mapped(), edge, cutoff, tolerance);
  }
  if (unmatched.empty()) return;
  const auto& [pair, at] = *unmatched.begin();
  fail(pair, "extra, at distance " + std::to_string(results.distances[at]));
}

// A row's edges and the reverses of those that name it have equal sums of hashes.
void require_symmetric(const NeighborResults& results, const Indices& system_of_row) {
  const Csr& graph = results.graph;
  std::vector<uint64_t> balance(graph.rows());
  for (int64_t row = 0; row < graph.rows(); ++row) {
    for (int64_t at = graph.row_ptr[row]; at < graph.row_ptr[row + 1]; ++at) {
      const Pair pair = results.pair(row, at);
      if (system_of_row[pair.column] == kNoSystem) continue;
      const uint64_t distance = std::hash<double>()(results.distances[at]);
      balance[row] += pair.hash(distance);
      balance[pair.column] -= pair.reversed().hash(distance);
    }
  }
  for (int64_t row = 0; row < graph.rows(); ++row) {
    if (balance[row] != 0)
      FAIL("the edges from and to point ", row, " are not each other's mirror");
  }
}

}  // namespace

Pair NeighborResults::pair(int64_t row, int64_t edge) const {
  Pair found{row, graph.col_idx[edge], {}};
  for (int64_t axis = 0; axis < dimensions; ++axis) {
    found.shift[axis] = static_cast<int64_t>(shifts[edge * dimensions + axis]);
  }
  return found;
}

void require_right(const NeighborProblem& stored, const NeighborResults& results,
                   double tolerance) {
  const std::vector<SystemExtent> extents = system_extents(stored);
  Indices system_of_row(stored.rows(), kNoSystem);
  int64_t trials = 0;
  for (int64_t system = 0; system < length(extents); ++system) {
    const SystemExtent& extent = extents[system];
    std::fill_n(system_of_row.begin() + extent.first_row, extent.rows, system);
    trials += extent.rows * extent.points;
  }
  Random random(trials);
  for (int64_t row = 0; row < stored.rows(); ++row) {
    const int64_t system = system_of_row[row];
    const bool is_end = row == 0 || row == stored.rows() - 1;
    if (system == kNoSystem) {
      require_row(results, row, {}, stored.cutoff, tolerance);
    } else if (is_end || random.one_in(1 + trials / stored.effort)) {
      require_row(results, row, reference_row(stored, system, extents[system], row), stored.cutoff,
                  tolerance);
    }
  }
  if (!stored.half && !stored.queries) require_symmetric(results, system_of_row);
}

void require_same(const NeighborResults& results, const NeighborResults& complete) {
  REQUIRE(results.graph.edges() == complete.graph.edges());
  const bool same_rows = results.graph.row_ptr == complete.graph.row_ptr;
  const bool same_columns = results.graph.col_idx == complete.graph.col_idx;
  REQUIRE(same_rows);
  REQUIRE(same_columns);
  REQUIRE(first_difference(results.distances, complete.distances) == kNoDifference);
  if (!results.vectors.empty()) {
    REQUIRE(first_difference(results.vectors, complete.vectors) == kNoDifference);
  }
  if (!results.shifts.empty()) {
    REQUIRE(first_difference(results.shifts, complete.shifts) == kNoDifference);
  }
}

void for_each_edge(const NeighborProblem& problem, const NeighborResults& results,
                   const std::function<void(int64_t, const Edge&)>& visit) {
  const std::vector<SystemExtent> extents = system_extents(problem);
  for (int64_t system = 0; system < length(extents); ++system) {
    const SystemExtent& extent = extents[system];
    for (int64_t row = extent.first_row; row < extent.first_row + extent.rows; ++row) {
      for (int64_t at = results.graph.row_ptr[row]; at < results.graph.row_ptr[row + 1]; ++at) {
        visit(at, exact_edge(problem, system, results.pair(row, at)));
      }
    }
  }
}
