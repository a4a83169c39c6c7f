// A call of rdl_neighbors_backward, and its reference.
#pragma once

#include "neighbors/list.hpp"

struct BackwardProblem {
  std::optional<Tensor> by_distances;
  std::optional<Tensor> by_vectors;
  rdl_update update = RDL_SET;
  std::optional<Tensor> by_positions;
  std::optional<Tensor> by_queries;
  std::optional<Tensor> by_strain;
};

// Every argument, packed. An edge's gradients depend on its pair and not on its place in the list,
// so every back end gets the same problem. Those of spare edges are NaN.
BackwardProblem plain_backward(const List& list, const NeighborResults& results);

// The same with random layouts and update, and some arguments left out.
BackwardProblem varied_backward(Random& random, const List& list, const NeighborResults& results);

// The tolerance of gradients, on the norm of the error over that of `expected`. Where that is 0,
// it is over `terms`, the norm of what cancelled.
void require_gradient(const Target& target, const std::string& name, const Values& result,
                      const std::vector<long double>& expected, long double terms = 0);

class Backward {
 public:
  Backward(const List& list, const BackwardProblem& problem);

  // Calls the library and does nothing else, so it may be captured.
  rdl_status run() const;
  // `results` are the list's latest, with every field.
  void verify(const NeighborResults& results) const;
  void run_and_verify(const NeighborResults& results) const;

  // Positions, queries and strain, one after another.
  Values outputs() const;

 private:
  const List* list_;
  rdl_update update_;
  std::optional<Array> by_distances_;
  std::optional<Array> by_vectors_;
  std::array<std::optional<Array>, 3> outputs_;
};
