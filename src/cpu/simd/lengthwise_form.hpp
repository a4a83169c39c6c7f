// The direct form with the dimensions across the lanes. Where one set has very few points of many
// dimensions, tiles would be mostly empty and panels would not repay their packing.
#pragma once

#include "core/kernel.hpp"
#include "cpu/simd/pair_tile.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

// Each lane sums one chain at most.
template <class T>
inline constexpr int64_t most_lengthwise_dimensions = chain_length<T> * lanes<T>;

// Each point's coordinates are contiguous. `scales(dimension, count)` gives inverse lengthscales.
template <class T, class Scales>
RDL_INLINE void sum_lengthwise(const Points<T> rows, const Points<T> columns, int64_t dimensions,
                               const Stage<T> stage, const Scales& scales) {
  const int64_t rest = dimensions % lanes<T>;
  const int64_t whole = dimensions - rest;
  for (int64_t row = 0; row < rows.count; ++row) {
    const T* x = rows[row];
    for (int64_t column = 0; column < columns.count; ++column) {
      const T* y = columns[column];
      Vector<T> sum{};
      const auto add = [&](Vector<T> difference)
                           RDL_INLINE_LAMBDA { sum += difference * difference; };
      for (int64_t d = 0; d < whole; d += lanes<T>)
        add((load(x + d) - load(y + d)) * scales(d, lanes<T>));
      if (rest > 0)
        add((load_first(x + whole, rest) - load_first(y + whole, rest)) * scales(whole, rest));
      *stage.at(row, column) = sum_of_lanes(sum);
    }
  }
}

template <class T>
void fill_stage_lengthwise(const KernelParameters<T>& parameters, const Points<T>& rows,
                           const Points<T>& columns, int64_t dimensions, const Stage<T>& stage) {
  const T* scales = parameters.values + parameters.lengthscales_at;
  if (parameters.isotropic) {
    sum_lengthwise(rows, columns, dimensions, stage,
                   [scale = *scales](int64_t, int64_t) { return scale; });
  } else {
    sum_lengthwise(rows, columns, dimensions, stage, [scales](int64_t first, int64_t count) {
      return load_first(scales + first, count);
    });
  }
}

}  // namespace radialis::cpu::RADIALIS_LEVEL
