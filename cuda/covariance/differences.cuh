// Squared distances in lengthscales, from differences, in any number of dimensions.
#pragma once

#include "covariance/job.cuh"
#include "covariance/paths.hpp"
#include "math/long_sum.hpp"

namespace radialis::cuda {

inline constexpr int tile_threads = 256;

// For one pair, shared by `lanes` neighbouring lanes, a power of two. The whole warp calls it.
template <class Family, class T>
__device__ T pair_distance(const CovarianceJob<T>& job, int64_t batch, int64_t row, int64_t column,
                           int lanes) {
  constexpr int block_terms = 8;
  const int lane = threadIdx.x & (lanes - 1);
  const T* x = kept(&job.x1(batch, row, lane));
  const T* y = kept(&job.x2(batch, column, lane));
  const T* inverse = nullptr;
  int inverse_step = 0;
  if constexpr (Family::is_kernel) {
    const auto parameters = parameters_of<Family>(job, batch);
    inverse = kept(&parameters.inverse_lengthscale(lane));
    inverse_step = parameters.isotropic ? 0 : lanes;
  }
  math::LongSum<T> sum;
  for (int64_t left = job.dimensions() - lane; left > 0; left -= block_terms * lanes) {
    const int reach = clamped(left, block_terms * lanes);
    T xs[block_terms];
    T ys[block_terms];
    T inverses[block_terms];
#pragma unroll
    for (int term = 0; term < block_terms; ++term) {
      const bool present = term * lanes < reach;
      xs[term] = present ? *x : T{};
      ys[term] = present ? *y : T{};
      inverses[term] = Family::is_kernel && present ? *inverse : T{};
      x += lanes * job.x1.strides[2];
      y += lanes * job.x2.strides[2];
      inverse += inverse_step;
    }
#pragma unroll
    for (int term = 0; term < block_terms; ++term) {
      sum.block =
          add_squared_difference<Family::is_kernel>(sum.block, xs[term], ys[term], inverses[term]);
    }
    sum.carry();
  }
  T total = sum.value();
  for (int half = lanes / 2; half > 0; half /= 2) total += __shfl_xor_sync(whole_warp, total, half);
  return total;
}

template <class T>
struct DifferenceStage {
  static constexpr int dimensions = 64 / sizeof(T);
  // The spare packet spreads the copies over the banks.
  using Points = Packet<T>[dimensions][direct_tile_side / packet_width<T> + 1];
  Points rows;
  Points columns;
  T inverse_lengthscales[dimensions];
};

// For a square tile, by the whole block: calls `emit(row, column, squared_distance)` for each
// entry, counted from the tile's corner. Points outside the matrix count as the origin.
template <class Family, class T, class Emit>
__device__ __forceinline__ void tile_distances(const CovarianceJob<T>& job, int64_t batch,
                                               int64_t top, int64_t left,
                                               DifferenceStage<T> (&stages)[2], Emit emit) {
  constexpr int chunk = DifferenceStage<T>::dimensions;
  constexpr int width = packet_width<T>;
  constexpr int threads_across = 16;
  constexpr int side = direct_tile_side / threads_across;  // Of a thread's entries.
  // A distance's promise is relative, and 64 roundings in f32 could just miss it.
  constexpr int block_terms = Family::is_kernel ? 64 : 32;
  const auto parameters = parameters_of<Family>(job, batch);
  const bool scales_after_sum = parameters.scales_after_sum();
  const int down = threadIdx.x / threads_across;
  const int across = threadIdx.x % threads_across;

  const auto fetch = [&](int64_t first, DifferenceStage<T>& stage) {
    PointStager<T, chunk>(job.x1, batch, top, 1, direct_tile_side, first, tile_threads)
        .start([&](int p, int d) { return stage.rows[d][0].at + p; });
    PointStager<T, chunk>(job.x2, batch, left, 1, direct_tile_side, first, tile_threads)
        .start([&](int p, int d) { return stage.columns[d][0].at + p; });
    if (!scales_after_sum && threadIdx.x < chunk) {
      const int64_t d = first + threadIdx.x;
      stage.inverse_lengthscales[threadIdx.x] =
          d < job.dimensions() ? parameters.inverse_lengthscale(d) : T{};
    }
    end_copy_group();
  };

  math::LongSum<T> sums[side][side];
  const auto accumulate = [&](const DifferenceStage<T>& stage, auto scale_each) {
#pragma unroll 8
    for (int d = 0; d < chunk; ++d) {
      Packet<T> x[side / width];
      Packet<T> y[side / width];
#pragma unroll
      for (int p = 0; p < side / width; ++p) {
        x[p] = stage.rows[d][p * threads_across + down];
        y[p] = stage.columns[d][p * threads_across + across];
      }
      const T inverse = scale_each ? stage.inverse_lengthscales[d] : T{};
#pragma unroll
      for (int entry = 0; entry < side * side; ++entry) {
        const int i = entry / side;
        const int j = entry % side;
        sums[i][j].block = add_squared_difference<scale_each>(
            sums[i][j].block, x[i / width].at[i % width], y[j / width].at[j % width], inverse);
      }
    }
  };

  __syncthreads();
  fetch(0, stages[0]);
  for (int64_t step = 0; step * chunk < job.dimensions(); ++step) {
    await_copy_groups<0>();
    const int64_t next = (step + 1) * chunk;
    if (next < job.dimensions()) fetch(next, stages[(step + 1) % 2]);
    scales_after_sum ? accumulate(stages[step % 2], std::false_type{})
                     : accumulate(stages[step % 2], std::true_type{});
    if (next % block_terms != 0) continue;
#pragma unroll
    for (int entry = 0; entry < side * side; ++entry) sums[entry / side][entry % side].carry();
  }

  const T inverse = scales_after_sum ? parameters.inverse_lengthscale(0) : T{1};
  const auto place = [](int thread, int i) {
    return (i / width * threads_across + thread) * width + i % width;
  };
#pragma unroll
  for (int entry = 0; entry < side * side; ++entry) {
    const int i = entry / side;
    const int j = entry % side;
    emit(place(down, i), place(across, j), sums[i][j].value() * (inverse * inverse));
  }
}

}  // namespace radialis::cuda
