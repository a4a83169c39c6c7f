// Prepares points for the tensor cores: centred, in lengthscales, and in the order of the
// registers.
#pragma once

#include "covariance/job.cuh"
#include "covariance/product/tensor_core.cuh"
#include "math/long_sum.hpp"
#include "runtime/divisor.cuh"

namespace radialis::cuda {

inline constexpr int unit_points = 16;  // One warp's share: two words a lane for each step.
inline constexpr int words_per_point = 4;
inline constexpr int operand_threads = 128;
inline constexpr int most_encoding_warps = 16;

// Both sets in one list, x1 first, each padded with zeros to whole tiles.
template <class T>
struct Operands {
  int64_t left_points;
  int64_t points;
  int64_t steps;
  Word* words;       // (batch, step, point, 4)
  T* squared_norms;  // (batch, point); infinite for a point that products cannot serve.
  T* centres;        // (batch, dimension)

  RDL_INLINE Word* words_at(int64_t batch, int64_t step, int64_t point) const {
    return words + ((batch * steps + step) * points + point) * words_per_point;
  }
};

// Any centre gives the right result, and one amid the points gives it fastest. A warp takes the
// median of 32 small means for one dimension, so that outliers and NaN do not move it.
template <class T>
__global__ __launch_bounds__(operand_threads) void find_centres(CovarianceJob<T> job, T* centres) {
  constexpr int samples = 4;
  const int lane = threadIdx.x % warp_lanes;
  const int64_t index = (int64_t{blockIdx.x} * operand_threads + threadIdx.x) / warp_lanes;
  await_earlier_work();
  if (index >= job.batches() * job.dimensions()) return;
  const int64_t batch = index / job.dimensions();
  const int64_t d = index % job.dimensions();

  T mean = 0;
#pragma unroll
  for (int sample = 0; sample < samples; ++sample) {
    const View<const T, 3>& set = sample % 2 == 0 ? job.x1 : job.x2;
    mean += set(batch, (sample * warp_lanes + lane) * set.shape[1] / (samples * warp_lanes), d) /
            samples;
  }
  if (!isfinite(mean)) mean = 0;
  int rank = 0;
  for (int other = 0; other < warp_lanes; ++other) {
    const T theirs = __shfl_sync(whole_warp, mean, other);
    rank += theirs < mean || (theirs == mean && other < lane) ? 1 : 0;
  }
  if (rank == warp_lanes / 2) centres[index] = mean;
}

// A block takes one unit of points, and its warps take turns at the steps.
template <class T>
__global__ __launch_bounds__(most_encoding_warps* warp_lanes) void encode_points(
    CovarianceJob<T> job, Operands<T> operands, Divisor units) {
  using Core = TensorCore<T>;
  constexpr int width = packet_width<T>;
  __shared__ double warp_norms[most_encoding_warps][unit_points];
  const int lane = threadIdx.x;
  const auto unit = units.divide(blockIdx.x);
  const int64_t batch = unit.quotient;
  const int64_t first = int64_t{unit.remainder} * unit_points;
  const bool is_left = first < operands.left_points;
  const View<const T, 3> set = is_left ? job.x1 : job.x2;
  const int64_t point = first - (is_left ? 0 : operands.left_points) + lane / 4;
  const auto parameters = job.parameters.template batch<T>(batch);
  const T* const centre = operands.centres + batch * job.dimensions();
  await_earlier_work();

  math::LongSum<double> norms[2];
  for (int64_t step = threadIdx.y; step < operands.steps; step += blockDim.y) {
    Word words[2];
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      Packet<T> coordinates;
#pragma unroll
      for (int i = 0; i < width; ++i) {
        // Padding reads a real coordinate and drops it, so that no branch holds up the loads.
        const int64_t wanted = step * Core::step_dimensions + lane % 4 * width + i;
        const int64_t d = min(wanted, job.dimensions() - 1);
        const int64_t p = min(point + 8 * half, set.shape[1] - 1);
        const T coordinate = (set(batch, p, d) - centre[d]) *
                             (parameters.inverse_lengthscale(d) * Core::magnification);
        coordinates.at[i] = d == wanted && p == point + 8 * half ? coordinate : T{};
      }
      words[half] = Core::encode(coordinates);
      for (const double coordinate : coordinates.at) norms[half].block += coordinate * coordinate;
      norms[half].carry();
    }
    if (is_left) Core::interleave(words[0], words[1]);
    Word* const to = operands.words_at(batch, step, first) + lane;
    to[0] = words[0];
    to[warp_lanes] = words[1];
  }

#pragma unroll
  for (int half = 0; half < 2; ++half) {
    double norm = norms[half].value() / (Core::magnification * Core::magnification);
    norm += __shfl_xor_sync(whole_warp, norm, 1);
    norm += __shfl_xor_sync(whole_warp, norm, 2);
    if (lane % 4 == 0) warp_norms[threadIdx.y][8 * half + lane / 4] = norm;
  }
  __syncthreads();
  if (threadIdx.y != 0 || lane >= unit_points) return;
  double norm = 0;
  for (unsigned warp = 0; warp < blockDim.y; ++warp) norm += warp_norms[warp][lane];
  operands.squared_norms[batch * operands.points + first + lane] =
      static_cast<T>(norm <= Core::largest_squared_norm ? norm : INFINITY);
}

template <class T>
void prepare_operands(Device& device, const CovarianceJob<T>& job, const Operands<T>& operands) {
  constexpr int warps = operand_threads / warp_lanes;
  launch(device, find_centres<T>,
         {ceil_div(job.batches() * job.dimensions(), warps), operand_threads}, job,
         operands.centres);
  const Divisor units(operands.points / unit_points);
  const int encoding_warps = clamped(ceil_div(operands.steps, 2), most_encoding_warps);
  launch(device, encode_points<T>,
         {job.batches() * units.value(), dim3(warp_lanes, encoding_warps)}, job, operands, units);
}

}  // namespace radialis::cuda
