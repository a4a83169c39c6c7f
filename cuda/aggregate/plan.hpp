// How a graph's rows are divided into segments, the units of work.
#pragma once

#include "core/graph.hpp"

namespace radialis::cuda {

// It bounds both the time that one segment takes and the rounding error of its sum.
inline constexpr int most_segment_edges = 128;

struct alignas(16) Segment {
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

struct SegmentPlan final : GraphPlan {
  // One for each row. Where lengths vary widely, nearby rows are sorted by length, so that those
  // of one warp end together.
  Segment* rows = nullptr;
  Segment* pieces = nullptr;
  LongRow* long_rows = nullptr;
  int64_t piece_count = 0;
  int64_t long_row_count = 0;
  // The bounds of one run of rows for each multiprocessor, all about equal in work.
  int32_t* shares = nullptr;
  // Whether most edges name a column near their neighbour's, as in a mesh or a sorted molecule.
  bool local = false;
};

}  // namespace radialis::cuda
