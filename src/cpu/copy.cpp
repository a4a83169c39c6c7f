#include "cpu/copy.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/view.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu {
namespace {

constexpr int64_t tile_elements = 16384;
// Few enough lines of the source to stay in the cache while a transposing tile crosses them.
constexpr int64_t transposing_columns = 128;

template <class T>
void copy_row(const T* from, int64_t from_step, rdl_update update, T* to, int64_t to_step,
              int64_t count) {
  if (update != RDL_SET) {
    if constexpr (std::is_floating_point_v<T>) {
      for (int64_t i = 0; i < count; ++i) {
        to[i * to_step] = updated(update, to[i * to_step], from[i * from_step]);
      }
    }
  } else if (to_step == 1 && from_step == 1) {
    std::copy_n(from, count, to);
  } else if (to_step == 1 && from_step == 0) {
    std::fill_n(to, count, *from);
  } else {
    for (int64_t i = 0; i < count; ++i) to[i * to_step] = from[i * from_step];
  }
}

// Where the matrix of the last two axes with number `index` starts.
template <class T>
T* matrix_at(const Array& array, int64_t index) {
  T* start = static_cast<T*>(array.data);
  for (int axis = array.rank() - 3; axis >= 0; --axis) {
    start += index % array.shape[axis] * array.strides[axis];
    index /= array.shape[axis];
  }
  return start;
}

template <class T>
void copy_tiles(int32_t threads, const Array& from, rdl_update update, const Array& to) {
  const int across = to.rank() - 1;
  const int down = across - 1;
  const int64_t rows = to.shape[down];
  const int64_t columns = to.shape[across];
  const bool transposes = rows > 1 && std::abs(from.strides[down]) < std::abs(from.strides[across]);
  const int64_t width = std::min(columns, transposes ? transposing_columns : tile_elements);
  const int64_t height = tile_elements / width;
  const int64_t tiles_across = ceil_div(columns, width);
  const int64_t tiles = tiles_across * ceil_div(rows, height);
  const int64_t elements = to.shape.elements();

  const Team team(threads, elements / (rows * columns) * tiles, static_cast<double>(elements) / 2);
  team.run([&](int64_t task, int /*worker*/) {
    const int64_t top = task % tiles / tiles_across * height;
    const int64_t left = task % tiles_across * width;
    const T* source = matrix_at<T>(from, task / tiles) + left * from.strides[across];
    T* target = matrix_at<T>(to, task / tiles) + left * to.strides[across];
    for (int64_t row = top; row < std::min(top + height, rows); ++row) {
      copy_row(source + row * from.strides[down], from.strides[across], update,
               target + row * to.strides[down], to.strides[across],
               std::min(width, columns - left));
    }
  });
}

}  // namespace

void copy_strided(int32_t threads, const Array& from, rdl_update update, const Array& to) {
  Array source = from.rank() > 1 ? from : from.with_axis(0, 1, 0);
  Array target = to.rank() > 1 ? to : to.with_axis(0, 1, 0);
  // A tile spans the target's fastest axis and the source's fastest other one.
  const int down = target.rank() - 2;
  for (int axis = 0; axis < down; ++axis) {
    if (std::abs(source.strides[axis]) < std::abs(source.strides[down])) {
      source = source.with_axes_swapped(axis, down);
      target = target.with_axes_swapped(axis, down);
    }
  }
  with_type(to.dtype,
            [&](auto zero) { copy_tiles<decltype(zero)>(threads, source, update, target); });
}

}  // namespace radialis::cpu
