// Each edge's gradient goes to its row directly, and to its column by way of a stable sort, so that
// every sum has a fixed order.
#include <algorithm>
#include <optional>

#include "neighbors/state.hpp"
#include "runtime/launch.cuh"
#include "runtime/sort.hpp"

namespace radialis::cuda {
namespace {

constexpr int threads = 256;
constexpr int lanes = 8;  // Of one row or column.
constexpr int strain_entries = 9;
constexpr int tile_rows = 256;  // Whose strains are added first.

template <class T>
struct Backward {
  SearchState state;
  int dimensions;
  int64_t capacity;
  const int64_t* row_starts;
  const int32_t* edge_columns;
  const T* vectors;
  // Each has null data if it is not given.
  View<const T, 1> by_distances;
  View<const T, 2> by_vectors;
  View<T, 2> by_positions;
  View<T, 2> by_queries;
  View<T, 3> by_strain;
  rdl_update update;

  math::Triple<T>* edge_gradients;
  math::Vector* row_sums;
  double* row_strains;   // (9, rows)
  double* tile_strains;  // (9, tiles)
  uint32_t* sort_keys;
  uint32_t* sort_edges;

  __device__ void put(T& to, double sum) const {
    to = updated(update, to, static_cast<T>(state.counters->failed != 0 ? NAN : sum));
  }
};

template <int Lanes>
__device__ double across_lanes(double sum) {
#pragma unroll
  for (int half = Lanes / 2; half > 0; half /= 2) sum += __shfl_xor_sync(whole_warp, sum, half);
  return sum;
}

template <class T>
__device__ math::Vector edge_gradient(const Backward<T>& job, int64_t edge, math::Vector& vector) {
  math::Vector gradient{};
  for (int axis = 0; axis < 3; ++axis) {
    if (axis >= job.dimensions) break;
    vector[axis] = job.vectors[edge * job.dimensions + axis];
    if (job.by_vectors.data != nullptr) gradient[axis] = job.by_vectors(edge, axis);
  }
  if (job.by_distances.data == nullptr) return gradient;
  return gradient + math::through_length(job.by_distances(edge), vector, math::length(vector));
}

template <class T>
__global__ __launch_bounds__(threads) void sum_rows(const __grid_constant__ Backward<T> job) {
  const SearchState& state = job.state;
  const int64_t thread = int64_t{blockIdx.x} * threads + threadIdx.x;
  const int64_t row = thread / lanes;
  const int lane = threadIdx.x % lanes;
  const bool present = row < state.rows;
  const bool for_columns = job.by_positions.data != nullptr;
  await_earlier_work();

  math::Vector sum{};
  math::Matrix strain{};
  const int64_t end = present ? job.row_starts[row + 1] : 0;
  for (int64_t edge = (present ? job.row_starts[row] : 0) + lane; edge < end; edge += lanes) {
    math::Vector vector{};
    const math::Vector gradient = edge_gradient(job, edge, vector);
    sum = sum + gradient;
    for (int axis = 0; axis < 3; ++axis) strain[axis] = strain[axis] + gradient * vector[axis];
    if (!for_columns) continue;
    job.edge_gradients[edge] = gradient.as<T>();
    job.sort_keys[edge] = job.edge_columns[edge];
    job.sort_edges[edge] = static_cast<uint32_t>(edge);
  }

#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const double total = across_lanes<lanes>(sum[axis]);
    if (!present || lane != axis || axis >= job.dimensions) continue;
    if (for_columns) job.row_sums[row][axis] = total;
    if (job.by_queries.data != nullptr) job.put(job.by_queries(row, axis), 0 - total);
  }
#pragma unroll
  for (int entry = 0; entry < strain_entries; ++entry) {
    if (job.by_strain.data == nullptr) break;
    const double total = across_lanes<lanes>(strain[entry / 3][entry % 3]);
    if (present && lane == entry % lanes) job.row_strains[entry * state.rows + row] = total;
  }

  // Spare edges sort to the end.
  for (int64_t edge = job.row_starts[state.rows] + thread; for_columns && edge < job.capacity;
       edge += int64_t{gridDim.x} * threads) {
    job.sort_keys[edge] = static_cast<uint32_t>(state.points);
    job.sort_edges[edge] = 0;
  }
}

template <class T>
__global__ __launch_bounds__(threads) void sum_columns(const __grid_constant__ Backward<T> job) {
  const int64_t point = (int64_t{blockIdx.x} * threads + threadIdx.x) / lanes;
  const int lane = threadIdx.x % lanes;
  const bool present = point < job.state.points;
  await_earlier_work();

  // Even lanes find where the point's edges start, and odd ones where the next point's do.
  int64_t bound = 0;
  for (int64_t past = present ? job.capacity : 0; bound < past;) {
    const int64_t middle = (bound + past) / 2;
    job.sort_keys[middle] < point + lane % 2 ? bound = middle + 1 : past = middle;
  }
  const int64_t start = __shfl_sync(whole_warp, bound, 0, lanes);
  const int64_t end = __shfl_sync(whole_warp, bound, 1, lanes);
  math::Vector sum{};
#pragma unroll 4
  for (int64_t at = start + lane; at < end; at += lanes) {
    sum = sum + job.edge_gradients[job.sort_edges[at]].template as<double>();
  }
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const double total = across_lanes<lanes>(sum[axis]);
    if (!present || lane != axis || axis >= job.dimensions) continue;
    job.put(job.by_positions(point, axis),
            total - (job.state.has_queries ? 0 : job.row_sums[point][axis]));
  }
}

// This lane's part of the sum of terms[first..end).
__device__ double lane_sum(const double* terms, int64_t first, int64_t end) {
  double sum = 0;
#pragma unroll 8
  for (int64_t at = first + threadIdx.x; at < end; at += warp_lanes) sum += terms[at];
  return sum;
}

// In this kernel and the next, each warp takes one entry of the strain.
__global__ void sum_strain_tiles(const double* row_strains, int64_t rows, double* tile_strains) {
  await_earlier_work();
  const int64_t first = int64_t{blockIdx.x} * tile_rows;
  const double sum = across_lanes<warp_lanes>(
      lane_sum(row_strains + threadIdx.y * rows, first, first + tile_rows));
  if (threadIdx.x == 0) tile_strains[int64_t{threadIdx.y} * gridDim.x + blockIdx.x] = sum;
}

template <class T>
__global__ void sum_system_strains(const __grid_constant__ Backward<T> job) {
  const SearchState& state = job.state;
  const int entry = threadIdx.y;
  const int64_t system = blockIdx.x;
  await_earlier_work();
  if (entry / 3 >= job.dimensions || entry % 3 >= job.dimensions) return;
  double sum = 0;
  if (state.counters->failed == 0) {
    const int64_t first = state.first_rows[system];
    const int64_t end = first + state.systems[system].range.rows;
    const int64_t first_tile = ceil_div(first, tile_rows);
    const int64_t end_tile = max(end / tile_rows, first_tile);
    const double* const rows = job.row_strains + entry * state.rows;
    sum = lane_sum(rows, first, min(first_tile * tile_rows, end)) +
          lane_sum(job.tile_strains + entry * (state.rows / tile_rows), first_tile, end_tile) +
          lane_sum(rows, end_tile * tile_rows, end);
  }
  sum = across_lanes<warp_lanes>(sum);
  if (threadIdx.x == 0) job.put(job.by_strain(system, entry / 3, entry % 3), sum);
}

template <class T>
void backward_as(Device& device, const SearchState& state, const Graph& graph,
                 const NeighborGradients& gradients, int dimensions) {
  const auto given = [](const std::optional<Array>& array) {
    return array && !array->empty() ? *array : Array{};
  };
  Backward<T> job{state,
                  dimensions,
                  graph.edges,
                  graph.row_starts,
                  graph.edge_columns,
                  static_cast<const T*>(gradients.vectors),
                  View<const T, 1>(given(gradients.by_distances)),
                  View<const T, 2>(given(gradients.by_vectors)),
                  View<T, 2>(given(gradients.by_positions)),
                  View<T, 2>(given(gradients.by_queries)),
                  View<T, 3>(given(gradients.by_strain)),
                  gradients.update,
                  nullptr,
                  nullptr,
                  nullptr,
                  nullptr,
                  nullptr,
                  nullptr};
  Scratch& scratch = device.scratch();
  std::optional<PairSort> sort;
  if (job.by_positions.data != nullptr) {
    job.edge_gradients = scratch.take<math::Triple<T>>(graph.edges);
    job.row_sums = scratch.take<math::Vector>(state.rows);
    sort.emplace(device, static_cast<uint32_t>(graph.edges), static_cast<uint32_t>(state.points));
    job.sort_keys = sort->keys();
    job.sort_edges = sort->values();
  }
  const int64_t tiles = state.rows / tile_rows;
  if (job.by_strain.data != nullptr) {
    job.row_strains = scratch.take<double>(strain_entries * state.rows);
    job.tile_strains = scratch.take<double>(strain_entries * tiles);
  }

  const int64_t row_blocks =
      std::max<int64_t>(ceil_div(state.rows * lanes, threads), device.multiprocessors());
  launch(device, sum_rows<T>, {row_blocks, threads}, job);
  if (job.by_strain.data != nullptr) {
    const dim3 by_entry(warp_lanes, strain_entries);
    if (tiles > 0)
      launch(device, sum_strain_tiles, {tiles, by_entry}, job.row_strains, state.rows,
             job.tile_strains);
    launch(device, sum_system_strains<T>, {state.system_count, by_entry}, job);
  }
  if (!sort) return;
  sort->run();
  job.sort_keys = sort->keys();
  job.sort_edges = sort->values();
  launch(device, sum_columns<T>, {ceil_div(state.points * lanes, threads), threads}, job);
}

}  // namespace

void neighbors_backward(Device& device, const SearchState& state, const Graph& graph,
                        const NeighborGradients& gradients, int dimensions) {
  with_real_type(gradients.dtype, [&](auto zero) {
    backward_as<decltype(zero)>(device, state, graph, gradients, dimensions);
  });
}

}  // namespace radialis::cuda
