// The weighted sum over a segment's edges, for one slice of the features.
#pragma once

#include <algorithm>

#include "aggregate/plan.hpp"
#include "runtime/divisor.cuh"
#include "runtime/packet.cuh"

namespace radialis::cuda {

enum class Regime : uint8_t {
  streaming,  // Edges are fetched well ahead, and evicted first.
  scattered,  // That would only crowd x out of the cache.
  small       // Each team has one segment.
};

// The lanes that share a segment. `Lanes` of them lie along the features, each with `Packets`
// packets, and `Ways` such groups take turns at the edges.
template <class Element, int Width, int Lanes, int Packets, int Ways,
          Regime Job = Regime::streaming, bool MayBeLive = Job == Regime::streaming>
struct Team {
  using T = Element;
  using Part = Packet<T, Width>;
  static constexpr int width = Width, lanes = Lanes, packets = Packets, ways = Ways;
  static constexpr int size = Lanes * Ways;
  static constexpr int per_warp = warp_lanes / size;
  static constexpr int features = Width * Lanes * Packets;
  // The edges whose loads a lane has in flight: as many as fit in 128 bytes of registers.
  static constexpr int edge_bytes = Packets * sizeof(Part);
  static constexpr int depth = std::min(Lanes, edge_bytes <= 16 && Packets <= 3 ? 8
                                               : edge_bytes <= 32               ? 4
                                                                                : 2);
  static constexpr Regime regime = Job;
  // Whether it can serve a live graph, which costs the shortest and the tightest kernels time.
  static constexpr bool may_be_live = MayBeLive;
};

inline constexpr int most_segment_threads = 1024;

template <class T>
struct Aggregation {
  const int32_t* edge_columns;
  const T* weights;
  View<const T, 2> x;
  bool live;  // Earlier work may still be writing the graph.
};

// A run of segments, and where their sums go.
template <class T>
struct SegmentList {
  const Segment* segments;
  int64_t count;
  const Counter* live_count;  // If not null, the true count, which `count` only bounds.
  int per_block;
  const int32_t* shares;  // If not null, each block's bounds.
  rdl_update update;
  View<T, 2> sums;
  bool aligned;  // Whether `sums` takes whole packets.

  struct Run {
    int64_t first;
    int count;
  };

  // The segments of one block, of `blocks` if the list is live.
  template <bool MayBeLive>
  __device__ Run run(unsigned block, unsigned blocks) const {
    const bool live = MayBeLive && live_count != nullptr;
    if (shares != nullptr) return {shares[block], shares[block + 1] - shares[block]};
    const int64_t total = live ? static_cast<int64_t>(*live_count) : count;
    const int each =
        live ? max(per_block, static_cast<int>(ceil_div(static_cast<unsigned>(total), blocks)))
             : per_block;
    const int64_t first = int64_t{block} * each;
    return {first, clamped(total - first, each)};
  }
};

// Each lane of a team fetches one edge, and hands it round by shuffles.
template <class Team>
class EdgeReader {
  using T = typename Team::T;

 public:
  __device__ EdgeReader(const Aggregation<T>& job, const Segment& segment)
      : columns_(kept(job.edge_columns + segment.first_edge + threadIdx.x % Team::size)),
        weights_(kept(job.weights + segment.first_edge + threadIdx.x % Team::size)),
        edges_(segment.edges - static_cast<int>(threadIdx.x % Team::size)),
        weighted_edges_(job.weights != nullptr ? edges_ : 0) {}

  __device__ int32_t column(int first) const {
    return first < edges_ ? load(columns_ + first) : -1;
  }
  __device__ T weight(int first) const {
    return first < weighted_edges_ ? load(weights_ + first) : T{1};
  }

 private:
  template <class U>
  static __device__ U load(const U* from) {
    if constexpr (Team::regime != Regime::streaming) {
      return *from;
    } else if constexpr (sizeof(U) == 4) {
      uint32_t bits = 0;
      asm volatile("ld.global.L1::evict_first.L2::256B.b32 %0, [%1];" : "=r"(bits) : "l"(from));
      return math::bit_cast<U>(bits);
    } else {
      uint64_t bits = 0;
      asm volatile("ld.global.L1::evict_first.L2::256B.b64 %0, [%1];" : "=l"(bits) : "l"(from));
      return math::bit_cast<U>(bits);
    }
  }

  const int32_t* columns_;
  const T* weights_;
  int edges_;
  int weighted_edges_;
};

// A lane's place in one slice of the features.
template <class Team>
struct SlicePlace {
  using T = typename Team::T;
  const char* x;
  T* sums;
  int remaining;  // Features, from the lane's first on.

  __device__ SlicePlace(const Aggregation<T>& job, const SegmentList<T>& list, int64_t slice) {
    const int64_t feature = slice * Team::features + threadIdx.x % Team::lanes * Team::width;
    x = kept(reinterpret_cast<const char*>(job.x.data + feature));
    sums = kept(list.sums.data + feature);
    remaining = clamped(job.x.shape[1] - feature, Team::features);
  }
};

template <class Team, class T = typename Team::T>
__device__ __forceinline__ void sum_segment(const Aggregation<T>& job, const SegmentList<T>& list,
                                            const Segment& segment, int32_t column,
                                            const SlicePlace<Team>& place) {
  using Part = typename Team::Part;
  constexpr int packet_step = Team::lanes * Team::width;
  const EdgeReader<Team> reader{job, segment};
  const int way = threadIdx.x % Team::size / Team::lanes;
  const auto row_bytes = static_cast<int32_t>(job.x.strides[0] * sizeof(T));
  const int longest = __reduce_max_sync(whole_warp, segment.edges);

  Part sums[Team::packets];
  for (Part& part : sums) {
    for (T& sum : part.at)
      sum = Team::may_be_live && segment.first_edge == Segment::failed ? T{NAN} : T{};
  }
  T weight = reader.weight(0);
#pragma unroll 1
  for (int first = 0; first < longest; first += Team::size) {
    const int32_t next_column = reader.column(first + Team::size);
    const T next_weight = reader.weight(first + Team::size);
#pragma unroll
    for (int turn = 0; turn < Team::lanes; turn += Team::depth) {
      if (turn > 0 && first + turn * Team::ways >= longest) break;
      Part rows[Team::depth][Team::packets];
#pragma unroll
      for (int e = 0; e < Team::depth; ++e) {
        const int32_t row =
            __shfl_sync(whole_warp, column, (turn + e) * Team::ways + way, Team::size);
        const auto* const from = reinterpret_cast<const Part*>(place.x + int64_t{row} * row_bytes);
#pragma unroll
        for (int p = 0; p < Team::packets; ++p) {
          rows[e][p] =
              row >= 0 && p * packet_step < place.remaining ? from[p * Team::lanes] : Part{};
        }
      }
      // Summing a few edges apart first keeps the chain of roundings short.
      Part block[Team::packets];
#pragma unroll
      for (int e = 0; e < Team::depth; ++e) {
        const T factor = __shfl_sync(whole_warp, weight, (turn + e) * Team::ways + way, Team::size);
#pragma unroll
        for (int i = 0; i < Team::packets * Team::width; ++i) {
          T& sum = block[i / Team::width].at[i % Team::width];
          const T term = rows[e][i / Team::width].at[i % Team::width];
          sum = e == 0 ? factor * term : fma(factor, term, sum);
          if (e == Team::depth - 1) sums[i / Team::width].at[i % Team::width] += sum;
        }
      }
    }
    column = next_column;
    weight = next_weight;
  }

#pragma unroll
  for (int p = 0; p < Team::packets; ++p) {
#pragma unroll
    for (int apart = Team::lanes; apart < Team::size; apart *= 2) {
      for (T& sum : sums[p].at) sum += __shfl_xor_sync(whole_warp, sum, apart);
    }
    if (way != p % Team::ways || segment.edges < 0) continue;
    store(sums[p], list.update,
          place.sums + segment.target * list.sums.strides[0] + p * packet_step, 0,
          place.remaining - p * packet_step, list.aligned);
  }
}

// A block takes consecutive segments, whose rows of x then meet in its cache; its warps draw them
// one handful at a time. Pieces come first because they take longest, and each slice of the
// features is finished before the next so that less of x competes for the cache.
template <class Team, class T = typename Team::T>
__global__ __launch_bounds__(most_segment_threads,
                             1) void sum_segments(const __grid_constant__ Aggregation<T> job,
                                                  const __grid_constant__ SegmentList<T> pieces,
                                                  const __grid_constant__ SegmentList<T> rows,
                                                  unsigned piece_blocks, Divisor slice_blocks) {
  __shared__ int drawn;
  if (Team::may_be_live && job.live) await_earlier_work();
  const auto [slice, block] = slice_blocks.divide(blockIdx.x);
  const SegmentList<T>& list = block < piece_blocks ? pieces : rows;
  const unsigned run = block < piece_blocks ? block : block - piece_blocks;
  const auto own = list.template run<Team::may_be_live>(run, piece_blocks);
  const int count = own.count;
  const SlicePlace<Team> place(job, list, slice);
  const int teams = blockDim.x / Team::size;
  const int team_in_warp = threadIdx.x % warp_lanes / Team::size;
  const auto segment_at = [&](int index) {
    return index < count ? list.segments[own.first + index] : Segment{0, -1, 0};
  };

  // Unless the graph is live, its first indices can be on their way before the wait.
  Segment segment = segment_at(threadIdx.x / Team::size);
  int32_t column = EdgeReader<Team>{job, segment}.column(0);
  if constexpr (Team::regime == Regime::small) {
    await_earlier_work();
    sum_segment<Team>(job, list, segment, column, place);
  } else {
    if (threadIdx.x == 0) drawn = teams;
    __syncthreads();
    await_earlier_work();

    while (true) {
      int next = count;
      if (count > teams) {
        if (threadIdx.x % warp_lanes == 0) next = atomicAdd(&drawn, Team::per_warp);
        next = __shfl_sync(whole_warp, next, 0);
      }
      const Segment following = segment_at(next + team_in_warp);
      sum_segment<Team>(job, list, segment, column, place);
      if (next >= count) return;
      segment = following;
      column = EdgeReader<Team>{job, segment}.column(0);
    }
  }
}

}  // namespace radialis::cuda
