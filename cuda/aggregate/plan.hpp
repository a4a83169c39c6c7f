// How a graph's rows are divided into segments, the units of work.
#pragma once

#include "core/graph.hpp"

namespace radialis::cuda {

// It bounds both the time that one segment takes and the rounding error of its sum.
inline constexpr int most_segment_edges = 128;

struct alignas(16) Segment {
  static constexpr int64_t failed = -1;  // As the first of no edges, it makes the sum NaN.

  int64_t first_edge;
  int32_t edges;   // Negative where there is nothing to do, not even writing 0.
  int32_t target;  // The row of the output, or for a piece, of the partial sums.
};

// A longer row is cut into pieces, whose sums are added in order afterwards.
struct LongRow {
  int32_t row;
  int32_t first_piece;
  int32_t pieces;
};

using Counter = unsigned long long;  // The type that atomics take.

struct PieceCounts {
  Counter pieces;
  Counter long_rows;
};

// What the device finds out while it plans. It starts as zeros, so a fault is kept as its distance
// below IndexFaults::none.
struct PlanTally {
  PieceCounts counts;
  Counter row_fault;
  Counter column_fault;
  Counter local_edges;
};

struct PlanArrays {
  // One for each row. Where lengths vary widely, nearby rows may be sorted by length, so that
  // those of one warp end together.
  Segment* rows;
  Segment* pieces;
  LongRow* long_rows;
  int64_t piece_capacity;
  // The bounds of one run of rows for each multiprocessor, all about equal in work.
  int32_t* shares;
  int share_count;
  PlanTally* tally;
};

struct SegmentPlan final : GraphPlan {
  PlanArrays arrays{};
  // For a live graph these are upper bounds, and the tally has the true ones.
  PieceCounts counts{};
  // Whether most edges name a column near their neighbour's, as in a mesh or a sorted molecule.
  bool local = true;
};

inline SegmentPlan& plan_of(const Graph& graph) {
  return static_cast<SegmentPlan&>(*graph.plan);
}

}  // namespace radialis::cuda
