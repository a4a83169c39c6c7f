#include <algorithm>

#include "aggregate/segments.cuh"
#include "core/transfer.hpp"
#include "math/long_sum.hpp"
#include "operators.hpp"

namespace radialis::cuda {
namespace {

constexpr int threads = 256;

// A block adds one long row's pieces for 32 features at a time, in a fixed order.
template <class T>
__global__ __launch_bounds__(threads) void add_pieces(const LongRow* long_rows, int64_t count,
                                                      const Counter* live_count, int64_t slices,
                                                      View<T, 2> partial_sums, rdl_update update,
                                                      View<T, 2> out) {
  constexpr int warps = threads / warp_lanes;
  constexpr int block_terms = 8;
  __shared__ T warp_sums[warps][warp_lanes];
  await_earlier_work();
  if (live_count != nullptr) count = static_cast<int64_t>(*live_count);

  for (int64_t task = blockIdx.x; task < count * slices; task += gridDim.x) {
    const LongRow row = long_rows[task / slices];
    const int64_t feature = task % slices * warp_lanes + threadIdx.x;
    const bool present = feature < out.shape[1];
    math::LongSum<T> sum;
    for (int piece = threadIdx.y; present && piece < row.pieces; sum.carry()) {
#pragma unroll
      for (int term = 0; term < block_terms; ++term, piece += warps) {
        sum.block += piece < row.pieces ? partial_sums(row.first_piece + piece, feature) : T{};
      }
    }
    warp_sums[threadIdx.y][threadIdx.x] = sum.value();
    __syncthreads();
    if (present && threadIdx.y == 0) {
      T total = 0;
      for (const auto& sums : warp_sums) total += sums[threadIdx.x];
      out(row.row, feature) = updated(update, out(row.row, feature), total);
    }
    __syncthreads();
  }
}

template <class T>
bool rows_are_aligned(const View<T, 2>& array) {
  return misalignment(array.data, packet_width<T>) == 0 && array.strides[0] % packet_width<T> == 0;
}

template <class Team, class T = typename Team::T>
void launch_teams(Device& device, const Aggregation<T>& job, SegmentList<T> pieces,
                  SegmentList<T> rows) {
  const int64_t slices = ceil_div(job.x.shape[1], Team::features);
  const bool in_shares = rows.shares != nullptr;
  int block_threads = in_shares ? most_segment_threads : threads;
  // A small job is soonest done as one block on each multiprocessor.
  if (const int64_t blocks = device.multiprocessors() / slices - (pieces.count > 0 ? 1 : 0);
      blocks > 0) {
    const int64_t needed =
        round_up(ceil_div(rows.count + pieces.count, blocks) * Team::size, warp_lanes);
    if (needed <= most_segment_threads) block_threads = static_cast<int>(needed);
  }
  const int teams = block_threads / Team::size;
  const int64_t filling = slices * rows.count / (int64_t{teams} * 8 * device.multiprocessors());
  pieces.per_block = teams;
  rows.per_block = teams * static_cast<int>(std::clamp<int64_t>(
                               filling, 1, Team::regime == Regime::small ? 1 : 4));
  int64_t piece_blocks = ceil_div(pieces.count, pieces.per_block);
  // A live graph seldom has any pieces, so few blocks stand by for them.
  if (job.live && Team::regime != Regime::small) {
    piece_blocks = std::min<int64_t>(
        piece_blocks, device.multiprocessors() * most_segment_threads / block_threads);
  }
  const int64_t slice_blocks =
      piece_blocks + (in_shares ? device.multiprocessors() : ceil_div(rows.count, rows.per_block));
  launch(device, sum_segments<Team>, {slices * slice_blocks, dim3(block_threads)}, job, pieces,
         rows, static_cast<unsigned>(piece_blocks), Divisor(slice_blocks));
}

// Calls `run` with the team that spans rows of `packets` whole, aligned packets.
template <class T, class Run>
void with_packet_team(int64_t packets, Run run) {
  constexpr int width = packet_width<T>;
  if (packets <= 1) return run(Team<T, width, 1, 1, 8>{});
  if (packets <= 2) return run(Team<T, width, 2, 1, 4>{});
  if (packets <= 4) return run(Team<T, width, 4, 1, 2>{});
  if (packets <= 8) return run(Team<T, width, 8, 1, 1>{});
  if (packets <= 16) return run(Team<T, width, 8, 2, 2>{});
  if (packets <= 24) return run(Team<T, width, 8, 3, 2>{});
  if (packets <= 32) return run(Team<T, width, 16, 2, 2>{});
  if (round_up(packets, 48) < round_up(packets, 64)) return run(Team<T, width, 16, 3, 2>{});
  run(Team<T, width, 32, 2, 1>{});
}

// The same for rows that are read element by element.
template <class T, class Run>
void with_element_team(int64_t features, Run run) {
  if (features <= 1) return run(Team<T, 1, 1, 1, 8>{});
  if (features <= 4) return run(Team<T, 1, 4, 1, 2>{});
  if (features <= 8) return run(Team<T, 1, 8, 1, 1>{});
  if (features <= 16) return run(Team<T, 1, 8, 2, 1>{});
  if (features <= 24) return run(Team<T, 1, 8, 3, 1>{});
  if (features <= 48) return run(Team<T, 1, 16, 3, 1>{});
  if (features <= 64) return run(Team<T, 1, 32, 2, 1>{});
  if (features <= 96) return run(Team<T, 1, 32, 3, 1>{});
  if (ceil_div(features, 128) == ceil_div(features, 160)) return run(Team<T, 1, 32, 4, 1>{});
  run(Team<T, 1, 32, 5, 1>{});
}

template <class T>
void aggregate_as(Device& device, const AggregateCall& call) {
  constexpr int width = packet_width<T>;
  constexpr int line = 8 * width;  // The elements in a cache line.
  const Graph& graph = call.graph;
  const SegmentPlan& plan = plan_of(graph);
  const auto piece_count = static_cast<int64_t>(plan.counts.pieces);
  const auto long_row_count = static_cast<int64_t>(plan.counts.long_rows);
  const PieceCounts* const live = graph.live ? &plan.arrays.tally->counts : nullptr;
  const View<T, 2> out(call.out);
  const int64_t features = out.shape[1];
  View<T, 2> partial_sums = out;
  partial_sums.strides[0] = round_up(features, width);
  partial_sums.data = device.scratch().take<T>(piece_count * partial_sums.strides[0]);

  // The kernels step from row to row by a 32-bit number of bytes.
  const bool far_apart =
      std::abs(call.x.strides[0]) > std::numeric_limits<int32_t>::max() / int64_t{sizeof(T)};
  const Aggregation<T> job{graph.edge_columns, static_cast<const T*>(call.weights),
                           View<const T, 2>(far_apart ? pack(device, call.x) : call.x), graph.live};
  const bool in_packets = rows_are_aligned(job.x) && features % width == 0;

  // Where rows share columns, one large block on each multiprocessor keeps those in its cache.
  const bool in_shares = plan.local && graph.rows >= int64_t{128} * device.multiprocessors();
  const SegmentList<T> pieces{plan.arrays.pieces,
                              piece_count,
                              live != nullptr ? &live->pieces : nullptr,
                              0,
                              nullptr,
                              RDL_SET,
                              partial_sums,
                              true};
  const SegmentList<T> rows{plan.arrays.rows,
                            graph.rows,
                            nullptr,
                            0,
                            in_shares ? plan.arrays.shares : nullptr,
                            call.update,
                            out,
                            rows_are_aligned(out)};
  const auto run = [&](auto team) { launch_teams<decltype(team)>(device, job, pieces, rows); };

  const int64_t line_sums = (graph.rows + piece_count) * ceil_div(features, line);
  // One warp each fills the device. A long row would hold up even a few times that many.
  const int64_t few_sums = int64_t{device.multiprocessors()} * (most_segment_threads / warp_lanes) *
                           (piece_count > 0 && !graph.live ? 2 : 1);
  if (!in_packets) {
    with_element_team<T>(features, run);
  } else if (features > line / 2 && line_sums <= few_sums) {
    // Too little work to fill the device, so what counts is how soon one row is done.
    graph.live ? run(Team<T, width, 8, 1, 4, Regime::small, true>{})
               : run(Team<T, width, 8, 1, 4, Regime::small>{});
  } else if (!plan.local && !graph.live && job.x.strides[0] % line == 0 && features >= line) {
    // One cache line of each row at a time, so that more rows stay in the cache.
    run(Team<T, width, 8, 1, 1, Regime::scattered>{});
  } else {
    with_packet_team<T>(features / width, run);
  }

  if (long_row_count == 0) return;
  const int64_t slices = ceil_div(features, warp_lanes);
  const int64_t most_blocks = int64_t{graph.live ? 4 : 64} * device.multiprocessors();
  launch(device, add_pieces<T>,
         {std::min(long_row_count * slices, most_blocks), dim3(warp_lanes, threads / warp_lanes)},
         plan.arrays.long_rows, long_row_count, live != nullptr ? &live->long_rows : nullptr,
         slices, partial_sums, call.update, out);
}

}  // namespace

void aggregate(Device& device, const AggregateCall& call) {
  with_real_type(call.out.dtype, [&](auto zero) { aggregate_as<decltype(zero)>(device, call); });
}

}  // namespace radialis::cuda
