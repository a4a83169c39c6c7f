// Expansion and aggregation, straight from a list's graph and distances.
#pragma once

#include "neighbors/list.hpp"

// It takes its handles once, from the list's latest update.
class Consumers {
 public:
  Consumers(const List& list, int64_t features);

  // Calls the library and does nothing else, so it may be captured.
  void run() const;
  // `results` are the list's latest.
  void verify(const NeighborResults& results) const;

  // The expansion, the sums weighted by distance and the plain sums, one after another.
  Values outputs() const;

 private:
  void require_sums(const Array& sums, const Csr& graph, const Values& weights) const;

  const Target* target_;
  double cutoff_;
  Graph graph_;
  Buffer distances_;
  Basis basis_;
  Array x_;
  Array expansion_;
  Array weighted_sums_;
  Array plain_sums_;
};
