// Storing a graph, and dividing it into pieces of similar work whatever the thread count.
#pragma once

#include <vector>

#include "core/graph.hpp"

namespace radialis::cpu {

// Whole rows, or some of the edges of one long row.
struct Piece {
  static constexpr int64_t whole_rows = -1;

  int64_t first_row;
  int64_t rows;
  int64_t edges[2];  // From and up to.
  int64_t partial;   // Which partial sum it makes, or whole_rows.
};

// A row that is the sum of consecutive partial sums.
struct SplitRow {
  int64_t row;
  int64_t first_partial;
  int64_t partials;
};

struct Pieces final : GraphPlan {
  // Kernels may read this many columns past the last edge; they are 0.
  static constexpr int64_t lookahead = 128;

  std::vector<Piece> pieces;
  std::vector<SplitRow> split_rows;
  int64_t partials = 0;  // For a live graph, as many as it could come to have.
  bool failed = false;   // The update of a live graph failed, so sums over it are NaN.
};

IndexFaults load_pieces(int32_t threads, const GraphSource& source, Graph& graph);

// For a graph that a neighbour list writes. With this room, `set_rows` allocates nothing.
void allocate_pieces(Graph& graph);
// Once the columns are written. Null `row_starts` mark the graph as failed, and empty its rows.
void set_rows(const int64_t* row_starts, Graph& graph);

}  // namespace radialis::cpu
