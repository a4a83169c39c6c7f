// Writing a graph's plan, one row a lane.
#pragma once

#include "aggregate/plan.hpp"
#include "runtime/launch.cuh"

namespace radialis::cuda {

__device__ inline int64_t pieces_of(int64_t edges) {
  return edges > most_segment_edges ? ceil_div(edges, most_segment_edges) : 0;
}

__device__ inline Segment row_segment(int64_t row, int64_t first_edge, int64_t edges) {
  return {first_edge, static_cast<int32_t>(edges > most_segment_edges ? -1 : edges),
          static_cast<int32_t>(row)};
}

// The whole warp calls it. `taken` starts at 0. Pieces land wherever the atomics put them; the
// order in which they are added does not change.
__device__ inline void cut_long_rows(const PlanArrays& plan, PieceCounts& taken, int64_t row,
                                     int64_t first_edge, int64_t edges) {
  const int64_t pieces = pieces_of(edges);
  int64_t first_piece = 0;
  bool fits = false;
  if (pieces > 0) {
    first_piece = static_cast<int64_t>(atomicAdd(&taken.pieces, pieces));
    fits = first_piece + pieces <= plan.piece_capacity;  // Only an invalid row_ptr overflows.
  }
  if (fits) {
    plan.long_rows[atomicAdd(&taken.long_rows, 1)] = {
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
      plan.pieces[target + piece] = {
          start + done, static_cast<int32_t>(min(length - done, int64_t{most_segment_edges})),
          static_cast<int32_t>(target + piece)};
    }
  }
}

// Marks the shares that begin after `row`, in a graph of `all_rows` and `all_edges`.
__device__ inline void bound_shares(const PlanArrays& plan, int64_t all_rows, int64_t all_edges,
                                    int64_t row, int64_t first_edge, int64_t edges) {
  constexpr int row_cost = 8;  // Of starting and writing a row, in edges.
  const int64_t total = all_edges + all_rows * row_cost;
  const auto share_at = [&](int64_t work) { return work * plan.share_count / total; };
  const int64_t before = first_edge + row * row_cost;
  const int64_t earlier_share = share_at(before);
  for (int64_t share = share_at(before + edges + row_cost); share > earlier_share; --share) {
    plan.shares[share] = static_cast<int32_t>(row + 1);
  }
  if (row == 0) plan.shares[0] = 0;
}

}  // namespace radialis::cuda
