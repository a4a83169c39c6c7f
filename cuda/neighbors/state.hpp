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

inline constexpr int most_group_rows = 12;

// Consecutive points of one bin, which one warp serves.
struct Group {
  uint32_t first_row;
  uint32_t place;  // Of that row's point, among the sorted ones.
  int32_t size;
};

// All 0 when a search starts.
struct SearchCounters {
  Counter fault;
  Counter long_search_pairs;  // As they are found, so that a hopeless search stops early.
  PieceCounts needed;
  PieceCounts taken;
  uint32_t sorted;
  uint32_t groups;
  uint32_t failed;
};

// For the host.
struct SearchSummary {
  SearchOutcome outcome;
  PieceCounts pieces;
};

struct SearchState {
  static constexpr int fewest_tile_bits = 8;

  double cutoff;
  bool half;
  bool has_queries;
  int64_t most_edges;
  int64_t points;
  int64_t rows;
  int64_t system_count;
  uint32_t slot_mask;
  int group_rows;
  // Edges are added up by tiles of rows, few enough for each block to add the tiles before its own.
  int tile_bits;

  SearchCounters* counters;
  SystemEntry* systems;
  int64_t* first_rows;  // Of each system.
  Site* sites;          // The points, then the queries.
  Slot* slots;
  Candidate* candidates;
  ExactPoint* exact;
  uint32_t* row_edges;
  uint32_t* first_edges;
  Counter* tile_edges;
  Group* groups;

  RDL_INLINE int64_t tiles() const { return (rows + (int64_t{1} << tile_bits) - 1) >> tile_bits; }
  RDL_INLINE int64_t site_count() const { return points + (has_queries ? rows : 0); }
  RDL_INLINE const Site& row_site(int64_t row) const {
    return sites[has_queries ? points + row : row];
  }
};

void bin_points(Device& device, const SearchInput& input, const SearchState& state);
void count_edges(Device& device, const SearchState& state);
void lay_out_rows(Device& device, const SearchState& state, const Graph& graph,
                  const EdgeFields& fields, DeferredFault* deferred, SearchSummary* summary);
// `edge_columns` may be null. It writes nothing if the rows did not fit.
void write_edges(Device& device, const SearchState& state, const EdgeFields& fields,
                 int32_t* edge_columns);
void neighbors_backward(Device& device, const SearchState& state, const Graph& graph,
                        const NeighborGradients& gradients, int dimensions);

}  // namespace radialis::cuda
