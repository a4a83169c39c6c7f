// One edge of a neighbour list. Reversing an edge negates its vector exactly, so that both
// directions have one distance and are kept or dropped together.
#pragma once

#include "math/vector3.hpp"

namespace radialis::math {

// Adds `term` to `sum`, and the rounding error of that to `error` (Knuth's two-sum).
RDL_INLINE void add_exactly(double term, double& sum, double& error) {
  const double rounded = sum + term;
  const double taken = rounded - sum;
  error += (sum - (rounded - taken)) + (term - taken);
  sum = rounded;
}

// to - from + shift . cell, in doubled precision: across a boundary, large terms cancel.
RDL_INLINE Vector edge_vector(const Vector& from, const Vector& to, const Shift& shift,
                              const Matrix& cell) {
  if (shift.is_zero()) return to - from;
  Vector vector = to;
  for (int axis = 0; axis < 3; ++axis) {
    double error = 0;
    add_exactly(-from[axis], vector[axis], error);
    for (int row = 0; row < 3; ++row) {
      const double times = shift[row];
      if (shift[row] == 0 || cell[row][axis] == 0) continue;
      // A plain product could be fused into the addition that follows.
      const double product = std::fma(times, cell[row][axis], 0.0);
      error += std::fma(times, cell[row][axis], -product);
      add_exactly(product, vector[axis], error);
    }
    vector[axis] += error;
  }
  return vector;
}

RDL_INLINE double length(const Vector& vector) {
  // Fused by hand, so that every caller rounds alike.
  const auto squared = [](const Vector& v) {
    return std::fma(v[0], v[0], std::fma(v[1], v[1], v[2] * v[2]));
  };
  const double square = squared(vector);
  return square > 0x1p-900 ? std::sqrt(square) : std::sqrt(squared(vector * 0x1p600)) * 0x1p-600;
}

// Whether a list has the edge between these points, given that they are close enough. `from` is
// negative for a query.
RDL_INLINE bool is_listed(int32_t from, int32_t to, const Shift& shift, bool half) {
  if (from != to) return !half || from < to;
  const int32_t leading = shift[0] != 0 ? shift[0] : shift[1] != 0 ? shift[1] : shift[2];
  return half ? leading > 0 : leading != 0;
}

// The gradient by an edge's vector that follows from one by its length.
RDL_INLINE Vector through_length(double gradient, const Vector& vector, double distance) {
  if (distance == 0) return {};
  // The inverse of a tiny distance would overflow.
  const double scale = distance < 0x1p-500 ? 0x1p600 : 1;
  return vector * scale * (1 / (distance * scale)) * gradient;
}

}  // namespace radialis::math
