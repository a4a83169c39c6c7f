// What a search keeps on the device, and the steps that make and use it.
#pragma once

#include "aggregate/plan.hpp"
#include "core/neighbors/search.hpp"
#include "runtime/device.hpp"

namespace radialis::cuda {

struct SystemEntry {
  math::Bins bins;
  SystemRange range;
  SearchFault fault;
  int32_t bins_at_once;  // So that their points can be counted in 31 bits.
};

// A bin's three numbers, 40 bits each.
struct alignas(16) BinKey {
  uint32_t low[3];
  uint32_t high;
};

// A point or a query, placed in its bin.
struct alignas(16) Site {
  BinKey key;
  math::Triple<float> local;
  int32_t system;  // Negative if it takes no part.
  math::Shift wrap;
  int32_t has_row;
  math::Vector position;
  uint32_t slot;
  uint32_t arrival;  // Among the points of its bin, in no fixed order.
};

// One entry of the hash table of bins that hold points.
struct alignas(32) Slot {
  BinKey key;
  int32_t system;
  uint32_t owner;  // The first point to arrive, plus 1; 0 for an empty slot.
  uint32_t start;  // In the sorted points.
  uint32_t count;
};

// The points, bin by bin and in their own order within a bin: roughly, and exactly.
struct alignas(16) Candidate {
  math::Triple<float> local;
  int32_t index;
};
struct alignas(32) ExactPoint {
  math::Vector position;
  int32_t index;
  int32_t wrapped;  // Whether its Site has a wrap.
};

// All 0 when a search starts.
struct SearchCounters {
  Counter fault;
  Counter long_row_edges;  // As they are found, so that a hopeless search stops early.
  PieceCounts needed;
  PieceCounts taken;
  uint32_t sorted;
  uint32_t failed;
};

// For the host.
struct SearchSummary {
  SearchOutcome outcome;
  PieceCounts pieces;
};

struct SearchState {
  // Each level adds up groups of 32 entries of the one below, starting from the rows' edges, so a
  // warp finds any row's first edge with one load a level and no pass over all the rows.
  static constexpr int group_bits = 5, most_levels = 7;

  double cutoff;
  bool half;
  bool has_queries;
  int64_t most_edges;
  int64_t points;
  int64_t rows;
  int64_t system_count;
  uint32_t slot_mask;
  int levels;
  int32_t level_starts[most_levels + 1];

  SearchCounters* counters;
  SystemEntry* systems;
  int64_t* first_rows;  // Of each system.
  Site* sites;          // The points, then the queries.
  Slot* slots;
  Candidate* candidates;
  ExactPoint* exact;
  uint32_t* row_edges;
  Counter* level_sums;

  RDL_INLINE int64_t site_count() const { return points + (has_queries ? rows : 0); }
  RDL_INLINE const Site& row_site(int64_t row) const {
    return sites[has_queries ? points + row : row];
  }
};

void bin_points(Device& device, const SearchInput& input, const SearchState& state);
void count_edges(Device& device, const SearchState& state);
// `summary` is written along with a graph.
void write_edges(Device& device, const SearchState& state, const Graph* graph,
                 const EdgeFields& fields, DeferredFault* deferred, SearchSummary* summary);
void neighbors_backward(Device& device, const SearchState& state, const Graph& graph,
                        const NeighborGradients& gradients, int dimensions);

}  // namespace radialis::cuda
