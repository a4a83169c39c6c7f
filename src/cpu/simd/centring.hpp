// Points moved to a common centre and scaled to lengthscales, with their squared norms.
#pragma once

#include "core/kernel.hpp"
#include "cpu/simd/panels.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

// Squares summed in f64, so that an f32 norm is rounded once.
template <class T>
class SquareSum {
 public:
  RDL_INLINE void add(Vector<T> coordinates) {
    Vector<T, lanes<double>> parts[part_count];
    memcpy(parts, &coordinates, sizeof(parts));
    for (int i = 0; i < part_count; ++i) {
      const Vector<double> part = widened(parts[i]);
      sums_[i] += part * part;
    }
  }
  RDL_INLINE T of_lane(int lane) const {
    return static_cast<T>(sums_[lane / lanes<double>][lane % lanes<double>]);
  }
  RDL_INLINE T of_all_lanes() const {
    return static_cast<T>(
        sum_of_lanes(part_count == 1 ? sums_[0] : sums_[0] + sums_[part_count - 1]));
  }

 private:
  static constexpr int part_count = lanes<T> / lanes<double>;

  Vector<double> sums_[part_count]{};
};

// Its arrays have one element for each dimension, and then zeros up to a whole vector.
template <class T>
struct Centring {
  T* centre;
  T* scales;

  // Any centre gives right results; the mean of the finite coordinates gives small norms.
  void choose(const Panels<T> panels, const KernelParameters<T>& parameters) const {
    const int64_t last_vector = round_up(panels.dimensions, lanes<T>) - lanes<T>;
    store(centre + last_vector, Vector<T>{});
    store(scales + last_vector, Vector<T>{});
    for (int64_t d = 0; d < panels.dimensions; ++d) {
      Vector<T> sum{};
      for (int64_t column = 0; column < panels.columns; column += lanes<T>) {
        const Vector<T> coordinates = load(panels.at(column) + d * panels.width_at(column));
        sum += coordinates * T(0) == 0 ? coordinates : Vector<T>{};
      }
      centre[d] = sum_of_lanes(sum) / static_cast<T>(panels.columns);
      scales[d] = parameters.inverse_lengthscale(d);
    }
  }

  void move_panels(const Panels<T> from, const Panels<T> to, T* norms) const {
    for (int64_t column = 0; column < from.columns; column += lanes<T>) {
      const int64_t width = from.width_at(column);
      const T* source = from.at(column);
      T* target = to.at(column);
      SquareSum<T> squares;
      for (int64_t d = 0; d < from.dimensions; ++d) {
        const Vector<T> moved = (load(source + d * width) - centre[d]) * scales[d];
        store(target + d * width, moved);
        squares.add(moved);
      }
      for (int lane = 0; lane < lanes<T>; ++lane) norms[column + lane] = squares.of_lane(lane);
    }
  }

  // Gives the squared norm.
  RDL_INLINE T move_point(const T* from, int64_t step, int64_t dimensions, T* to) const {
    if (step != 1) {
      for (int64_t d = 0; d < dimensions; ++d) to[d] = from[d * step];
      from = to;
    }
    SquareSum<T> squares;
    const auto move = [&](int64_t d, Vector<T> point) RDL_INLINE_LAMBDA {
      const Vector<T> moved = (point - load(centre + d)) * load(scales + d);
      store(to + d, moved);
      squares.add(moved);
    };
    int64_t d = 0;
    for (; d + lanes<T> <= dimensions; d += lanes<T>) move(d, load(from + d));
    if (d < dimensions) move(d, load_first(from + d, dimensions - d));
    return squares.of_all_lanes();
  }
};

}  // namespace radialis::cpu::RADIALIS_LEVEL
