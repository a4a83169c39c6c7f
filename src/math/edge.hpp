// One edge of a neighbour list. Reversing an edge negates its vector exactly, so that both
// directions have one distance and are kept or dropped together.
#pragma once

#include "math/distance.hpp"
#include "math/vector3.hpp"

namespace radialis::math {

// V is double, or a vector of the CPU back end, which specialises these two. Each lane gets the
// bits that a double would.
template <class V>
RDL_INLINE V fused(V first, V second, V addend) {
  return std::fma(first, second, addend);
}
template <class Comparison>
RDL_INLINE bool everywhere(Comparison holds) {
  return holds;
}

// Adds `term` to `sum`, and the rounding error of that to `error` (Knuth's two-sum).
template <class V>
RDL_INLINE void add_exactly(V term, V& sum, V& error) {
  const V rounded = sum + term;
  const V taken = rounded - sum;
  error += (sum - (rounded - taken)) + (term - taken);
  sum = rounded;
}

// to - from + shift . cell, in doubled precision: across a boundary, large terms cancel.
template <class V = double, class Whole = int32_t>
RDL_INLINE Triple<V> edge_vector(const Triple<V>& from, const Triple<V>& to,
                                 const Triple<Whole>& shift, const Matrix& cell) {
  const auto unshifted = shift[0] == 0 && shift[1] == 0 && shift[2] == 0;
  Triple<V> vector = to - from;
  if (everywhere(unshifted)) return vector;
  Triple<V> sum = to;
  Triple<V> error{};
  for (int axis = 0; axis < 3; ++axis) add_exactly(-from[axis], sum[axis], error[axis]);
  for (int row = 0; row < 3; ++row) {
    if (everywhere(shift[row] == 0)) continue;
    const V times = shift[row];
    for (int axis = 0; axis < 3; ++axis) {
      if (cell[row][axis] == 0) continue;
      const V step = splat<V>(cell[row][axis]);
      // A plain product could be fused into the addition that follows.
      const V product = fused(times, step, V{});
      error[axis] += fused(times, step, -product);
      add_exactly(product, sum[axis], error[axis]);
    }
  }
  for (int axis = 0; axis < 3; ++axis)
    vector[axis] = unshifted ? vector[axis] : sum[axis] + error[axis];
  return vector;
}

// Fused by hand, so that every caller rounds alike.
template <class V>
RDL_INLINE V squared_length(const Triple<V>& v) {
  return fused(v[0], v[0], fused(v[1], v[1], v[2] * v[2]));
}

template <class V = double>
RDL_INLINE V length(const Triple<V>& vector) {
  const V square = squared_length(vector);
  const auto is_normal = square > 0x1p-900;
  if (everywhere(is_normal)) return square_root(square);
  const V tiny = square_root(squared_length(vector * splat<V>(0x1p600))) * 0x1p-600;
  return is_normal ? square_root(square) : tiny;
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
