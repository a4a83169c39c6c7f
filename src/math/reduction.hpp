// A short, nearly orthogonal basis of a lattice (greedy Minkowski reduction). Without it, the
// images to search in a skewed cell would far outnumber those within the cutoff.
#pragma once

#include "math/edge.hpp"

namespace radialis::math {

class LatticeReduction {
 public:
  // Rows of zeros take no part. `unit` is the length in which the result is given.
  RDL_INLINE LatticeReduction(const Matrix& cell, double unit)
      : cell_(cell), inverse_unit_(1 / unit) {
    for (int row = 0; row < 3; ++row) {
      basis_[row] = cell[row] * inverse_unit_;
      steps_[row][row] = cell[row].is_zero() ? 0 : 1;
    }
    constexpr int most_rounds = 100;
    for (int round = 0; !singular_; ++round) {
      // Every row gets a turn, or one could zigzag for long between two that are nearly parallel.
      bool changed = shorten<0>();
      changed = shorten<1>() || changed;
      changed = shorten<2>() || changed;
      if (!changed) return;
      singular_ = singular_ || round == most_rounds;
    }
  }

  RDL_INLINE bool singular() const { return singular_; }
  RDL_INLINE const Matrix& basis() const { return basis_; }
  // Each row of the basis in the cell's own vectors: whole numbers.
  RDL_INLINE const Matrix& steps() const { return steps_; }

 private:
  // Tries one other row, then both. A gain must be clear, or rounding could go round in circles.
  template <int Row>
  RDL_INLINE bool shorten() {
    if (singular_) return false;
    const Vector& own = basis_[Row];
    const Vector& next = basis_[(Row + 1) % 3];
    const Vector& last = basis_[(Row + 2) % 3];
    const double on_next = dot(own, next);
    const double on_last = dot(own, last);
    const double next_square = dot(next, next);
    const double last_square = dot(last, last);
    if (std::fabs(on_next) > 0.51 * next_square)
      return subtract<Row>(std::rint(on_next / next_square), 0);
    if (std::fabs(on_last) > 0.51 * last_square)
      return subtract<Row>(0, std::rint(on_last / last_square));
    const double next_sign = on_next < 0 ? -1 : 1;
    const double last_sign = on_last < 0 ? -1 : 1;
    const Vector shorter = own - next * next_sign - last * last_sign;
    return dot(shorter, shorter) < 0.97 * dot(own, own) && subtract<Row>(next_sign, last_sign);
  }

  template <int Row>
  RDL_INLINE bool subtract(double nexts, double lasts) {
    constexpr double most_steps = 0x1p20;
    Vector& steps = steps_[Row];
    steps = steps - steps_[(Row + 1) % 3] * nexts - steps_[(Row + 2) % 3] * lasts;
    singular_ = !is_within(steps, most_steps);
    if (singular_) return true;
    basis_[Row] = edge_vector({}, {}, steps.as<int32_t>(), cell_) * inverse_unit_;
    singular_ = basis_[Row].is_zero();
    return true;
  }

  const Matrix& cell_;
  double inverse_unit_;
  Matrix basis_{};
  Matrix steps_{};
  bool singular_ = false;
};

}  // namespace radialis::math
