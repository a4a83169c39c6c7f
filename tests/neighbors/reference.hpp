// Neighbours by brute force, from the values as they are stored.
#pragma once

#include "neighbors/problem.hpp"

using Shift = std::array<int64_t, 3>;

struct Pair {
  int64_t row;
  int64_t column;
  Shift shift;

  Pair reversed() const { return {column, row, {-shift[0], -shift[1], -shift[2]}}; }
  // Tells pairs apart, so that a case can give each its own numbers whatever the list's order.
  uint64_t hash(uint64_t salt = 0) const;
  bool operator<(const Pair& other) const;
};

std::string describe(const Pair& pair);

struct Edge {
  Pair pair;
  int64_t system;
  std::array<long double, 3> vector;
  long double distance;
};

// Whatever its length.
Edge exact_edge(const NeighborProblem& problem, int64_t system, const Pair& pair);

// In ascending order of pairs.
std::vector<Edge> reference_row(const NeighborProblem& problem, int64_t system,
                                const SystemExtent& extent, int64_t row);
