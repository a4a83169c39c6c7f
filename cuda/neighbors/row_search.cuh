// A warp's search for one row's edges, in a fixed order: nearby bins in turn, and in each its
// points in their own order. The bins' points are laid end to end, so that no lane idles on a small
// bin.
#pragma once

#include "neighbors/table.cuh"

namespace radialis::cuda {

// The sum of `value` over this lane and those before it.
__device__ inline uint32_t sum_through_lane(uint32_t value) {
#pragma unroll
  for (int apart = 1; apart < warp_lanes; apart *= 2) {
    const uint32_t earlier = __shfl_up_sync(whole_warp, value, apart);
    if (threadIdx.x % warp_lanes >= apart) value += earlier;
  }
  return value;
}

// One warp's shared memory, for up to 32 bins that hold points.
struct RowWorkspace {
  struct alignas(16) Run {
    math::Triple<float> offset;  // From the row's point to the bin's corner.
    uint32_t bias;               // From a place among these bins' points to one among all.
  };
  struct Hit {
    uint32_t place;
    int32_t run;
  };
  Run runs[warp_lanes];
  math::Shift images[warp_lanes];
  Hit hits[2 * warp_lanes];  // Waiting until there are enough to fill the warp.
};

struct Edge {
  int32_t column;
  math::Shift shift;
  math::Vector vector;
  double distance;
};

class RowSearch {
 public:
  using Hit = RowWorkspace::Hit;

  __device__ RowSearch(const SearchState& state, int64_t row, RowWorkspace& work)
      : state_(state),
        site_(state.row_site(row)),
        bins_(state.systems[site_.system].bins),
        own_(state.has_queries ? -1 : static_cast<int32_t>(row)),
        work_(work) {}

  // Calls `found(is_edge, hit)` from the whole warp for 32 candidates at a time, until it returns
  // false, and `bins_done()` before the hits so far lose their meaning.
  template <class Found, class BinsDone>
  __device__ void run(Found found, BinsDone bins_done) const {
    const int lane = threadIdx.x % warp_lanes;
    const int nearby = bins_.nearby_count();
    const int at_once = state_.systems[site_.system].bins_at_once;
    for (int first_bin = 0; first_bin < nearby; first_bin += at_once) {
      uint32_t total = 0;
      const uint32_t start =
          lay_out_runs(lane < min(at_once, nearby - first_bin) ? first_bin + lane : -1, total);
      int runs_before = -1;
      for (uint32_t first = 0; first < total; first += depth * warp_lanes) {
        Hit hits[depth];
        Candidate candidates[depth];
#pragma unroll
        for (int i = 0; i < depth; ++i) {
          const uint32_t window = first + i * warp_lanes;
          const uint32_t starts = __reduce_or_sync(
              whole_warp, start - window < warp_lanes ? 1U << (start - window) : 0);
          hits[i].run = runs_before + __popc(starts << (warp_lanes - 1 - lane));
          runs_before += __popc(starts);
          hits[i].place = work_.runs[hits[i].run].bias + min(window + lane, total - 1);
          candidates[i] = math::bit_cast<Candidate>(
              reinterpret_cast<const uint4*>(state_.candidates)[hits[i].place]);
        }
#pragma unroll
        for (int i = 0; i < depth; ++i) {
          const uint32_t window = first + i * warp_lanes;
          if (window >= total) break;
          if (!found(window + lane < total && is_edge(hits[i], candidates[i]), hits[i])) return;
        }
      }
      bins_done();
      __syncwarp();
    }
  }

  __device__ Edge edge(Hit hit) const {
    const ExactPoint point = state_.exact[hit.place];
    math::Shift shift = work_.images[hit.run] + site_.wrap;
    if (point.wrapped != 0) shift = shift - state_.sites[point.index].wrap;
    const math::Vector vector =
        math::edge_vector(site_.position, point.position, shift, bins_.cell());
    return {point.index, shift, vector, math::length(vector)};
  }

 private:
  static constexpr int depth = 4;  // Loads in flight.

  // Each lane looks up one bin, or none for -1. Returns where that bin's points start among all
  // `total`, or a place past any if it has none.
  __device__ uint32_t lay_out_runs(int index, uint32_t& total) const {
    const int lane = threadIdx.x % warp_lanes;
    math::NearbyBin bin{};
    Slot slot{};
    if (index >= 0) {
      bin = bins_.nearby(to_bin(site_.key), index);
      slot = look_up(state_, to_key(bin.bin), site_.system);
    }
    const uint32_t end = sum_through_lane(slot.count);
    total = __shfl_sync(whole_warp, end, warp_lanes - 1);
    const uint32_t start = end - slot.count;
    const int run = __popc(__ballot_sync(whole_warp, slot.count > 0) & ((1U << lane) - 1));
    if (slot.count > 0) {
      work_.runs[run] = {bin.corner - site_.local, slot.start - start};
      work_.images[run] = bin.image;
    }
    __syncwarp();
    return slot.count > 0 ? start : ~0U - warp_lanes;
  }

  __device__ bool is_edge(Hit hit, const Candidate& candidate) const {
    const math::Triple<float> apart = work_.runs[hit.run].offset + candidate.local;
    const float square = dot(apart, apart);
    if (square > math::surely_outside) return false;
    // A point's wrap drops out of the shift to its own images.
    const math::Shift image = candidate.index == own_ ? work_.images[hit.run] : math::Shift{};
    if (!math::is_listed(own_, candidate.index, image, state_.half)) return false;
    return square < math::surely_inside || is_within_cutoff(*this, hit);
  }

  // Rare, and large.
  static __device__ __noinline__ bool is_within_cutoff(RowSearch search, Hit hit) {
    return search.edge(hit).distance < search.state_.cutoff;
  }

  const SearchState& state_;
  const Site& site_;
  const math::Bins& bins_;
  int32_t own_;
  RowWorkspace& work_;
};

}  // namespace radialis::cuda
