// A block's tile of the matrix: where it lies, and its way from shared memory to the output.
#pragma once

#include "covariance/differences.cuh"
#include "runtime/divisor.cuh"

namespace radialis::cuda {

template <class T, int Rows, int Columns>
struct Tile {
  // The spare packet spreads a column over the banks.
  struct alignas(16) Values {
    T at[Rows][Columns + packet_width<T>];
  };

  int64_t batch;
  int64_t top;
  int64_t left;

  struct Order {
    Divisor across;
    Divisor down;
    int64_t tiles;

    explicit Order(const CovarianceJob<T>& job)
        : across(ceil_div(job.columns(), Columns)),
          down(ceil_div(job.rows(), Rows)),
          tiles(job.batches() * across.value() * down.value()) {}
  };

  __device__ explicit Tile(const Order& order) {
    const auto [band, column] = order.across.divide(blockIdx.x);
    const auto [matrix, row] = order.down.divide(band);
    batch = matrix;
    top = int64_t{row} * Rows;
    left = int64_t{column} * Columns;
  }

  // Of a symmetric matrix only the upper triangle is computed, and mirrored.
  __device__ bool is_mirrored(const CovarianceJob<T>& job) const {
    return job.symmetric && left + Columns <= top;
  }

  // The whole block calls it, once every thread has put in its values.
  template <class Family>
  __device__ void write(const CovarianceJob<T>& job, Values& values) const {
    __syncthreads();
    const int rows = clamped(job.rows() - top, Rows);
    const int columns = clamped(job.columns() - left, Columns);
    // Entry (row, row + diagonal) is on the diagonal; far to the left means never.
    const int diagonal = job.symmetric ? clamped(top - left + Rows, Rows + Columns) - Rows : -Rows;
    if (Family::is_kernel && diagonal > -Rows) set_diagonal(job, diagonal, values);

    const bool plain =
        job.update == RDL_SET && rows == Rows && columns == Columns && diagonal == -Rows;

    write_lines<Rows, Columns>(
        job, plain, &job.k(batch, top, left), rows,
        [&](int row) { return int2{row + diagonal, columns}; },
        [&](int row, int column) { return values.at[row][column]; });
    if (!job.symmetric) return;
    write_lines<Columns, Rows>(
        job, plain, &job.k(batch, left, top), columns,
        [&](int column) { return int2{0, min(rows, column - diagonal)}; },
        [&](int column, int row) { return values.at[row][column]; });
  }

 private:
  __device__ void set_diagonal(const CovarianceJob<T>& job, int diagonal, Values& values) const {
    const auto parameters = job.parameters.template batch<T>(batch);
    const int row = threadIdx.x;
    const int column = row + diagonal;
    if (row < Rows && column >= 0 && column < Columns && !isnan(values.at[row][column])) {
      values.at[row][column] = parameters.variance() + (job.with_noise ? parameters.noise() : T{});
    }
    __syncthreads();
  }

  // A warp writes the part `range(line)` of each of its lines. A `plain` tile is overwritten whole.
  template <int Lines, int Length, class Range, class Value>
  static __device__ void write_lines(const CovarianceJob<T>& job, bool plain, T* corner, int lines,
                                     Range range, Value value) {
    constexpr int warps = tile_threads / warp_lanes;
    const int warp = threadIdx.x / warp_lanes;
    const int lane = threadIdx.x % warp_lanes;
    const int64_t advance = warps * job.k.strides[1];
    T* to = kept(corner + warp * job.k.strides[1]);
    if (plain) {
      // A warp's lines all lie alike in their 32-byte sectors. Rotating the lanes by that offset
      // makes every access but one fill whole sectors.
      const int start = lane - misalignment(to, 32 / sizeof(T));
      const int wrapped = start & (Length - 1);
      T* first = to + wrapped;
      to += start;
#pragma unroll
      for (int line = 0; line < Lines; line += warps, to += advance, first += advance) {
        __stcs(first, value(line + warp, wrapped));
#pragma unroll
        for (int step = warp_lanes; step < Length; step += warp_lanes) {
          __stcs(to + step, value(line + warp, start + step));
        }
      }
      return;
    }
    for (int line = warp; line < lines; line += warps, to += advance) {
      const int2 part = range(line);
      const auto inside = [&](int at) { return at >= part.x && at < part.y; };
      T entries[Length / warp_lanes];
#pragma unroll
      for (int i = 0, at = lane; i < Length / warp_lanes; ++i, at += warp_lanes) {
        entries[i] = updated(job.update, job.update != RDL_SET && inside(at) ? to[at] : T{},
                             value(line, at));
      }
#pragma unroll
      for (int i = 0, at = lane; i < Length / warp_lanes; ++i, at += warp_lanes) {
        if (inside(at)) __stcs(to + at, entries[i]);
      }
    }
  }
};

}  // namespace radialis::cuda
