// Aggregation problems, and their reference.
#pragma once

#include "aggregate/graphs.hpp"
#include "support/call.hpp"

struct AggregateProblem {
  Csr graph;
  std::optional<Tensor> weights;
  Tensor x;
  rdl_update update = RDL_SET;
  Tensor out;
  IndexFormat format;
};

// Packed, with `x` of shape (columns, F).
AggregateProblem aggregate_of(const Csr& graph, const std::optional<Tensor>& weights,
                              const Tensor& x);

// Packed, with random weights and features.
AggregateProblem plain_aggregate(Random& random, const Csr& graph, int64_t features);

// The same with random layouts, update and index format, with or without weights.
AggregateProblem varied_aggregate(Random& random, const Csr& graph, int64_t features);

class AggregateCall : public Call {
 public:
  AggregateCall(const Target& target, const AggregateProblem& problem);

  rdl_status run() const override;
  void verify() const override;
  std::string description() const override;

 private:
  Expected expected(int64_t entry) const;

  Csr csr_;
  Graph graph_;
  std::optional<Array> weights_;
  Array x_;
  rdl_update update_;
  double tolerance_;
};

inline void check(const Target& target, const AggregateProblem& problem) {
  AggregateCall(target, problem).run_and_verify();
}
