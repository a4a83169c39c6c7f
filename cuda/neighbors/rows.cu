// Between counting and writing: decides whether the list fits, and lays out its rows, aggregation's
// plan and the spare edges.
#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "aggregate/planning.cuh"
#include "neighbors/state.hpp"

namespace radialis::cuda {
namespace {

constexpr int threads = 1 << SearchState::fewest_tile_bits;

struct Layout {
  SearchState state;
  EdgeFields fields;
  int64_t* row_starts;
  int32_t* edge_columns;
  PlanArrays plan;
  SearchSummary* summary;
  DeferredFault* deferred;
};

struct TileSums {
  Counter before;  // This block's tile.
  Counter all;

  __device__ TileSums operator+(const TileSums& other) const {
    return {before + other.before, all + other.all};
  }
};

__device__ TileSums add_tiles(const SearchState& state) {
  using Reduce = cub::BlockReduce<TileSums, threads>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ TileSums total;
  TileSums sums{};
#pragma unroll 4
  for (unsigned tile = threadIdx.x; tile < state.tiles(); tile += threads) {
    sums = sums + TileSums{tile < blockIdx.x ? state.tile_edges[tile] : 0, state.tile_edges[tile]};
  }
  sums = Reduce(storage).Sum(sums);
  if (threadIdx.x == 0) total = sums;
  __syncthreads();
  return total;
}

__device__ void record(const Layout& job, const SearchOutcome& outcome, bool failed) {
  SearchCounters& counters = *job.state.counters;
  *job.summary = {outcome, counters.needed};
  counters.failed = failed ? 1 : 0;
  if (failed && job.deferred == nullptr) return;
  if (failed) job.deferred->note(outcome, job.fields.capacity);
  job.plan.tally->counts = failed ? PieceCounts{} : counters.needed;
  job.row_starts[job.state.rows] = failed ? 0 : outcome.edges;
}

// All of a list's edges can be counted in 32 bits.
__device__ void lay_out_tile(const Layout& job, uint32_t before, int64_t all_edges, bool failed) {
  using Scan = cub::BlockScan<uint32_t, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage storage;
  const SearchState& state = job.state;
  const int64_t end = min((int64_t{blockIdx.x} + 1) << state.tile_bits, state.rows);
  for (int64_t first = int64_t{blockIdx.x} << state.tile_bits; first < end; first += threads) {
    const int64_t row = first + threadIdx.x;
    const uint32_t edges = row < end && !failed ? state.row_edges[row] : 0;
    uint32_t start = 0;
    uint32_t total = 0;
    Scan(storage).ExclusiveSum(edges, start, total);
    start += before;
    before += total;
    if (row < end) {
      state.first_edges[row] = start;
      job.row_starts[row] = start;
      job.plan.rows[row] = row_segment(row, failed ? Segment::failed : start, edges);
      bound_shares(job.plan, state.rows, all_edges, row, start, edges);
    }
    cut_long_rows(job.plan, state.counters->taken, row, start, edges);
    __syncthreads();
  }
}

template <class T>
__global__ __launch_bounds__(threads) void layout_kernel(const __grid_constant__ Layout job) {
  await_earlier_work();
  SearchOutcome outcome{{job.state.counters->fault}, 0};
  const TileSums sums = add_tiles(job.state);
  outcome.edges = static_cast<int64_t>(sums.all);
  if (!outcome.fault && outcome.edges > job.state.most_edges) {
    outcome.fault = SearchFault::at(SearchFault::too_many_pairs, 0);
  }
  const bool failed = !outcome.fits(job.fields.capacity);
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) record(job, outcome, failed);
  if (failed && job.deferred == nullptr) return;
  const int64_t edges = failed ? 0 : outcome.edges;
  lay_out_tile(job, failed ? 0 : static_cast<uint32_t>(sums.before), edges, failed);

  if (job.deferred == nullptr) return;
  for (int64_t edge = edges + int64_t{blockIdx.x} * threads + threadIdx.x;
       edge < job.fields.capacity; edge += int64_t{gridDim.x} * threads) {
    job.edge_columns[edge] = 0;
    job.fields.put_spare<T>(edge, failed);
  }
}

}  // namespace

void lay_out_rows(Device& device, const SearchState& state, const Graph& graph,
                  const EdgeFields& fields, DeferredFault* deferred, SearchSummary* summary) {
  const Layout job{state,   fields,  graph.row_starts, graph.edge_columns, plan_of(graph).arrays,
                   summary, deferred};
  // Few rows may still come with many spare edges. The last block has no tile, and keeps the
  // record.
  constexpr int spares_per_thread = 16;
  const int64_t spare_blocks =
      std::min<int64_t>(fields.capacity / (threads * spares_per_thread), device.multiprocessors());
  with_real_type(fields.dtype, [&](auto zero) {
    launch(device, layout_kernel<decltype(zero)>,
           {std::max(state.tiles(), spare_blocks) + 1, threads}, job);
  });
}

}  // namespace radialis::cuda
