// Points rearranged so that a vector holds one coordinate of several.
#pragma once

#include "cpu/memory.hpp"
#include "cpu/simd/instructions.hpp"
#include "cpu/simd/transpose.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

// A tile's sums fill three quarters of the registers.
inline constexpr int tile_rows = 6, tile_vectors = vector_registers / 8;
template <class T>
inline constexpr int64_t tile_columns = tile_vectors * lanes<T>;

template <class T>
struct Points {
  const T* data;
  int64_t count;
  int64_t stride;  // From point to point.
  int64_t step;    // From dimension to dimension.

  // Past the end, the last point repeats.
  RDL_INLINE const T* operator[](int64_t index) const {
    return data + smaller(index, count - 1) * stride;
  }

  RDL_INLINE void prefetch(int64_t index, int64_t dimensions) const {
    if (step != 1) return;
    for (int64_t d = 0; d < dimensions; d += line_elements<T>)
      __builtin_prefetch((*this)[index] + d, 0, 2);
  }
};

// Each panel is (dimensions, width) in C order: as wide as a tile while that many points remain,
// and then as one vector.
template <class T>
struct Panels {
  T* data;
  int64_t dimensions;
  int64_t columns;  // Whole vectors.

  RDL_INLINE int64_t wide_columns() const { return columns - columns % tile_columns<T>; }
  RDL_INLINE int64_t width_at(int64_t column) const {
    return column < wide_columns() ? tile_columns<T> : lanes<T>;
  }
  // The first coordinate of the vector that starts at `column`.
  RDL_INLINE T* at(int64_t column) const {
    const int64_t within = column & (width_at(column) - 1);
    return data + (column - within) * dimensions + within;
  }
};

// `Most` bounds the dimensions of one square, which spares the shuffles for the others.
template <int Most, class T>
RDL_INLINE void pack_by_transposing(const Points<T>& points, int64_t column, int64_t dimensions,
                                    T* to, int64_t width) {
  for (int64_t first = 0; first < dimensions; first += lanes<T>) {
    const int64_t count = smaller(dimensions - first, lanes<T>);
    transpose<T>([&](int lane)
                     RDL_INLINE_LAMBDA { return load_first(points[column + lane] + first, count); },
                 [&](int lane, Vector<T> coordinates) RDL_INLINE_LAMBDA {
                   if (lane < Most && lane < count) store(to + (first + lane) * width, coordinates);
                 });
  }
}

template <class T>
void pack(const Points<T> points, const Panels<T> panels) {
  const int64_t dimensions = panels.dimensions;
  for (int64_t column = 0; column < panels.columns; column += lanes<T>) {
    T* to = panels.at(column);
    const int64_t width = panels.width_at(column);
    if (points.stride == 1 && column + lanes<T> <= points.count) {
      for (int64_t d = 0; d < dimensions; ++d) {
        store(to + d * width, load(points[column] + d * points.step));
      }
    } else if (points.step == 1 && dimensions <= lanes<T> / 4) {
      pack_by_transposing<lanes<T> / 4>(points, column, dimensions, to, width);
    } else if (points.step == 1) {
      pack_by_transposing<lanes<T>>(points, column, dimensions, to, width);
    } else {
      for (int64_t d = 0; d < dimensions; ++d) {
        for (int lane = 0; lane < lanes<T>; ++lane) {
          to[d * width + lane] = points[column + lane][d * points.step];
        }
      }
    }
  }
}

}  // namespace radialis::cpu::RADIALIS_LEVEL
