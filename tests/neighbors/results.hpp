// A list's results on the host, and how they are judged.
#pragma once

#include "aggregate/graphs.hpp"
#include "neighbors/reference.hpp"

// Without the spare edges. A field that was not requested is empty.
struct NeighborResults {
  Csr graph;
  int64_t dimensions = 0;
  Values distances;
  Values vectors;
  Values shifts;

  Pair pair(int64_t row, int64_t edge) const;
};

// Compares the pairs and their fields with the reference, and checks a full list's symmetry.
// `results` has every field.
void require_right(const NeighborProblem& stored, const NeighborResults& results, double tolerance);

// The same edges in the same order, with the same bits in the fields that `results` has.
void require_same(const NeighborResults& results, const NeighborResults& complete);

// Visits each listed pair with its place in the list, as it lies among the points of `problem`.
void for_each_edge(const NeighborProblem& problem, const NeighborResults& results,
                   const std::function<void(int64_t, const Edge&)>& visit);
