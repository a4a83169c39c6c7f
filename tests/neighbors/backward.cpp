#include "neighbors/backward.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "support/call.hpp"
#include "support/status.hpp"

namespace {

enum Output : uint8_t { kPositions, kQueries, kStrain };
constexpr std::array<const char*, 3> kNames = {"grad_positions", "grad_queries", "grad_strain"};

std::string layout_of(const std::optional<Array>& array) {
  return array ? name_of(array->initial().layout) : "null";
}

}  // namespace

BackwardProblem plain_backward(const List& list, const NeighborResults& results) {
  const NeighborProblem& input = list.problem();
  const int64_t dimensions = input.dimensions();
  BackwardProblem problem;
  problem.by_distances = filled({list.capacity()}, kNaN);
  problem.by_vectors = filled({list.capacity(), dimensions}, kNaN);
  for (int64_t row = 0; row < input.rows(); ++row) {
    for (int64_t at = results.graph.row_ptr[row]; at < results.graph.row_ptr[row + 1]; ++at) {
      Random random(results.pair(row, at).hash());
      problem.by_distances->values[at] = random.uniform(-0.5, 2);
      for (int64_t axis = 0; axis < dimensions; ++axis) {
        problem.by_vectors->values[at * dimensions + axis] = random.uniform(-1, 1);
      }
    }
  }
  problem.by_positions = filled(input.positions.shape, kNaN);
  if (input.queries) problem.by_queries = filled(input.queries->shape, kNaN);
  problem.by_strain = filled({input.system_count(), dimensions, dimensions}, kNaN);
  return problem;
}

BackwardProblem varied_backward(Random& random, const List& list, const NeighborResults& results) {
  BackwardProblem problem = plain_backward(list, results);
  problem.by_distances->layout = random.output_layout();
  problem.by_vectors->layout = random.output_layout();
  if (random.one_in(2)) (random.one_in(3) ? problem.by_distances : problem.by_vectors).reset();
  problem.update = random.one_in(3) ? RDL_ADD : RDL_SET;
  Shape& strain = problem.by_strain->shape;
  if (strain[0] == 1 && random.one_in(2)) strain.erase(strain.begin());
  const std::vector<std::optional<Tensor>*> outputs = {&problem.by_positions, &problem.by_queries,
                                                       &problem.by_strain};
  for (std::optional<Tensor>* output : outputs) {
    if (*output) *output = random.output((*output)->shape, problem.update);
  }
  if (random.one_in(3)) random.pick(outputs)->reset();
  return problem;
}

void require_gradient(const Target& target, const std::string& name, const Values& result,
                      const std::vector<long double>& expected, long double terms) {
  REQUIRE(result.size() == expected.size());
  const auto error_at = [&](size_t i) { return std::fabs(result[i] - expected[i]); };
  long double error = 0;
  long double norm = 0;
  size_t worst = 0;
  for (size_t i = 0; i < result.size(); ++i) {
    error += error_at(i) * error_at(i);
    norm += expected[i] * expected[i];
    if (!std::isnan(result[worst]) && !(error_at(i) <= error_at(worst))) worst = i;
  }
  error = std::sqrt(error);
  norm = norm > 0 ? std::sqrt(norm) : terms;
  REQUIRE_MESSAGE(error <= (target.is_f32() ? 1e-5 : 1e-9) * norm, name, "[", worst, "] is ",
                  result[worst], " for ", expected[worst]);
}

Backward::Backward(const List& list, const BackwardProblem& problem)
    : list_(&list),
      update_(problem.update),
      by_distances_(Array::optional_input(list.target(), problem.by_distances)),
      by_vectors_(Array::optional_input(list.target(), problem.by_vectors)) {
  const std::array tensors = {&problem.by_positions, &problem.by_queries, &problem.by_strain};
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (*tensors[i]) outputs_[i] = Array::output(list.target(), **tensors[i]);
  }
}

rdl_status Backward::run() const {
  return rdl_neighbors_backward(list_->get(), get_or_null(by_distances_), get_or_null(by_vectors_),
                                update_, get_or_null(outputs_[kPositions]),
                                get_or_null(outputs_[kQueries]), get_or_null(outputs_[kStrain]));
}

void Backward::verify(const NeighborResults& results) const {
  const NeighborProblem& input = list_->problem();
  const int64_t dimensions = input.dimensions();
  std::array<std::vector<long double>, 3> sums;
  sums[kPositions].resize(input.points() * dimensions);
  sums[kQueries].resize(input.rows() * dimensions);
  sums[kStrain].resize(input.system_count() * dimensions * dimensions);
  long double squared_terms = 0;
  for_each_edge(input, results, [&](int64_t at, const Edge& edge) {
    for (int64_t b = 0; b < dimensions; ++b) {
      long double pull = by_vectors_ ? by_vectors_->initial().values[at * dimensions + b] : 0;
      if (by_distances_ && edge.distance > 0) {
        pull += by_distances_->initial().values[at] * edge.vector[b] / edge.distance;
      }
      squared_terms += pull * pull;
      for (int64_t a = 0; a < dimensions; ++a) {
        sums[kStrain][(edge.system * dimensions + a) * dimensions + b] += edge.vector[a] * pull;
      }
      if (!input.queries && edge.pair.row == edge.pair.column) continue;
      sums[kPositions][edge.pair.column * dimensions + b] += pull;
      sums[input.queries ? kQueries : kPositions][edge.pair.row * dimensions + b] -= pull;
    }
  });

  INFO(describe(input), "; backward of ", results.graph.edges(), " edges: by distances ",
       layout_of(by_distances_), ", by vectors ", layout_of(by_vectors_), ", ",
       std::string(name_of_update(update_)));
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (!outputs_[i]) continue;
    const Tensor& initial = outputs_[i]->initial();
    for (size_t at = 0; update_ == RDL_ADD && at < sums[i].size(); ++at) {
      sums[i][at] += initial.values[at];
    }
    require_gradient(list_->target(), kNames[i] + describe(initial), outputs_[i]->read(), sums[i],
                     std::sqrt(squared_terms));
  }
}

void Backward::run_and_verify(const NeighborResults& results) const {
  REQUIRE_OK(run());
  verify(results);
}

Values Backward::outputs() const {
  const auto read = [&](Output name) { return outputs_[name] ? outputs_[name]->read() : Values(); };
  return joined({read(kPositions), read(kQueries), read(kStrain)});
}
