// Squared distances as sums of squared differences: accurate wherever the points lie.
#pragma once

#include "core/kernel.hpp"
#include "cpu/simd/pair_tile.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

// Fewer rows than this are faster one by one than as a tile.
inline constexpr int least_tile_rows = 3;

template <class T>
struct DirectForm {
  KernelParameters<T> parameters;
  Points<T> rows;
  Panels<T> panels;
  Stage<T> stage;

  template <int Rows, int Vectors>
  __attribute__((noinline)) void tile(int64_t row, int64_t column) const {
    const PairTile<T, Rows, Vectors> pairs(rows, row, panels, column);
    const Stage<T> to{stage.at(row, column), stage.stride};
    const KernelParameters<T> scales = parameters;
    if (scales.scales_after_sum()) {
      const T scale = scales.inverse_lengthscale(0) * scales.inverse_lengthscale(0);
      pairs.sum([](T x, Vector<T> y, int64_t) RDL_INLINE_LAMBDA { return (x - y) * (x - y); },
                [&](int r, int v, Vector<T> sum)
                    RDL_INLINE_LAMBDA { store(to.at(r, v * lanes<T>), sum * scale); });
    } else {
      pairs.sum(
          [&](T x, Vector<T> y, int64_t dimension) RDL_INLINE_LAMBDA {
            const Vector<T> difference = (x - y) * scales.inverse_lengthscale(dimension);
            return difference * difference;
          },
          [&](int r, int v, Vector<T> sum)
              RDL_INLINE_LAMBDA { store(to.at(r, v * lanes<T>), sum); });
    }
  }

  void fill_stage() const {
    int64_t row = 0;
    for (; row + least_tile_rows <= rows.count; row += tile_rows) strip<tile_rows>(row);
    for (; row < rows.count; ++row) strip<1>(row);
  }

 private:
  template <int Rows>
  RDL_INLINE void strip(int64_t row) const {
    for_each_panel(panels, [&](auto vectors, int64_t column) { tile<Rows, vectors>(row, column); });
  }
};

}  // namespace radialis::cpu::RADIALIS_LEVEL
