// Covariance in many dimensions from differences alone, for matrices too small or thin for
// products.
#include "covariance/tile.cuh"

namespace radialis::cuda {
namespace {

template <class T>
using SquareTile = Tile<T, direct_tile_side, direct_tile_side>;

template <class T>
struct TileStorage {
  DifferenceStage<T> stages[2];
  typename SquareTile<T>::Values values;
};

template <class Family, class T>
__global__ __launch_bounds__(tile_threads) void tile_kernel(CovarianceJob<T> job,
                                                            typename SquareTile<T>::Order order) {
  auto& shared = *dynamic_shared<TileStorage<T>>();
  const SquareTile<T> tile(order);
  await_earlier_work();
  if (tile.is_mirrored(job)) return;
  const T variance = parameters_of<Family>(job, tile.batch).variance();
  tile_distances<Family>(
      job, tile.batch, tile.top, tile.left, shared.stages, [&](int row, int column, T square) {
        shared.values.at[row][column] = entry_or_rescue<Family>(variance, square, [&] {
          return job.rescued_distance(square, tile.batch, tile.top + row, tile.left + column);
        });
      });
  tile.template write<Family>(job, shared.values);
}

template <class Family, class T>
__global__ __launch_bounds__(tile_threads) void pair_kernel(CovarianceJob<T> job, int lanes) {
  const int64_t entries = job.batches() * job.rows() * job.columns();
  const int64_t wanted = (int64_t{blockIdx.x} * tile_threads + threadIdx.x) >> (__ffs(lanes) - 1);
  const int64_t entry = min(wanted, entries - 1);
  const int64_t line = entry / job.columns();
  const int64_t column = entry - line * job.columns();
  const int64_t batch = job.batches() > 1 ? line / job.rows() : 0;
  const int64_t row = line - batch * job.rows();

  await_earlier_work();
  const auto parameters = parameters_of<Family>(job, batch);
  const T variance = parameters.variance();
  const T square = pair_distance<Family>(job, batch, row, column, lanes);
  T value = entry_or_rescue<Family>(
      variance, square, [&] { return job.rescued_distance(square, batch, row, column); });
  if (job.with_noise && row == column) value += parameters.noise();
  if (wanted < entries && (threadIdx.x & (lanes - 1)) == 0) {
    T& to = job.k(batch, row, column);
    to = updated(job.update, to, value);
  }
}

template <class Family, class T>
void launch_tiles(Device& device, Family /*family*/, const CovarianceJob<T>& job) {
  const typename SquareTile<T>::Order order(job);
  launch(device, tile_kernel<Family, T>, {order.tiles, tile_threads, sizeof(TileStorage<T>)}, job,
         order);
}

template <class Family, class T>
void launch_pairs(Device& device, Family /*family*/, const CovarianceJob<T>& job) {
  int lanes = 4;
  while (lanes < warp_lanes && lanes * 16 < job.dimensions()) lanes *= 2;
  const int64_t entries = job.batches() * job.rows() * job.columns();
  launch(device, pair_kernel<Family, T>, {ceil_div(entries, tile_threads / lanes), tile_threads},
         job, lanes);
}

}  // namespace

void covariance_by_tiles(Device& device, const CovarianceCall& call) {
  with_job(call, [&](auto family, const auto& job) { launch_tiles(device, family, job); });
}

void covariance_by_pairs(Device& device, const CovarianceCall& call) {
  with_job(call, [&](auto family, const auto& job) { launch_pairs(device, family, job); });
}

}  // namespace radialis::cuda
