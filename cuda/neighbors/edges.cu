// Two passes over the rows: one counts their edges, and one writes them along with the graph's
// plan.
#include <algorithm>

#include "aggregate/planning.cuh"
#include "neighbors/row_search.cuh"

namespace radialis::cuda {
namespace {

constexpr int warps = 8;
constexpr int threads = warps * warp_lanes;
constexpr int group_rows = 1 << SearchState::group_bits;
static_assert(group_rows == warp_lanes);

// A block's rows lie in one group.
int choose_block_rows(const Device& device, int64_t rows) {
  return rows < int64_t{group_rows} * 16 * device.multiprocessors() ? warps : group_rows;
}

// Stops early, with a fault, once the whole search has found too many.
__device__ uint32_t count_row(const SearchState& state, int64_t row, RowWorkspace& work) {
  constexpr uint32_t report_every = 4096;
  SearchCounters& counters = *state.counters;
  uint32_t reported = 0;
  uint32_t fresh = 0;
  RowSearch(state, row, work)
      .run(
          [&](bool is_edge, RowSearch::Hit) {
            fresh += __popc(__ballot_sync(whole_warp, is_edge));
            if (fresh < report_every) return true;
            bool hopeless = false;
            if (threadIdx.x % warp_lanes == 0) {
              hopeless = atomicAdd(&counters.long_row_edges, fresh) + fresh > state.most_edges;
              if (hopeless)
                atomicMax(&counters.fault, SearchFault::at(SearchFault::too_many_pairs, 0).code);
            }
            reported += fresh;
            fresh = 0;
            return !__any_sync(whole_warp, hopeless);
          },
          [] {});
  return reported + fresh;
}

__global__ __launch_bounds__(threads,
                             4) void count_kernel(const __grid_constant__ SearchState state,
                                                  int block_rows) {
  __shared__ RowWorkspace work[warps];
  __shared__ Counter block_edges;
  const int warp = threadIdx.x / warp_lanes;
  const int64_t first_row = int64_t{blockIdx.x} * block_rows;
  if (threadIdx.x == 0) block_edges = 0;
  __syncthreads();
  await_earlier_work();
  // Another block may be raising a fault just now, so the lanes must agree on what they saw.
  const bool faulty = __any_sync(whole_warp, state.counters->fault != 0);

  for (int64_t row = first_row + warp; row < min(first_row + block_rows, state.rows);
       row += warps) {
    const uint32_t edges =
        !faulty && state.row_site(row).has_row != 0 ? count_row(state, row, work[warp]) : 0;
    if (threadIdx.x % warp_lanes != 0) continue;
    state.row_edges[row] = edges;
    atomicAdd(&block_edges, edges);
    if (const int64_t pieces = pieces_of(edges); pieces > 0) {
      atomicAdd(&state.counters->needed.pieces, pieces);
      atomicAdd(&state.counters->needed.long_rows, 1);
    }
  }
  __syncthreads();
  if (const int level = threadIdx.x; level < state.levels) {
    const int64_t entry = first_row >> SearchState::group_bits * (level + 1);
    atomicAdd(state.level_sums + state.level_starts[level] + entry, block_edges);
  }
}

struct Writing {
  SearchState state;
  EdgeFields fields;
  int64_t* row_starts;  // This and the next three are null where only fields are written.
  int32_t* edge_columns;
  PlanArrays plan;
  SearchSummary* summary;
  DeferredFault* deferred;
  int block_rows;
};

__device__ SearchOutcome find_outcome(const SearchState& state) {
  const auto edges = static_cast<int64_t>(state.level_sums[state.level_starts[state.levels - 1]]);
  const SearchFault fault{state.counters->fault};
  return {
      fault || edges <= state.most_edges ? fault : SearchFault::at(SearchFault::too_many_pairs, 0),
      edges};
}

// The edges before each row of a group, one a lane. All of a list's edges can be counted in 32
// bits.
__device__ uint32_t edges_before(const SearchState& state, int64_t group, uint32_t own_edges) {
  const int lane = threadIdx.x % warp_lanes;
  uint32_t earlier_groups = 0;
#pragma unroll
  for (int level = 0; level < SearchState::most_levels - 1; ++level) {
    const int64_t entry = group >> SearchState::group_bits * level;
    if (lane < entry % warp_lanes) {
      earlier_groups += static_cast<uint32_t>(
          state.level_sums[state.level_starts[level] + entry / warp_lanes * warp_lanes + lane]);
    }
  }
  return __reduce_add_sync(whole_warp, earlier_groups) + sum_through_lane(own_edges) - own_edges;
}

template <class T>
__device__ void write_row(const Writing& job, int64_t row, int64_t next_edge, RowWorkspace& work) {
  const int lane = threadIdx.x % warp_lanes;
  const RowSearch search(job.state, row, work);
  int waiting = 0;
  const auto write_waiting = [&] {
    const int count = min(waiting, warp_lanes);
    __syncwarp();
    const RowSearch::Hit later = work.hits[warp_lanes + lane];
    if (lane < count) {
      const Edge edge = search.edge(work.hits[lane]);
      if (job.edge_columns != nullptr) job.edge_columns[next_edge + lane] = edge.column;
      job.fields.put_pair<T>(next_edge + lane, edge.vector, edge.shift, edge.distance);
    }
    work.hits[lane] = later;
    __syncwarp();
    next_edge += count;
    waiting -= count;
  };
  search.run(
      [&](bool is_edge, RowSearch::Hit hit) {
        const unsigned edges = __ballot_sync(whole_warp, is_edge);
        if (is_edge) work.hits[waiting + __popc(edges & ((1U << lane) - 1))] = hit;
        waiting += __popc(edges);
        if (waiting >= warp_lanes) write_waiting();
        return true;
      },
      [&] {
        if (waiting > 0) write_waiting();
      });
}

__device__ void record(const Writing& job, const SearchOutcome& outcome, bool failed) {
  SearchCounters& counters = *job.state.counters;
  *job.summary = {outcome, counters.needed};
  counters.failed = failed ? 1 : 0;
  if (failed && job.deferred == nullptr) return;
  if (failed) job.deferred->note(outcome, job.fields.capacity);
  job.plan.tally->counts = failed ? PieceCounts{} : counters.needed;
  job.row_starts[job.state.rows] = failed ? 0 : outcome.edges;
}

template <class T>
__global__ __launch_bounds__(threads, 4) void write_kernel(const __grid_constant__ Writing job) {
  __shared__ RowWorkspace work[warps];
  const SearchState& state = job.state;
  const int warp = threadIdx.x / warp_lanes;
  const int64_t thread = int64_t{blockIdx.x} * threads + threadIdx.x;
  const int64_t first_row = int64_t{blockIdx.x} * job.block_rows;
  await_earlier_work();
  const int64_t group = first_row / group_rows;
  const int64_t own_row = group * group_rows + threadIdx.x % warp_lanes;
  uint32_t own_edges = own_row < state.rows ? state.row_edges[own_row] : 0;
  const uint32_t own_start = first_row < state.rows ? edges_before(state, group, own_edges) : 0;
  const SearchOutcome outcome = find_outcome(state);
  const bool failed = !outcome.fits(job.fields.capacity);
  if (thread == threads - 1 && job.row_starts != nullptr) record(job, outcome, failed);
  if (failed && job.deferred == nullptr) return;
  const int64_t edges = failed ? 0 : outcome.edges;
  if (failed) own_edges = 0;

  if (job.row_starts != nullptr && warp == 0 && first_row % group_rows == 0) {
    const int64_t start = failed ? 0 : own_start;
    if (own_row < state.rows) {
      job.row_starts[own_row] = start;
      job.plan.rows[own_row] = row_segment(own_row, failed ? Segment::failed : start, own_edges);
      bound_shares(job.plan, state.rows, edges, own_row, start, own_edges);
    }
    cut_long_rows(job.plan, state.counters->taken, own_row, start, own_edges);
  }

#pragma unroll 1
  for (int64_t row = first_row + warp; row < first_row + job.block_rows; row += warps) {
    const auto owner = static_cast<int>(row % group_rows);
    const uint32_t start = __shfl_sync(whole_warp, own_start, owner);
    if (__shfl_sync(whole_warp, own_edges, owner) > 0) write_row<T>(job, row, start, work[warp]);
  }

  if (job.deferred == nullptr) return;
  for (int64_t edge = edges + thread; edge < job.fields.capacity;
       edge += int64_t{gridDim.x} * threads) {
    job.edge_columns[edge] = 0;
    job.fields.put_spare<T>(edge, failed);
  }
}

}  // namespace

void count_edges(Device& device, const SearchState& state) {
  if (state.rows == 0) return;
  const int block_rows = choose_block_rows(device, state.rows);
  launch(device, count_kernel, {ceil_div(state.rows, block_rows), threads}, state, block_rows);
}

void write_edges(Device& device, const SearchState& state, const Graph* graph,
                 const EdgeFields& fields, DeferredFault* deferred, SearchSummary* summary) {
  Writing job{state, fields,  nullptr,  nullptr,
              {},    summary, deferred, choose_block_rows(device, state.rows)};
  if (graph != nullptr) {
    job.row_starts = graph->row_starts;
    job.edge_columns = graph->edge_columns;
    job.plan = plan_of(*graph).arrays;
  }
  // Few rows may still come with many spare edges.
  constexpr int spares_per_thread = 16;
  const int64_t spare_blocks = std::min<int64_t>(
      fields.capacity / (threads * spares_per_thread) + 1, device.multiprocessors());
  const Grid grid{std::max(ceil_div(state.rows, job.block_rows), spare_blocks), threads};
  with_real_type(fields.dtype,
                 [&](auto zero) { launch(device, write_kernel<decltype(zero)>, grid, job); });
}

}  // namespace radialis::cuda
