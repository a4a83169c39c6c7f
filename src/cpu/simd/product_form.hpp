// Squared distances as |x|^2 - 2 x.y + |y|^2, which is half the arithmetic of the direct form.
// Its error is bounded for every entry, and the direct form redoes those that might miss.
#pragma once

#include "cpu/simd/centring.hpp"
#include "cpu/simd/direct_form.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

template <class T>
struct CentredColumns {
  Centring<T> centring;
  Panels<T> panels;
  T* norms;
};

// The spare vector keeps the rows of a strip out of each other's cache sets.
template <class T>
constexpr int64_t strip_stride(int64_t dimensions) {
  return round_up(dimensions, lanes<T>) + lanes<T>;
}

template <class T, class Family>
class ProductForm {
 public:
  // `strip` has room for a tile's rows, each of whole vectors.
  ProductForm(const CentredColumns<T>& columns, T* strip)
      : columns_(columns),
        strip_(strip),
        error_per_norm_(error_per_norm(columns.panels.dimensions)) {}

  // `remaining` starts with the stage's rows and goes on to the last point.
  void fill_stage(const DirectForm<T>& direct, const Points<T>& remaining) {
    const int64_t prefetches_per_tile =
        ceil_div<int64_t>(tile_rows, ceil_div(columns_.panels.columns, tile_columns<T>));
    for (int64_t row = 0; row < direct.rows.count; row += tile_rows) {
      centre_strip(direct.rows, row);
      int64_t prefetched = 0;
      for_each_panel(columns_.panels, [&](auto vectors, int64_t column) {
        for (int64_t i = 0; i < prefetches_per_tile && prefetched < tile_rows; ++i) {
          remaining.prefetch(row + tile_rows + prefetched++, columns_.panels.dimensions);
        }
        tile<vectors>(direct, row, column);
      });
    }
  }

 private:
  using V = Vector<T>;

  static constexpr double rounding = math::is_single<T> ? 0x1p-24 : 0x1p-53;
  // The promised accuracy, less the roundings that do not grow with the norms.
  static constexpr T allowed_error = (math::is_single<T> ? 2e-6 : 1e-13) - 9 * rounding;
  static constexpr int most_tiles_skipped = 15;

  // The error of a squared distance over |x|^2 + |y|^2: from the product, as 2 |x.y| is no larger;
  // from centring and scaling (2); and from the norms and their sum (2, and their chain in f64).
  static T error_per_norm(int64_t dimensions) {
    return static_cast<T>(rounding * static_cast<double>(roundings_in_sum<T>(dimensions) + 4) +
                          0x1p-53 * static_cast<double>(dimensions));
  }

  RDL_INLINE void centre_strip(const Points<T>& rows, int64_t first) {
    const int64_t dimensions = columns_.panels.dimensions;
    largest_norm_ = 0;
    for (int r = 0; r < tile_rows; ++r) {
      norms_[r] = columns_.centring.move_point(rows[first + r], rows.step, dimensions,
                                               strip_ + r * strip_stride<T>(dimensions));
      largest_norm_ = larger(largest_norm_, norms_[r]) + norms_[r] * T(0);  // Keeps a NaN.
    }
  }

  // The sensitivity is taken at the smallest distance that might be the true one. Points that
  // might coincide never pass, so they get exactly the variance and no distance is negative.
  RDL_INLINE bool is_accurate(V squared_distance, V norms) const {
    const V error = norms * error_per_norm_;
    const V least = squared_distance - error;
    const V worst = Family::sensitivity(least, Family::correlation(least)) * error;
    return in_all_lanes((least >= 0 ? worst : broadcast(T(1))) <= allowed_error);
  }

  template <int Vectors>
  RDL_INLINE void tile(const DirectForm<T>& direct, int64_t row, int64_t column) {
    if (tiles_to_skip_ > 0) {
      --tiles_to_skip_;
      return direct.template tile<tile_rows, Vectors>(row, column);
    }
    const Stage<T> to{direct.stage.at(row, column), direct.stage.stride};
    const unsigned doubted = multiply<Vectors>(column, to);
    if (__builtin_popcount(doubted) >= least_tile_rows) {
      // Where one tile fails the next is likely to, so clustered points cost little extra.
      tiles_to_skip_ = last_skip_ = smaller(2 * last_skip_ + 1, most_tiles_skipped);
      return direct.template tile<tile_rows, Vectors>(row, column);
    }
    last_skip_ = 0;
    for (int r = 0; doubted >> r != 0; ++r) {
      if ((doubted >> r & 1) != 0) direct.template tile<1, Vectors>(row + r, column);
    }
  }

  // Gives a bit for each row with an entry that might miss.
  template <int Vectors>
  __attribute__((noinline)) unsigned multiply(int64_t column, const Stage<T> to) const {
    const T* column_norms = columns_.norms + column;
    V nearest[Vectors]{};
    PairTile<T, tile_rows, Vectors>(
        {strip_, tile_rows, strip_stride<T>(columns_.panels.dimensions), 1}, 0, columns_.panels,
        column)
        .sum([](T x, V y, int64_t) RDL_INLINE_LAMBDA { return x * y; },
             [&](int r, int v, V product) RDL_INLINE_LAMBDA {
               const V square = (load(column_norms + v * lanes<T>) + norms_[r]) - T(2) * product;
               store(to.at(r, v * lanes<T>), square);
               nearest[v] = r == 0 ? square : smaller(nearest[v], square);
             });
    unsigned doubted = 0;
    RDL_UNROLL for (int v = 0; v < Vectors; ++v) {
      const V norms = load(column_norms + v * lanes<T>);
      // Mostly a column passes even with its nearest row and the largest norm.
      if (is_accurate(nearest[v], norms + largest_norm_)) continue;
      for (int r = 0; r < tile_rows; ++r) {
        doubted |= (is_accurate(load(to.at(r, v * lanes<T>)), norms + norms_[r]) ? 0U : 1U) << r;
      }
    }
    return doubted;
  }

  const CentredColumns<T> columns_;
  T* const strip_;
  const T error_per_norm_;
  T norms_[tile_rows]{};
  T largest_norm_ = 0;
  int tiles_to_skip_ = 0;
  int last_skip_ = 0;
};

}  // namespace radialis::cpu::RADIALIS_LEVEL
