// Checks a search's input and sorts its points into bins.
#include <algorithm>
#include <cub/block/block_scan.cuh>

#include "neighbors/table.cuh"
#include "runtime/sort.hpp"

namespace radialis::cuda {
namespace {

constexpr int threads = 256;
// Up to here one block does every phase, which saves five launches.
constexpr int64_t most_block_items = 512;
// Up to here a point finds its place in its bin by counting. That beats a radix sort, but is
// quadratic in a bin's points, and with queries or ghosts the pairs need not be.
int64_t most_ranked_points(const SearchInput& input) {
  return input.has_queries || input.has_systems ? 1 << 15 : 1 << 18;
}

struct Binning {
  SearchInput input;
  SearchState state;
  uint32_t* owners;  // Of each point's bin: the sort's keys. Null where there is no sort.
  uint32_t* points;  // In bin order, once sorted or scattered.
};

template <class Body>
__device__ void for_each(int64_t count, Body body) {
  for (int64_t i = int64_t{blockIdx.x} * threads + threadIdx.x; i < count;
       i += int64_t{gridDim.x} * threads) {
    body(i);
  }
}

__device__ void report(const SearchState& state, SearchFault fault) {
  // Reading first spares a million NaNs the same atomic.
  if (fault && fault.code > __ldcg(&state.counters->fault))
    atomicMax(&state.counters->fault, fault.code);
}

struct Prepare {
  __device__ void operator()(const Binning& job) const {
    const SearchState& state = job.state;
    for_each(state.system_count, [&](int64_t system) {
      SystemEntry entry{};
      entry.range = job.input.range(system);
      entry.fault = job.input.set_bins(system, entry.bins);
      // In a narrow cell, one bin is nearby once for each of its images.
      bool repeats = false;
      for (const int64_t count : entry.bins.counts().at)
        repeats = repeats || count == 1 || count == 2;
      entry.bins_at_once = repeats && entry.range.points >= 1 << 26 ? 1 : warp_lanes;
      state.systems[system] = entry;
      if (!state.has_queries) state.first_rows[system] = entry.range.first;
    });
    for_each(2 * (int64_t{state.slot_mask} + 1),
             [&](int64_t i) { reinterpret_cast<uint4*>(state.slots)[i] = {}; });
    for_each(state.rows, [&](int64_t row) { state.row_edges[row] = 0; });
    for_each(state.tiles(), [&](int64_t tile) { state.tile_edges[tile] = 0; });
    for_each(1, [&](int64_t) { *state.counters = {}; });
    if (state.has_queries && blockIdx.x == 0) find_first_queries(job);
  }

  static __device__ void find_first_queries(const Binning& job) {
    using Scan = cub::BlockScan<int64_t, threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage storage;
    int64_t before = 0;
    for (int64_t first = 0; first < job.state.system_count; first += threads) {
      const int64_t system = first + threadIdx.x;
      const bool present = system < job.state.system_count;
      int64_t sum = present && job.input.is_valid(system) ? job.input.range(system).rows : 0;
      int64_t total = 0;
      Scan(storage).ExclusiveSum(sum, sum, total);
      if (present) job.state.first_rows[system] = before + sum;
      before += total;
      __syncthreads();
    }
  }
};

struct Place {
  __device__ void operator()(const Binning& job) const {
    const SearchState& state = job.state;
    for_each(state.system_count, [&](int64_t system) {
      const SystemEntry& entry = state.systems[system];
      report(state, entry.fault);
      if (entry.range.rows > state.rows - max(state.first_rows[system], int64_t{0})) {
        report(state, SearchFault::at(SearchFault::system_invalid, system));
      }
    });
    for_each(state.site_count(), [&](int64_t index) {
      const bool is_query = index >= state.points;
      state.sites[index] = placed(job, is_query, is_query ? index - state.points : index);
    });
  }

  static __device__ Site placed(const Binning& job, bool is_query, int64_t index) {
    const SearchState& state = job.state;
    Site site{};
    site.system = -1;
    if (state.system_count == 0) return site;
    const auto first_of = [&](int64_t system) {
      return is_query ? state.first_rows[system] : state.systems[system].range.first;
    };
    int64_t system = 0;  // The last that starts at or before `index`.
    for (int64_t past = state.system_count; past - system > 1;) {
      const int64_t middle = (system + past) / 2;
      (first_of(middle) <= index ? system : past) = middle;
    }
    const SystemEntry& entry = state.systems[system];
    if (entry.fault) return site;
    const int64_t within = index - first_of(system);
    if (within < 0 || within >= (is_query ? entry.range.rows : entry.range.points)) return site;

    site.position = is_query ? job.input.queries.at(index) : job.input.positions.at(index);
    math::PlacedPoint point{};
    const SearchFault fault = point_fault(entry.bins.place(site.position, point), is_query, index);
    report(state, fault);
    if (fault) return site;
    site.key = to_key(point.bin);
    site.local = point.local;
    site.system = static_cast<int32_t>(system);
    site.wrap = point.wrap;
    site.has_row = is_query || within < entry.range.rows ? 1 : 0;
    return site;
  }
};

struct Insert {
  __device__ void operator()(const Binning& job) const {
    const SearchState& state = job.state;
    for_each(round_up(state.points, warp_lanes), [&](int64_t index) {
      const auto point = static_cast<uint32_t>(index);
      Site& site = state.sites[min(index, state.points - 1)];
      const BinKey key = load_whole(&site.key);
      const int32_t system = index < state.points ? site.system : -1;
      // Neighbouring lanes often share a bin, and then only the first of them goes to the table.
      const unsigned peers = __match_any_sync(whole_warp, uint64_t{key.low[0]} << 32 | key.low[1]) &
                             __match_any_sync(whole_warp, uint64_t{key.low[2]} << 32 | key.high) &
                             __match_any_sync(whole_warp, system);
      const int leader = __ffs(static_cast<int>(peers)) - 1;
      const int lane = threadIdx.x % warp_lanes;
      auto owner = static_cast<uint32_t>(state.points);
      uint32_t slot = 0;
      uint32_t earlier = 0;
      if (system >= 0 && lane == leader) {
        slot = insert(state, point, key, system, owner);
        earlier = atomicAdd(&state.slots[slot].count, __popc(peers));
      }
      owner = __shfl_sync(whole_warp, owner, leader);
      slot = __shfl_sync(whole_warp, slot, leader);
      earlier = __shfl_sync(whole_warp, earlier, leader);
      if (index >= state.points) return;
      site.slot = slot;
      site.arrival = earlier + __popc(peers & ((1U << lane) - 1));
      if (job.owners == nullptr) return;
      job.owners[point] = owner;
      job.points[point] = point;
    });
  }
};

template <class Body>
__device__ void for_each_binned(const SearchState& state, Body body) {
  for_each(state.points, [&](int64_t point) {
    const Site& site = state.sites[point];
    if (site.system >= 0) body(static_cast<uint32_t>(point), site, state.slots[site.slot]);
  });
}

__device__ void put_sorted(const SearchState& state, uint32_t point, const Slot& slot,
                           uint32_t place) {
  const Site site = load_whole(state.sites + point);
  const uint32_t rank = place - slot.start;
  const uint32_t rest = slot.count - rank;
  const auto index = static_cast<int32_t>(point);
  const Candidate candidate{site.local, index};
  const ExactPoint exact{site.position, index, site.wrap.is_zero() ? 0 : 1};
  state.candidates[place] = candidate;
  state.exact[place] = exact;
  // A bin's groups are of nearly one size.
  const uint32_t size = ceil_div(slot.count, ceil_div(slot.count, state.group_rows));
  if (state.has_queries || site.has_row == 0 || rank % size != 0) return;
  state.groups[atomicAdd(&state.counters->groups, 1)] = {point, place,
                                                         static_cast<int32_t>(min(rest, size))};
}

struct StartBins {
  // One atomic a warp, since they all go to one address.
  __device__ void operator()(const Binning& job) const {
    const SearchState& state = job.state;
    for_each(round_up(state.points, warp_lanes), [&](int64_t point) {
      Slot* const slot = point < state.points && state.sites[point].system >= 0
                             ? &state.slots[state.sites[point].slot]
                             : nullptr;
      const uint32_t count = slot != nullptr && slot->owner == point + 1 ? slot->count : 0;
      const uint32_t end = sum_through_lane(count);
      const bool last = threadIdx.x % warp_lanes == warp_lanes - 1;
      const uint32_t first = last && end > 0 ? atomicAdd(&state.counters->sorted, end) : 0;
      const uint32_t start = __shfl_sync(whole_warp, first, warp_lanes - 1) + end - count;
      if (count > 0) slot->start = start;
    });
  }
};

struct Scatter {
  __device__ void operator()(const Binning& job) const {
    for_each_binned(job.state, [&](uint32_t point, const Site& site, const Slot& slot) {
      job.points[slot.start + site.arrival] = point;
    });
  }
};

struct Rank {
  __device__ void operator()(const Binning& job) const {
    for_each_binned(job.state, [&](uint32_t point, const Site&, const Slot& slot) {
      const uint32_t* const members = job.points + slot.start;
      const uint32_t count = slot.count;
      uint32_t place = slot.start;
#pragma unroll 8
      for (uint32_t i = 0; i < count; ++i) place += members[i] < point ? 1 : 0;
      put_sorted(job.state, point, slot, place);
    });
  }
};

struct StartSortedBins {
  __device__ void operator()(const Binning& job) const {
    const SearchState& state = job.state;
    for_each(state.points, [&](int64_t place) {
      const uint32_t owner = job.owners[place];
      if (owner == state.points || (place > 0 && job.owners[place - 1] == owner)) return;
      state.slots[state.sites[owner].slot].start = static_cast<uint32_t>(place);
    });
  }
};

struct GatherSorted {
  __device__ void operator()(const Binning& job) const {
    const SearchState& state = job.state;
    for_each(state.points, [&](int64_t place) {
      if (job.owners[place] == state.points) return;
      const uint32_t point = job.points[place];
      put_sorted(state, point, state.slots[state.sites[point].slot], static_cast<uint32_t>(place));
    });
  }
};

// Several phases need a grid of one block.
template <class... Phases>
__global__ __launch_bounds__(threads) void binning_kernel(const __grid_constant__ Binning job) {
  await_earlier_work();
  ((Phases{}(job), __syncthreads()), ...);
}

}  // namespace

void bin_points(Device& device, const SearchInput& input, const SearchState& state) {
  const int64_t items = std::max({state.site_count(), state.system_count, int64_t{1}});
  const Grid grid{ceil_div(items, threads), threads};
  Binning job{input, state, nullptr, nullptr};

  if (state.points > most_ranked_points(input)) {
    const auto count = static_cast<uint32_t>(state.points);
    PairSort sort(device, count, count);
    const auto run = [&](auto* phase) {
      launch(device, phase, grid, Binning{input, state, sort.keys(), sort.values()});
    };
    for (auto* const phase :
         {binning_kernel<Prepare>, binning_kernel<Place>, binning_kernel<Insert>})
      run(phase);
    sort.run();
    for (auto* const phase : {binning_kernel<StartSortedBins>, binning_kernel<GatherSorted>})
      run(phase);
    return;
  }

  job.points = device.scratch().take<uint32_t>(state.points);
  if (items <= most_block_items) {
    return launch(device, binning_kernel<Prepare, Place, Insert, StartBins, Scatter, Rank>,
                  {1, threads}, job);
  }
  for (auto* const phase :
       {binning_kernel<Prepare>, binning_kernel<Place>, binning_kernel<Insert>,
        binning_kernel<StartBins>, binning_kernel<Scatter>, binning_kernel<Rank>}) {
    launch(device, phase, grid, job);
  }
}

}  // namespace radialis::cuda
