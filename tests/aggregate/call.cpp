#include "aggregate/call.hpp"

#include <cmath>

AggregateProblem aggregate_of(const Csr& graph, const std::optional<Tensor>& weights,
                              const Tensor& x) {
  return {graph, weights, x, RDL_SET, filled({graph.rows(), x.shape[1]}, kNaN), {}};
}

AggregateProblem plain_aggregate(Random& random, const Csr& graph, int64_t features) {
  const Tensor weights = random.uniform({graph.edges()}, -1, 2);
  return aggregate_of(graph, weights, random.uniform({graph.columns, features}, -1, 2));
}

AggregateProblem varied_aggregate(Random& random, const Csr& graph, int64_t features) {
  AggregateProblem problem = plain_aggregate(random, graph, features);
  problem.weights.value().layout = random.input_layout();
  if (random.one_in(4)) problem.weights.reset();
  problem.x.layout = random.input_layout();
  problem.update = random.one_in(3) ? RDL_ADD : RDL_SET;
  problem.out = random.output(problem.out.shape, problem.update);
  const std::vector<rdl_dtype> integers = {RDL_I32, RDL_I64};
  problem.format = {random.pick(integers), random.pick(integers), random.pick<int32_t>({0, 1}),
                    random.output_layout()};
  return problem;
}

AggregateCall::AggregateCall(const Target& target, const AggregateProblem& problem)
    : csr_(problem.graph),
      graph_(make_graph(target, problem.graph, problem.format)),
      weights_(Array::optional_input(target, problem.weights)),
      x_(Array::input(target, problem.x)),
      update_(problem.update),
      tolerance_(target.is_f32() ? 4e-6 : 1e-13) {
  add_output(target, problem.out);
}

rdl_status AggregateCall::run() const {
  return rdl_aggregate(graph_.get(), RDL_SUM, get_or_null(weights_), x_.get(), update_,
                       output().get());
}

Expected AggregateCall::expected(int64_t entry) const {
  const int64_t features = x_.shape()[1];
  const int64_t row = entry / features;
  const double* x = x_.initial().values.data() + entry % features;
  long double sum = update_ == RDL_ADD ? output().initial().values[entry] : 0;
  long double magnitudes = std::fabs(sum);
  for (int64_t edge = csr_.row_ptr[row]; edge < csr_.row_ptr[row + 1]; ++edge) {
    const long double weight = weights_ ? weights_->initial().values[edge] : 1;
    const long double term = weight * x[csr_.col_idx[edge] * features];
    sum += term;
    magnitudes += std::fabs(term);
  }
  return {sum, magnitudes};
}

void AggregateCall::verify() const {
  require_close(read_output(), [this](int64_t entry) { return expected(entry); }, tolerance_);
}

std::string AggregateCall::description() const {
  return "aggregate: " + std::to_string(csr_.edges()) + " edges, weights " +
         (weights_ ? name_of(weights_->initial().layout) : "null") + ", x " +
         describe(x_.initial()) + ", " + name_of_update(update_) + ", out " +
         describe(output().initial());
}
