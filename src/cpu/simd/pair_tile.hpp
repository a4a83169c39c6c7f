// The one loop over a tile of pairs and their dimensions.
#pragma once

#include "cpu/simd/panels.hpp"
#include "math/long_sum.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

// Dimensions are summed in chains, the chains in groups, and the groups in a LongSum.
template <class T>
inline constexpr int64_t chain_length = math::is_single<T> ? 32 : 128;
template <class T>
inline constexpr int64_t group_length = 8 * chain_length<T>;

// The most roundings that a term meets on its way into the sum.
template <class T>
constexpr int64_t roundings_in_sum(int64_t dimensions) {
  const int64_t chains = ceil_div(smaller(dimensions, group_length<T>), chain_length<T>);
  return smaller(dimensions, chain_length<T>) + chains - 1 + (dimensions > group_length<T> ? 3 : 0);
}

// `Rows` points against a panel that is `Vectors` wide.
template <class T, int Rows, int Vectors>
class PairTile {
 public:
  RDL_INLINE PairTile(const Points<T>& rows, int64_t first_row, const Panels<T>& panels,
                      int64_t column)
      : step_(rows.step),
        panel_(panels.data + column * panels.dimensions),
        dimensions_(panels.dimensions) {
    RDL_UNROLL for (int r = 0; r < Rows; ++r) rows_[r] = rows[first_row + r];
  }

  // Sums `term(x, y, dimension)` and calls `take(row, vector, sum)`, row by row.
  template <class Term, class Take>
  RDL_INLINE void sum(const Term& term, const Take& take) const {
    Sums sums;
    if (__builtin_expect(dimensions_ <= group_length<T>, 1)) {
      sum_group(0, dimensions_, term, sums);
    } else {
      math::LongSum<Vector<T>> totals[Rows][Vectors]{};
      for (int64_t first = 0; first < dimensions_; first += group_length<T>) {
        sum_group(first, smaller(first + group_length<T>, dimensions_), term, sums);
        for_each([&](int r, int v) RDL_INLINE_LAMBDA { totals[r][v].add_and_carry(sums[r][v]); });
      }
      for_each([&](int r, int v) RDL_INLINE_LAMBDA { sums[r][v] = totals[r][v].value(); });
    }
    for_each([&](int r, int v) RDL_INLINE_LAMBDA { take(r, v, sums[r][v]); });
  }

 private:
  using Sums = Vector<T>[Rows][Vectors];

  template <class Body>
  static RDL_INLINE void for_each(const Body& body) {
    RDL_UNROLL for (int r = 0; r < Rows; ++r) {
      RDL_UNROLL for (int v = 0; v < Vectors; ++v) body(r, v);
    }
  }

  template <class Term>
  RDL_INLINE void sum_chain(int64_t begin, int64_t end, const Term& term, Sums& sums) const {
    for_each([&](int r, int v) RDL_INLINE_LAMBDA { sums[r][v] = Vector<T>{}; });
    for (int64_t d = begin; d < end; ++d) {
      const T* columns = panel_ + d * Vectors * lanes<T>;
      for_each([&](int r, int v) RDL_INLINE_LAMBDA {
        sums[r][v] += term(rows_[r][d * step_], load(columns + v * lanes<T>), d);
      });
    }
  }

  template <class Term>
  RDL_INLINE void sum_group(int64_t begin, int64_t end, const Term& term, Sums& sums) const {
    // Volatile, or the compiler would give it registers that the chain needs.
    volatile Sums earlier;
    for (int64_t first = begin;; first += chain_length<T>) {
      sum_chain(first, smaller(first + chain_length<T>, end), term, sums);
      if (first > begin)
        for_each([&](int r, int v) RDL_INLINE_LAMBDA { sums[r][v] += earlier[r][v]; });
      if (first + chain_length<T> >= end) break;
      for_each([&](int r, int v) RDL_INLINE_LAMBDA { earlier[r][v] = sums[r][v]; });
    }
  }

  const T* rows_[Rows];
  int64_t step_;
  const T* panel_;
  int64_t dimensions_;
};

// Where squared distances wait for the family's formula. Tiles write it in whole vectors.
template <class T>
struct Stage {
  T* data;
  int64_t stride;

  RDL_INLINE T* at(int64_t row, int64_t column) const { return data + row * stride + column; }
};

template <int Count>
using Constant = std::integral_constant<int, Count>;

// Calls `body(Constant<vectors>, column)` for each panel, from the last to the first. So where a
// stage's rows have no gaps, what a row's last vector spills into the next is overwritten.
template <class T, class Body>
RDL_INLINE void for_each_panel(const Panels<T>& panels, const Body& body) {
  int64_t column = panels.columns;
  while (column > panels.wide_columns()) body(Constant<1>{}, column -= lanes<T>);
  while (column > 0) body(Constant<tile_vectors>{}, column -= tile_columns<T>);
}

}  // namespace radialis::cpu::RADIALIS_LEVEL
