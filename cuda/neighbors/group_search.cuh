// A warp's search for the edges of a group of rows in one bin, which share the cost of finding and
// loading their candidates. The order is fixed: nearby bins in turn, and in each its points in
// their own order. The bins' points are laid end to end, so that no lane idles on a small bin.
#pragma once

#include <algorithm>
#include <limits>

#include "neighbors/table.cuh"

namespace radialis::cuda {

inline constexpr int search_warps = 4;
inline constexpr int search_threads = search_warps * warp_lanes;

// One warp's shared memory.
struct GroupWorkspace {
  // A nearby bin that holds points.
  struct alignas(16) Run {
    math::Triple<float> corner;
    uint32_t bias;  // From a place among these bins' points to one among all.
  };
  Run runs[warp_lanes];
  math::Shift images[warp_lanes];
  // The rows' own points p, as (-2 p, |p|^2 - surely_outside). A query's index is -1.
  float4 members[most_group_rows];
  int32_t indices[most_group_rows];
  math::Vector positions[most_group_rows];
  math::Shift wraps[most_group_rows];
};

struct Pair {
  uint32_t position;  // Of the candidate, among the points of the runs.
  int run;
  int member;
};

struct Edge {
  int32_t column;
  math::Shift shift;
  math::Vector vector;
  double distance;
};

__device__ inline Edge exact_edge(const SearchState& state, const math::Bins& bins,
                                  const GroupWorkspace& work, Pair pair) {
  const ExactPoint point = load_whole(state.exact + (work.runs[pair.run].bias + pair.position));
  math::Shift shift = work.images[pair.run] + work.wraps[pair.member];
  if (point.wrapped != 0) shift = shift - state.sites[point.index].wrap;
  const math::Vector vector =
      math::edge_vector(work.positions[pair.member], point.position, shift, bins.cell());
  return {point.index, shift, vector, math::length(vector)};
}

// Rare, and large.
__device__ __noinline__ inline bool is_within_cutoff(const SearchState& state,
                                                     const math::Bins& bins,
                                                     const GroupWorkspace& work, Pair pair) {
  return exact_edge(state, bins, work, pair).distance < state.cutoff;
}

class GroupSearch {
 public:
  // The whole warp makes it. Each query is a group of its own.
  __device__ GroupSearch(const SearchState& state, int64_t index, GroupWorkspace& work)
      : state_(state), work_(work) {
    const Group group =
        state.has_queries ? Group{static_cast<uint32_t>(index), 0, 1} : state.groups[index];
    const Site& first = state.row_site(group.first_row);
    const int lane = threadIdx.x % warp_lanes;
    key_ = first.key;
    system_ = first.system;
    first_place_ = group.place;
    if (lane < group.size) {
      row_ = lane == 0 ? static_cast<int32_t>(group.first_row)
                       : state.candidates[group.place + lane].index;
      const Site& site = state.row_site(row_);
      const math::Triple<float> p = site.local;
      work.members[lane] = {-2 * p[0], -2 * p[1], -2 * p[2], dot(p, p) - math::surely_outside};
      work.indices[lane] = state.has_queries ? -1 : row_;
      work.positions[lane] = site.position;
      work.wraps[lane] = site.wrap;
      if (site.has_row == 0) row_ = -1;
    } else if (lane < most_group_rows) {
      work.members[lane] = {0, 0, 0, 1};
    }
    // Ghosts come last in a bin.
    members_ = __popc(__ballot_sync(whole_warp, row_ >= 0));
  }

  // The row of the member that this lane stands for, or -1.
  __device__ int32_t row() const { return row_; }
  __device__ int members() const { return members_; }
  __device__ Edge edge(Pair pair) const { return exact_edge(state_, bins(), work_, pair); }

  // From the whole warp, for 32 candidates at a time, until it returns false:
  // `found(members, position, run, last)`, with a bit for each member that has an edge to this
  // lane's candidate. After the `last` call of a series, positions and runs lose their meaning.
  template <class Found>
  __device__ void run(Found found) const {
    if (members_ == 0) return;
    const int lane = threadIdx.x % warp_lanes;
    const int nearby = bins().nearby_count();
    const int at_once = state_.systems[system_].bins_at_once;
    for (int first_bin = 0; first_bin < nearby; first_bin += at_once) {
      uint32_t total = 0;
      const uint32_t start =
          lay_out_runs(lane < min(at_once, nearby - first_bin) ? first_bin + lane : -1, total);
      int runs_before = -1;
      int next_run = 0;
      Candidate next{};
      const auto fetch = [&](uint32_t window) {
        const uint32_t starts =
            __reduce_or_sync(whole_warp, start - window < warp_lanes ? 1U << (start - window) : 0);
        next_run = runs_before + __popc(starts << (warp_lanes - 1 - lane));
        runs_before += __popc(starts);
        next = load_whole(state_.candidates +
                          (work_.runs[next_run].bias + min(window + lane, total - 1)));
      };
      if (total > 0) fetch(0);
#pragma unroll 1
      for (uint32_t window = 0; window < total; window += warp_lanes) {
        const int run = next_run;
        const Candidate candidate = next;
        if (window + warp_lanes < total) fetch(window + warp_lanes);
        const uint32_t position = window + lane;
        const unsigned members = members_with_edge(candidate, position, run, position < total);
        if (!found(members, position, run, window + warp_lanes >= total)) return;
      }
      __syncwarp();
    }
  }

 private:
  __device__ const math::Bins& bins() const { return state_.systems[system_].bins; }

  // Each lane looks up one bin, or none for -1. Returns where that bin's points start among all
  // `total`, or a place past any if it has none.
  __device__ uint32_t lay_out_runs(int index, uint32_t& total) const {
    const int lane = threadIdx.x % warp_lanes;
    math::NearbyBin bin{};
    Slot slot{};
    if (index >= 0) {
      bin = bins().nearby(to_bin(key_), index);
      slot = look_up(state_, to_key(bin.bin), system_);
    }
    const uint32_t end = sum_through_lane(slot.count);
    total = __shfl_sync(whole_warp, end, warp_lanes - 1);
    const uint32_t start = end - slot.count;
    const int run = __popc(__ballot_sync(whole_warp, slot.count > 0) & ((1U << lane) - 1));
    if (slot.count > 0) {
      work_.runs[run] = {bin.corner, slot.start - start};
      work_.images[run] = bin.image;
      // With few warps to switch to, each window would otherwise wait for its own loads.
      for (const uint32_t place : {slot.start, slot.start + slot.count - 1}) {
        asm volatile("prefetch.global.L1 [%0];" ::"l"(state_.candidates + place));
      }
    }
    __syncwarp();
    return slot.count > 0 ? start : ~0U - warp_lanes;
  }

  // The members whose lists would have this candidate, were it close enough.
  __device__ unsigned members_listing(int32_t index, uint32_t place, int run) const {
    unsigned members = (1U << members_) - 1;
    if (state_.has_queries) return members;
    for (int member = 0; state_.half && member < members_; ++member) {
      if (work_.indices[member] > index) members &= ~(1U << member);
    }
    // A point's wrap drops out of the shift to its own images.
    const uint32_t itself = place - first_place_;
    if (itself < members_ && !math::is_listed(index, index, work_.images[run], state_.half)) {
      members &= ~(1U << itself);
    }
    return members;
  }

  __device__ unsigned members_with_edge(const Candidate& candidate, uint32_t position, int run,
                                        bool present) const {
    constexpr int together = 4;
    static_assert(most_group_rows % together == 0);
    constexpr float doubt = math::surely_inside - math::surely_outside;
    const GroupWorkspace::Run nearby = load_whole(work_.runs + run);
    const math::Triple<float> p = candidate.local + nearby.corner;
    const float square = dot(p, p);
    // Negative unless the pair is surely outside.
    const auto excess = [&](int member) {
      const float4 own = work_.members[member];
      return fmaf(own.x, p[0], fmaf(own.y, p[1], fmaf(own.z, p[2], own.w + square)));
    };

    unsigned close = 0;
    int closest_call = 0;  // As integers, the negative numbers nearest 0 are the lowest of all.
#pragma unroll 1
    for (int last = round_up(members_, together) - 1; last > 0; last -= together) {
#pragma unroll
      for (int i = 0; i < together; ++i) {
        const int bits = __float_as_int(excess(last - i));
        close = __funnelshift_l(bits, close, 1);
        closest_call = min(closest_call, bits);
      }
    }
    unsigned members =
        present ? close & members_listing(candidate.index, nearby.bias + position, run) : 0;
    if (closest_call <= __float_as_int(doubt)) {
      for (unsigned left = members; left != 0; left &= left - 1) {
        const int member = __ffs(static_cast<int>(left)) - 1;
        if (excess(member) >= doubt &&
            !is_within_cutoff(state_, bins(), work_, {position, run, member})) {
          members &= ~(1U << member);
        }
      }
    }
    __syncwarp();
    return members;
  }

  const SearchState& state_;
  GroupWorkspace& work_;
  BinKey key_{};
  int32_t system_ = 0;
  uint32_t first_place_ = 0;
  int32_t row_ = -1;
  int members_ = 0;
};

// The shuffle tells the compiler that all lanes agree, which spares it checks for divergence.
__device__ inline int warp_index() {
  return __shfl_sync(whole_warp, static_cast<int>(threadIdx.x / warp_lanes), 0);
}

// Calls `body(index)` from each warp for its share of the groups.
template <class Body>
__device__ void for_each_group(const SearchState& state, Body body) {
  const int64_t groups = state.has_queries ? state.rows : state.counters->groups;
  for (int64_t index = int64_t{blockIdx.x} * search_warps + warp_index(); index < groups;
       index += int64_t{gridDim.x} * search_warps) {
    body(index);
    __syncwarp();
  }
}

// Only the device knows how many groups there are: at least the rows over a group's size.
inline Grid search_grid(const SearchState& state) {
  const int64_t groups = std::min(state.rows, 2 * ceil_div(state.rows, state.group_rows));
  return {ceil_div(groups, search_warps), search_threads};
}

}  // namespace radialis::cuda
