#include <cstdlib>

#include "buffer/strided.cuh"
#include "operators.hpp"

namespace radialis::cuda {
namespace {

constexpr int threads = 256;
constexpr int elements_per_thread = 4;
constexpr int tile_side = warp_lanes;
constexpr int tile_warps = threads / warp_lanes;

template <class T>
__global__ void copy_elements(const __grid_constant__ Strided<const T> from, int64_t count,
                              rdl_update update, const __grid_constant__ Strided<T> to) {
  await_earlier_work();
  const int64_t first = int64_t{blockIdx.x} * threads * elements_per_thread + threadIdx.x;
  T values[elements_per_thread]{};
#pragma unroll
  for (int i = 0; i < elements_per_thread; ++i) {
    if (first + i * threads < count) values[i] = from[first + i * threads];
  }
#pragma unroll
  for (int i = 0; i < elements_per_thread; ++i) {
    if (first + i * threads >= count) break;
    T& element = to[first + i * threads];
    element = updated(update, element, values[i]);
  }
}

// A stack of matrices, read down the columns and written along the rows.
template <class T>
__global__ void copy_transposing(View<const T, 3> from, rdl_update update, View<T, 3> to) {
  __shared__ T tile[tile_side][tile_side + 1];
  const auto tiles_down = static_cast<unsigned>(ceil_div(to.shape[1], tile_side));
  const auto tiles_across = static_cast<unsigned>(ceil_div(to.shape[2], tile_side));
  const int64_t left = int64_t{blockIdx.x % tiles_across} * tile_side;
  const int64_t top = int64_t{blockIdx.x / tiles_across % tiles_down} * tile_side;
  const int64_t matrix = blockIdx.x / tiles_across / tiles_down;
  const auto inside = [&](unsigned row, unsigned column) {
    return top + row < to.shape[1] && left + column < to.shape[2];
  };
  const unsigned lane = threadIdx.x;

  await_earlier_work();
#pragma unroll
  for (unsigned step = 0; step < tile_side; step += tile_warps) {
    const unsigned column = step + threadIdx.y;
    if (inside(lane, column)) tile[lane][column] = from(matrix, top + lane, left + column);
  }
  __syncthreads();
#pragma unroll
  for (unsigned step = 0; step < tile_side; step += tile_warps) {
    const unsigned row = step + threadIdx.y;
    if (!inside(row, lane)) continue;
    T& element = to(matrix, top + row, left + lane);
    element = updated(update, element, tile[row][lane]);
  }
}

// Narrower matrices would leave most of a tile idle, and the cache serves them well.
bool is_wide_transpose(const Array& from) {
  const int last = from.rank() - 1;
  return (last == 1 || last == 2) && from.shape[last] >= 8 && from.shape[last - 1] >= 8 &&
         std::abs(from.strides[last - 1]) < std::abs(from.strides[last]);
}

Array as_stack(const Array& array) {
  return array.rank() == 2 ? array.with_axis(0, 1, 0) : array;
}

}  // namespace

void copy(Device& device, const Array& from, rdl_update update, const Array& to) {
  with_type(to.dtype, [&](auto zero) {
    using T = decltype(zero);
    if (is_wide_transpose(from)) {
      const View<T, 3> stack(as_stack(to));
      const int64_t tiles = stack.shape[0] * ceil_div(stack.shape[1], tile_side) *
                            ceil_div(stack.shape[2], tile_side);
      launch(device, copy_transposing<T>, {tiles, dim3(warp_lanes, tile_warps)},
             View<const T, 3>(as_stack(from)), update, stack);
    } else {
      const int64_t count = to.shape.elements();
      launch(device, copy_elements<T>, {ceil_div(count, threads * elements_per_thread), threads},
             Strided<const T>(from), count, update, Strided<T>(to));
    }
  });
}

}  // namespace radialis::cuda
