// One kernel checks a graph's indices, copies them and plans its work.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>

#include "aggregate/plan.hpp"
#include "operators.hpp"
#include "runtime/launch.cuh"

namespace radialis::cuda {
namespace {

constexpr int threads = 256;  // Also the rows that are sorted together.
constexpr int edges_per_thread = 8;
constexpr int row_cost = 8;  // Of starting and writing a row, in edges.
constexpr int nearby_columns = 64;

using Counter = unsigned long long;  // NOLINT(google-runtime-int): the type that atomics take.

// It starts as zeros, so a fault is kept as its distance below IndexFaults::none.
struct Tally {
  Counter row_fault;
  Counter column_fault;
  Counter pieces;
  Counter long_rows;
  Counter local_edges;
};

struct Loading {
  GraphSource source;
  int64_t* row_starts;
  int32_t* edge_columns;
  Segment* rows;
  Segment* pieces;
  LongRow* long_rows;
  int64_t piece_capacity;
  Tally* tally;
  int32_t* shares;
  int share_count;
};

__device__ void report(Counter& fault, int64_t position) {
  atomicMax(&fault, IndexFaults::none - position);
}

// Pieces land wherever the atomics put them; the order in which they are added does not change.
__device__ void cut_long_rows(const Loading& job, int64_t row, int64_t first_edge, int64_t edges) {
  const int64_t pieces = edges > most_segment_edges ? ceil_div(edges, most_segment_edges) : 0;
  int64_t first_piece = 0;
  bool fits = false;
  if (pieces > 0) {
    first_piece = static_cast<int64_t>(atomicAdd(&job.tally->pieces, pieces));
    fits = first_piece + pieces <= job.piece_capacity;  // Only an invalid row_ptr overflows.
  }
  if (fits) {
    job.long_rows[atomicAdd(&job.tally->long_rows, 1)] = {
        static_cast<int32_t>(row), static_cast<int32_t>(first_piece), static_cast<int32_t>(pieces)};
  }
  for (unsigned owners = __ballot_sync(whole_warp, fits); owners != 0; owners &= owners - 1) {
    const int owner = __ffs(static_cast<int>(owners)) - 1;
    const int64_t start = __shfl_sync(whole_warp, first_edge, owner);
    const int64_t length = __shfl_sync(whole_warp, edges, owner);
    const int64_t target = __shfl_sync(whole_warp, first_piece, owner);
    for (int64_t piece = threadIdx.x % warp_lanes; piece * most_segment_edges < length;
         piece += warp_lanes) {
      const int64_t done = piece * most_segment_edges;
      job.pieces[target + piece] = {
          start + done, static_cast<int32_t>(min(length - done, int64_t{most_segment_edges})),
          static_cast<int32_t>(target + piece)};
    }
  }
}

// Marks the shares that begin after `row`.
__device__ void bound_shares(const Loading& job, int64_t row, int64_t first_edge, int64_t edges) {
  const int64_t total = job.source.edges + job.source.rows * row_cost;
  const auto share_at = [&](int64_t work) { return work * job.share_count / total; };
  const int64_t before = first_edge + row * row_cost;
  for (int64_t share = share_at(before + edges + row_cost); share > share_at(before); --share) {
    job.shares[share] = static_cast<int32_t>(row + 1);
  }
  if (row == 0) job.shares[0] = 0;
}

// Sorting scatters rows that share columns, so it is kept for when it saves much idling.
__device__ bool lengths_vary_widely(int length) {
  using Reduce = cub::BlockReduce<int, threads>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ int total;
  const int sum = Reduce(storage).Sum(max(length, 0));
  if (threadIdx.x == 0) total = sum;
  const int rows = __syncthreads_count(length >= 0 ? 1 : 0);
  return __syncthreads_or(length * rows > 2 * total + 4 * rows ? 1 : 0) != 0;
}

__device__ void load_rows(const Loading& job, int64_t first_row) {
  const GraphSource& source = job.source;
  const int64_t row = first_row + threadIdx.x;
  int64_t first_edge = 0;
  int64_t edges = -1;
  if (row <= source.rows) {
    if (!source.row_entry_is_valid(row)) {
      report(job.tally->row_fault, row);
    } else if (const int64_t entry = source.row_ptr[row]; entry >= source.base) {
      first_edge = entry - source.base;
      job.row_starts[row] = first_edge;
      if (row < source.rows && source.row_entry_is_valid(row + 1)) {
        edges = source.row_ptr[row + 1] - entry;
      }
    }
  }
  if (edges >= 0) bound_shares(job, row, first_edge, edges);
  cut_long_rows(job, row, first_edge, edges);

  using Sort = cub::BlockRadixSort<unsigned, threads, 1, int>;
  __shared__ typename Sort::TempStorage sort_storage;
  __shared__ Segment segments[threads];
  const auto length = static_cast<int32_t>(edges > most_segment_edges ? -1 : edges);
  segments[threadIdx.x] = {first_edge, length, static_cast<int32_t>(row)};
  unsigned key[] = {static_cast<unsigned>(length + 1)};
  int origin[] = {static_cast<int>(threadIdx.x)};
  static_assert(most_segment_edges + 1 < 1 << 8);
  if (lengths_vary_widely(length)) Sort(sort_storage).SortDescending(key, origin, 0, 8);
  __syncthreads();
  if (row < source.rows) job.rows[row] = segments[origin[0]];
}

__device__ void load_columns(const Loading& job, int64_t first_edge) {
  const GraphSource& source = job.source;
  int64_t entries[edges_per_thread]{};
#pragma unroll
  for (int i = 0; i < edges_per_thread; ++i) {
    const int64_t edge = first_edge + i * threads + threadIdx.x;
    if (edge < source.edges) entries[i] = source.col_idx[edge];
  }
  // One edge a thread is sample enough.
  const auto sample = static_cast<unsigned>(entries[0]);
  const unsigned gap = sample - __shfl_xor_sync(whole_warp, sample, 1) + nearby_columns;
  const int local = __syncthreads_count(gap <= 2 * nearby_columns ? 1 : 0);
  if (threadIdx.x == 0) atomicAdd(&job.tally->local_edges, local * edges_per_thread);
#pragma unroll
  for (int i = 0; i < edges_per_thread; ++i) {
    const int64_t edge = first_edge + i * threads + threadIdx.x;
    if (edge >= source.edges) return;
    if (!source.is_column(entries[i])) return report(job.tally->column_fault, edge);
    job.edge_columns[edge] = static_cast<int32_t>(entries[i] - source.base);
  }
}

__global__ __launch_bounds__(threads) void load_kernel(Loading job, int64_t row_blocks) {
  await_earlier_work();
  if (blockIdx.x < row_blocks) return load_rows(job, int64_t{blockIdx.x} * threads);
  load_columns(job, (blockIdx.x - row_blocks) * threads * edges_per_thread);
}

}  // namespace

IndexFaults load_graph(Device& device, const GraphSource& source, Graph& graph) {
  device.refuse_capture();
  Loading job{source,
              {},
              {},
              {},
              {},
              {},
              2 * source.edges / most_segment_edges,
              {},
              {},
              device.multiprocessors()};
  lay_out(
      [&](auto place) {
        place(job.tally, 1);
        place(job.shares, job.share_count + 1);
        place(job.row_starts, source.rows + 1);
        place(job.edge_columns, source.edges);
        place(job.rows, source.rows);
        place(job.pieces, job.piece_capacity);
        place(job.long_rows, job.piece_capacity / 2);
      },
      [&](int64_t bytes) { return (graph.storage = device.allocate(bytes)).get(); });

  check(cudaMemsetAsync(job.tally, 0, sizeof(Tally), device.stream()), "clear memory");
  const int64_t row_blocks = ceil_div(source.rows + 1, threads);
  launch(device, load_kernel,
         {row_blocks + ceil_div(source.edges, threads * edges_per_thread), threads}, job,
         row_blocks);
  Tally tally{};
  device.download(job.tally, sizeof(tally), &tally);

  auto plan = std::make_unique<SegmentPlan>();
  plan->rows = job.rows;
  plan->pieces = job.pieces;
  plan->long_rows = job.long_rows;
  plan->piece_count = static_cast<int64_t>(tally.pieces);
  plan->long_row_count = static_cast<int64_t>(tally.long_rows);
  plan->shares = job.shares;
  plan->local = 2 * static_cast<int64_t>(tally.local_edges) > source.edges;
  graph.plan = std::move(plan);
  graph.row_starts = job.row_starts;
  graph.edge_columns = job.edge_columns;
  return {IndexFaults::none - static_cast<int64_t>(tally.row_fault),
          IndexFaults::none - static_cast<int64_t>(tally.column_fault)};
}

}  // namespace radialis::cuda
