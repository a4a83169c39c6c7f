// One kernel checks a graph's indices, copies them and plans its work.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>

#include "aggregate/planning.cuh"
#include "operators.hpp"
#include "runtime/launch.cuh"

namespace radialis::cuda {
namespace {

constexpr int threads = 256;  // Also the rows that are sorted together.
constexpr int edges_per_thread = 8;
constexpr int nearby_columns = 64;

struct Loading {
  GraphSource source;
  int64_t* row_starts;
  int32_t* edge_columns;
  PlanArrays plan;
};

__device__ void report(Counter& fault, int64_t position) {
  atomicMax(&fault, IndexFaults::none - position);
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
      report(job.plan.tally->row_fault, row);
    } else if (const int64_t entry = source.row_ptr[row]; entry >= source.base) {
      first_edge = entry - source.base;
      job.row_starts[row] = first_edge;
      if (row < source.rows && source.row_entry_is_valid(row + 1)) {
        edges = source.row_ptr[row + 1] - entry;
      }
    }
  }
  if (edges >= 0) bound_shares(job.plan, source.rows, source.edges, row, first_edge, edges);
  cut_long_rows(job.plan, job.plan.tally->counts, row, first_edge, edges);

  using Sort = cub::BlockRadixSort<unsigned, threads, 1, int>;
  __shared__ typename Sort::TempStorage sort_storage;
  __shared__ Segment segments[threads];
  segments[threadIdx.x] = row_segment(row, first_edge, edges);
  const int length = segments[threadIdx.x].edges;
  unsigned key[] = {static_cast<unsigned>(length + 1)};
  int origin[] = {static_cast<int>(threadIdx.x)};
  static_assert(most_segment_edges + 1 < 1 << 8);
  if (lengths_vary_widely(length)) Sort(sort_storage).SortDescending(key, origin, 0, 8);
  __syncthreads();
  if (row < source.rows) job.plan.rows[row] = segments[origin[0]];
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
  if (threadIdx.x == 0) atomicAdd(&job.plan.tally->local_edges, local * edges_per_thread);
#pragma unroll
  for (int i = 0; i < edges_per_thread; ++i) {
    const int64_t edge = first_edge + i * threads + threadIdx.x;
    if (edge >= source.edges) return;
    if (!source.is_column(entries[i])) return report(job.plan.tally->column_fault, edge);
    job.edge_columns[edge] = static_cast<int32_t>(entries[i] - source.base);
  }
}

__global__ __launch_bounds__(threads) void load_kernel(Loading job, int64_t row_blocks) {
  await_earlier_work();
  if (blockIdx.x < row_blocks) return load_rows(job, int64_t{blockIdx.x} * threads);
  load_columns(job, (blockIdx.x - row_blocks) * threads * edges_per_thread);
}

}  // namespace

void allocate_graph(Device& device, Graph& graph) {
  auto plan = std::make_unique<SegmentPlan>();
  PlanArrays& arrays = plan->arrays;
  arrays.piece_capacity = 2 * graph.edges / most_segment_edges;
  arrays.share_count = device.multiprocessors();
  plan->counts = {static_cast<Counter>(arrays.piece_capacity),
                  static_cast<Counter>(arrays.piece_capacity / 2)};
  lay_out(
      [&](auto place) {
        place(arrays.tally, 1);
        place(arrays.shares, arrays.share_count + 1);
        place(graph.row_starts, graph.rows + 1);
        place(graph.edge_columns, graph.edges);
        place(arrays.rows, graph.rows);
        place(arrays.pieces, arrays.piece_capacity);
        place(arrays.long_rows, arrays.piece_capacity / 2);
      },
      [&](int64_t bytes) { return (graph.storage = device.allocate(bytes)).get(); });
  graph.plan = std::move(plan);
}

IndexFaults load_graph(Device& device, const GraphSource& source, Graph& graph) {
  device.refuse_capture();
  allocate_graph(device, graph);
  SegmentPlan& plan = plan_of(graph);
  const Loading job{source, graph.row_starts, graph.edge_columns, plan.arrays};

  check(cudaMemsetAsync(job.plan.tally, 0, sizeof(PlanTally), device.stream()), "clear memory");
  const int64_t row_blocks = ceil_div(source.rows + 1, threads);
  launch(device, load_kernel,
         {row_blocks + ceil_div(source.edges, threads * edges_per_thread), threads}, job,
         row_blocks);
  PlanTally tally{};
  device.download(job.plan.tally, sizeof(tally), &tally);

  plan.counts = tally.counts;
  plan.local = 2 * static_cast<int64_t>(tally.local_edges) > source.edges;
  return {IndexFaults::none - static_cast<int64_t>(tally.row_fault),
          IndexFaults::none - static_cast<int64_t>(tally.column_fault)};
}

}  // namespace radialis::cuda
