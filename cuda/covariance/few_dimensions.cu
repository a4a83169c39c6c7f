// In few dimensions covariance is bound by the write. A thread keeps the points of one packet of
// columns in registers and walks down the rows.
#include <algorithm>
#include <numeric>

#include "covariance/job.cuh"
#include "covariance/paths.hpp"
#include "runtime/divisor.cuh"

namespace radialis::cuda {
namespace {

constexpr int most_threads = 256;

// With an odd row stride, rows start at different offsets from an aligned address. A block takes
// only rows `period` apart, which share an offset, and shifts its columns left by it.
struct Tiling {
  int alignment;  // In elements.
  int period;
  int rows;  // Of a block.
  int threads_down;
  Divisor threads_across;
  Divisor strips;
  Divisor bands;
};

template <class T, int Dimensions>
struct SharedLayout {
  static constexpr int width = packet_width<T>;
  static constexpr int point_packets = ceil_div(Dimensions, width);
  int column_packets;  // For each dimension; the spare one spreads the copies over the banks.

  RDL_INLINE explicit SharedLayout(unsigned threads_across)
      : column_packets(static_cast<int>(threads_across) + 1) {}
  RDL_INLINE int columns(int dimension) const { return dimension * column_packets; }
  RDL_INLINE int row(int row) const { return columns(Dimensions) + row * point_packets; }
};

// One thread's columns, in registers.
template <class Family, class T, int Dimensions, bool ScaleEach>
class ColumnPacket {
  using Layout = SharedLayout<T, Dimensions>;

 public:
  template <class Parameters>
  __device__ ColumnPacket(const Packet<T>* staged, Layout layout, Parameters parameters, T variance,
                          T first_inverse, int64_t dimensions)
      : staged_{staged->at, layout.columns(1) * Layout::width},
        variance_(variance),
        squared_inverse_(first_inverse * first_inverse) {
#pragma unroll
    for (int d = 0; d < Dimensions; ++d) {
      y_[d] = staged[layout.columns(d)];
      inverse_[d] = ScaleEach && d < dimensions ? parameters.inverse_lengthscale(d) : T{};
    }
  }

  // Their covariances with one row's point.
  __device__ Packet<T> operator()(const Packet<T>* point) const {
    constexpr int width = Layout::width;
    Packet<T> x[Layout::point_packets];
#pragma unroll
    for (int p = 0; p < Layout::point_packets; ++p) x[p] = point[p];
    Packet<T> values;
#pragma unroll
    for (int i = 0; i < width; ++i) {
      T sum = 0;
#pragma unroll
      for (int d = 0; d < Dimensions; ++d) {
        sum = add_squared_difference<ScaleEach>(sum, x[d / width].at[d % width], y_[d].at[i],
                                                inverse_[d]);
      }
      values.at[i] =
          entry_or_rescue<Family>(variance_, ScaleEach ? sum : sum * squared_inverse_, [&] {
            return math::rescued_distance<T>(sum, {point->at, 1}, {staged_.first + i, staged_.step},
                                             Dimensions);
          });
    }
    return values;
  }

 private:
  math::Coordinates<T> staged_;  // Of the first column, in shared memory.
  Packet<T> y_[Dimensions];
  T inverse_[Dimensions];
  T variance_;
  T squared_inverse_;
};

template <class Family, class T, int Dimensions>
__global__ __launch_bounds__(most_threads) void covariance_kernel(CovarianceJob<T> job,
                                                                  Tiling tiling) {
  constexpr int width = packet_width<T>;
  using Layout = SharedLayout<T, Dimensions>;
  const Layout layout(tiling.threads_across.value());
  auto* const shared = dynamic_shared<Packet<T>>();

  const auto [bands_before, strip] = tiling.strips.divide(blockIdx.x);
  const auto bands = tiling.bands.divide(bands_before);
  const auto thread = tiling.threads_across.divide(threadIdx.x);
  const int64_t batch = bands.quotient;
  const unsigned phase = bands.remainder & (tiling.period - 1);
  const int64_t top = int64_t{bands.remainder - phase} * tiling.rows + phase;
  const int columns = tiling.threads_across.value() * width;
  T* const corner = &job.k(batch, top, 0);
  const int64_t left = int64_t{strip} * columns - misalignment(corner, tiling.alignment);

  const PointStager<T, Dimensions> column_points(job.x2, batch, left, 1, columns, 0, blockDim.x);
  const PointStager<T, Dimensions> row_points(job.x1, batch, top, tiling.period, tiling.rows, 0,
                                              blockDim.x);
  // Parameters change only while the stream is idle, so they need not wait.
  const auto parameters = parameters_of<Family>(job, batch);
  const T variance = parameters.variance();
  const T noise = parameters.noise();
  const T first_inverse = parameters.inverse_lengthscale(0);
  const bool scales_after_sum = parameters.scales_after_sum();

  // Rows are counted from `top`, so that the loops need no 64-bit index.
  const int span = tiling.rows * tiling.period;
  const int end = clamped(job.rows() - top, span);
  const int64_t column = left + thread.remainder * width;
  const int first = clamped(-column, width);
  const int last = clamped(job.columns() - column, width);
  const int diagonal = job.with_noise ? clamped(column - top + width, span + width) - width : span;
  const bool idle = first >= last || thread.quotient >= tiling.threads_down;
  const bool plain =
      __all_sync(whole_warp, job.update == RDL_SET && (diagonal == -width || diagonal == span));
  const bool whole_packets = __all_sync(whole_warp, idle || last - first == width);

  await_earlier_work();
  column_points.start([&](int p, int d) { return shared[layout.columns(d)].at + p; });
  row_points.start([&](int p, int d) { return shared[layout.row(p)].at + d; });
  end_copy_group();
  await_copy_groups<0>();
  if (idle) return;

  const auto walk_rows = [&](auto scale_each) {
    const ColumnPacket<Family, T, Dimensions, scale_each> covariances(
        shared + thread.remainder, layout, parameters, variance, first_inverse, job.dimensions());
    const int step = tiling.threads_down * tiling.period;
    const int point_step = tiling.threads_down * Layout::point_packets;
    const int64_t advance = step * job.k.strides[1];
    int row = thread.quotient * tiling.period;
    const Packet<T>* point = shared + layout.row(thread.quotient);
    T* to = kept(corner + row * job.k.strides[1] + column);
    // Most rows need no tests, and two at a time halve what is left of the loop's own cost.
    const auto overwrite_pairs = [&](int from, int until) {
#pragma unroll 1
      for (; row + step < end; row += 2 * step, point += 2 * point_step, to += 2 * advance) {
        const Packet<T> upper = covariances(point);
        const Packet<T> lower = covariances(point + point_step);
        store(upper, RDL_SET, to, from, until);
        store(lower, RDL_SET, to + advance, from, until);
      }
    };
    if (plain) whole_packets ? overwrite_pairs(0, width) : overwrite_pairs(first, last);
#pragma unroll 1
    for (; row < end; row += step, point += point_step, to += advance) {
      Packet<T> values = covariances(point);
      if (static_cast<unsigned>(row - diagonal) < width) {
#pragma unroll
        for (int i = 0; i < width; ++i) values.at[i] += row - diagonal == i ? noise : T{};
      }
      store(values, job.update, to, first, last);
    }
  };
  scales_after_sum ? walk_rows(std::false_type{}) : walk_rows(std::true_type{});
}

// More rows a thread spread the cost of staging, but fewer blocks spread less evenly over the
// device. This takes the number that leaves the busiest multiprocessor least to do.
int choose_rows_per_thread(int64_t rows, int64_t blocks_per_band, int most, int multiprocessors) {
  constexpr int staging_cost = 5;  // In rows.
  if (blocks_per_band * rows >= int64_t{16} * most * multiprocessors) return most;
  const auto cost = [&](int per_thread) {
    const int64_t bands = ceil_div(rows, per_thread);
    return ceil_div(blocks_per_band * bands, multiprocessors) *
           (staging_cost + ceil_div(rows, bands));
  };
  int best = 1;
  for (int per_thread = 2; per_thread <= most; per_thread += 2) {
    if (cost(per_thread) < cost(best)) best = per_thread;
  }
  return best;
}

template <int Dimensions, class Family, class T>
void launch_tiles(Device& device, Family /*family*/, const CovarianceJob<T>& job) {
  constexpr int width = packet_width<T>;
  Tiling tiling{};
  // Strips of a long row meet at the edge of a 32-byte sector; a short row is one strip.
  const bool long_rows = job.columns() > 2 * warp_lanes * width - width;
  tiling.alignment = long_rows ? 2 * width : width;
  const int64_t row_stride = job.rows() > 1 ? job.k.strides[1] : 0;
  tiling.period = tiling.alignment / static_cast<int>(std::gcd(row_stride, tiling.alignment));
  const bool aligned = tiling.period == 1 && job.k.strides[0] % tiling.alignment == 0 &&
                       misalignment(job.k.data, tiling.alignment) == 0;
  const int64_t packets = ceil_div(job.columns() + (aligned ? 0 : tiling.alignment - 1), width);

  const int64_t strips = ceil_div(packets, 2 * warp_lanes);
  const auto across =
      static_cast<int>(round_up(ceil_div(packets, strips), tiling.alignment / width));
  const int64_t rows = ceil_div(job.rows(), tiling.period);
  const auto down = static_cast<int>(std::min<int64_t>(most_threads / across, rows));

  // While the write sets the pace, small blocks keep it compact in memory, which DRAM rewards.
  constexpr int f32_rows = Dimensions <= 3 ? 8 : Dimensions <= 5 ? 16 : 32;
  const int most_rows =
      std::min(sizeof(T) == sizeof(float) ? f32_rows : 64, 2 * most_threads / down);
  const int per_thread =
      choose_rows_per_thread(ceil_div(rows, down), job.batches() * strips * tiling.period,
                             most_rows, device.multiprocessors());
  const int64_t bands = ceil_div(rows, down * per_thread);
  tiling.rows = static_cast<int>(round_up(ceil_div(rows, bands), down));
  tiling.threads_down = down;
  tiling.threads_across = Divisor(across);
  tiling.strips = Divisor(strips);
  tiling.bands = Divisor(bands * tiling.period);

  const SharedLayout<T, Dimensions> layout(across);
  launch(device, covariance_kernel<Family, T, Dimensions>,
         {job.batches() * strips * bands * tiling.period, dim3(round_up(across * down, warp_lanes)),
          layout.row(tiling.rows) * sizeof(Packet<T>)},
         job, tiling);
}

}  // namespace

void covariance_in_registers(Device& device, const CovarianceCall& call) {
  with_job(call, [&](auto family, const auto& job) {
    // Missing dimensions are zeros, which cost arithmetic that the write mostly hides.
    if (job.dimensions() <= 3) return launch_tiles<3>(device, family, job);
    if (job.dimensions() <= 5) return launch_tiles<5>(device, family, job);
    if (job.dimensions() <= 8) return launch_tiles<8>(device, family, job);
    if (job.dimensions() <= 12) return launch_tiles<12>(device, family, job);
    launch_tiles<most_register_dimensions>(device, family, job);
  });
}

}  // namespace radialis::cuda
