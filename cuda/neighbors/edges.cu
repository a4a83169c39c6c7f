// Two passes over the groups of rows: one counts their edges, and one writes them.
#include "aggregate/planning.cuh"
#include "neighbors/group_search.cuh"

namespace radialis::cuda {
namespace {

constexpr int resident_blocks = 8;

// Adds to the pairs found by long searches. False, with a fault, once they are too many.
__device__ bool report_progress(const SearchState& state, uint32_t pairs) {
  bool hopeless = false;
  if (threadIdx.x % warp_lanes == 0) {
    SearchCounters& counters = *state.counters;
    hopeless = atomicAdd(&counters.long_search_pairs, pairs) + pairs > state.most_edges;
    if (hopeless) atomicMax(&counters.fault, SearchFault::at(SearchFault::too_many_pairs, 0).code);
  }
  return !__any_sync(whole_warp, hopeless);
}

// The edges of the row that this lane stands for.
__device__ uint32_t count_group(const SearchState& state, const GroupSearch& search) {
  constexpr unsigned windows_per_report = 128;
  const int lane = threadIdx.x % warp_lanes;
  uint32_t edges = 0;
  uint32_t reported = 0;
  uint64_t windows = 0;
  const auto report = [&] {
    const uint32_t fresh = __reduce_add_sync(whole_warp, edges - reported);
    reported = edges;
    return report_progress(state, fresh);
  };
  search.run([&](unsigned members, uint32_t /*position*/, int /*run*/, bool /*last*/) {
  // Four members at a time, a byte each.
#pragma unroll
    for (int first = 0; first < most_group_rows; first += 4) {
      const unsigned sums =
          __reduce_add_sync(whole_warp, (members >> first & 0xf) * 0x00204081 & 0x01010101);
      if (lane / 4 == first / 4) edges += sums >> lane % 4 * 8 & 0xff;
    }
    return ++windows % windows_per_report != 0 || report();
  });
  if (windows >= windows_per_report) report();
  return edges;
}

__global__ __launch_bounds__(search_threads, resident_blocks) void count_kernel(
    const __grid_constant__ SearchState state) {
  __shared__ GroupWorkspace work[search_warps];
  await_earlier_work();
  for_each_group(state, [&](int64_t index) {
    const Counter fault = __ldcg(&state.counters->fault);
    const GroupSearch search(state, index, work[warp_index()]);
    // Another block may be raising a fault just now, so the lanes must agree on what they saw.
    if (__any_sync(whole_warp, fault != 0)) return;
    const uint32_t edges = count_group(state, search);
    if (edges == 0) return;
    state.row_edges[search.row()] = edges;
    atomicAdd(state.tile_edges + (search.row() >> state.tile_bits), edges);
    if (const int64_t pieces = pieces_of(edges); pieces > 0) {
      atomicAdd(&state.counters->needed.pieces, pieces);
      atomicAdd(&state.counters->needed.long_rows, 1);
    }
  });
}

// Each row's pairs wait here until one row has a warp's worth, so that stores coalesce.
struct EdgeQueue {
  // An entry is a position above a run. The queue is emptied before a position outgrows its bits.
  static constexpr int run_bits = 5;
  static constexpr uint32_t positions = 1U << (32 - run_bits);
  // Lanes with no pair write to a place of their own past the queues, which spares a branch.
  uint32_t entries[most_group_rows][2 * warp_lanes];
  uint32_t discarded[warp_lanes];
};

template <class T>
__device__ void write_group(const SearchState& state, const GroupSearch& search, EdgeQueue& queue,
                            const EdgeFields& fields, int32_t* edge_columns) {
  const int lane = threadIdx.x % warp_lanes;
  // These two belong to the member that this lane stands for.
  uint32_t next_edge = search.row() >= 0 ? state.first_edges[search.row()] : 0;
  int waiting = 0;
  uint32_t high_position = 0;

  const auto write_waiting = [&] {
    __syncwarp();
    // The members' pairs are laid end to end.
    const auto end = static_cast<int>(sum_through_lane(waiting));
    const int total = __shfl_sync(whole_warp, end, warp_lanes - 1);
#pragma unroll 1
    for (int first = 0; first < total; first += warp_lanes) {
      const int index = min(first + lane, total - 1);
      int member = 0;
      static_assert(most_group_rows <= 16);
#pragma unroll
      for (int step = 8; step > 0; step /= 2) {
        if (__shfl_sync(whole_warp, end, member + step - 1) <= index) member += step;
      }
      const int place = index - __shfl_sync(whole_warp, end - waiting, member);
      const uint32_t at = __shfl_sync(whole_warp, next_edge, member) + place;
      const uint32_t entry = queue.entries[member][place];
      const Edge edge = search.edge({high_position + (entry >> EdgeQueue::run_bits),
                                     static_cast<int>(entry % warp_lanes), member});
      if (first + lane >= total) continue;
      if (edge_columns != nullptr) edge_columns[at] = edge.column;
      fields.put_pair<T>(at, edge.vector, edge.shift, edge.distance);
    }
    next_edge += waiting;
    waiting = 0;
    __syncwarp();
  };

  search.run([&](unsigned members, uint32_t position, int run, bool last) {
    const uint32_t window = __shfl_sync(whole_warp, position, 0);
    high_position = window - window % EdgeQueue::positions;
    const uint32_t entry = position << EdgeQueue::run_bits | run;
    const unsigned lanes_before = (1U << lane) - 1;
#pragma unroll
    for (int member = 0; member < most_group_rows; ++member) {
      if (member % 2 == 0 && member >= search.members()) break;
      const bool has_edge = (members & 1U << member) != 0;
      const unsigned found = __ballot_sync(whole_warp, has_edge);
      const int place = __shfl_sync(whole_warp, waiting, member) + __popc(found & lanes_before);
      *(has_edge ? &queue.entries[member][place] : &queue.discarded[lane]) = entry;
      if (lane == member) waiting += __popc(found);
    }
    const bool last_in_range = (window + warp_lanes) % EdgeQueue::positions == 0;
    if (last || last_in_range || __any_sync(whole_warp, waiting >= warp_lanes)) write_waiting();
    return true;
  });
}

template <class T>
__global__ __launch_bounds__(search_threads, resident_blocks - 1) void write_kernel(
    const __grid_constant__ SearchState state, const __grid_constant__ EdgeFields fields,
    int32_t* edge_columns) {
  __shared__ GroupWorkspace work[search_warps];
  __shared__ EdgeQueue queues[search_warps];
  const int warp = warp_index();
  await_earlier_work();
  if (state.counters->failed != 0) return;
  for_each_group(state, [&](int64_t index) {
    write_group<T>(state, GroupSearch(state, index, work[warp]), queues[warp], fields,
                   edge_columns);
  });
}

}  // namespace

void count_edges(Device& device, const SearchState& state) {
  if (state.rows > 0) launch(device, count_kernel, search_grid(state), state);
}

void write_edges(Device& device, const SearchState& state, const EdgeFields& fields,
                 int32_t* edge_columns) {
  if (state.rows == 0) return;
  with_real_type(fields.dtype, [&](auto zero) {
    launch(device, write_kernel<decltype(zero)>, search_grid(state), state, fields, edge_columns);
  });
}

}  // namespace radialis::cuda
