// The input and the settings of one update of a neighbour list.
#pragma once

#include <array>
#include <optional>

#include "support/compare.hpp"

struct NeighborProblem {
  double cutoff = 1;
  Tensor positions;
  std::optional<Tensor> cells = std::nullopt;
  std::optional<Tensor> systems = std::nullopt;
  std::optional<Tensor> queries = std::nullopt;
  std::array<int32_t, 3> periodic = {1, 1, 1};
  rdl_dtype systems_dtype = RDL_I32;
  bool half = false;
  bool vectors = true;
  bool shifts = true;
  int64_t reserved = 0;
  // Roughly the pairs that the reference may try; beyond that it takes a sample of the rows.
  int64_t effort = 2'000'000;

  int64_t points() const { return positions.shape[0]; }
  int64_t dimensions() const { return positions.shape[1]; }
  const Tensor& row_points() const { return queries ? *queries : positions; }
  int64_t rows() const { return row_points().shape[0]; }
  int64_t system_count() const { return systems ? systems->shape[0] : 1; }
};

struct SystemExtent {
  int64_t first_row;
  int64_t rows;
  int64_t first_point;
  int64_t points;
};

std::vector<SystemExtent> system_extents(const NeighborProblem& problem);

std::string describe(const NeighborProblem& problem);
