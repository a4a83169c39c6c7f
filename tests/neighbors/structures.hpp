// Points and cells to search.
#pragma once

#include "neighbors/problem.hpp"
#include "support/random.hpp"

Tensor points_in_space(const Values& coordinates);
Tensor diagonal_cell(const Values& widths);

// A periodic box with a point at every whole coordinate from 0 up to `extents`.
NeighborProblem grid(const Shape& extents, double cutoff);

// A periodic cube of evenly scattered points that have about `neighbors` each, at cutoff 1.
NeighborProblem gas(Random& random, int64_t points, double neighbors, int64_t dimensions = 3);

enum class Geometry : uint8_t {
  kOpen,
  kOrthogonal,  // 1 to 4 cutoffs wide, as are the others unless they say otherwise
  kTriclinic,
  kLeftHanded,
  kMixed,  // some axes open, with points beyond the cell along them
  kSkewed,
  kSmallerThanCutoff,
  kUnwrapped,  // by up to a million cells
  kFarFromOrigin,
  kCloseAcrossBoundary,
};

// One system with a random cutoff.
NeighborProblem random_system(Random& random, const Target& target, Geometry geometry,
                              int64_t dimensions);

// Systems of up to `largest` points at cutoff 1, each with its own cell. Some are empty, some
// open, and some have ghosts; between them lie NaN points that belong to none.
NeighborProblem random_batch(Random& random, int64_t systems, int64_t largest, int64_t dimensions);

// Gives each system up to `most` queries. Some lie on a point, and NaN ones follow the last system.
void add_queries(Random& random, NeighborProblem& problem, int64_t most);

// Random layouts, fields and index dtype, and perhaps a half list.
void vary_settings(Random& random, NeighborProblem& problem);
