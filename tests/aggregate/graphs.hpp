// Graphs on the host, and how they reach the library.
#pragma once

#include "support/handles.hpp"
#include "support/random.hpp"

using Indices = std::vector<int64_t>;

// Counted from 0.
struct Csr {
  Indices row_ptr = {0};
  Indices col_idx;
  int64_t columns = 0;

  int64_t rows() const { return length(row_ptr) - 1; }
  int64_t edges() const { return length(col_idx); }
};

struct IndexFormat {
  rdl_dtype row_ptr = RDL_I32;
  rdl_dtype col_idx = RDL_I32;
  int32_t base = 0;
  Layout layout = Layout::kPacked;
};

Tensor index_tensor(const Indices& indices, int32_t base, Layout layout = Layout::kPacked);
Graph make_graph(const Target& target, const Csr& csr, const IndexFormat& format = {});

// Five rows and three columns, with empty, unsorted and repeated entries.
Csr small_graph();

// Each edge names any column.
Csr graph_of_degrees(Random& random, const Indices& degrees, int64_t columns);
// Square, with degrees from `low` to `high`.
Csr even_graph(Random& random, int64_t rows, int64_t low, int64_t high);
// The same, but each edge names a column near its row, as for points in spatial order.
Csr banded_graph(Random& random, int64_t rows, int64_t low, int64_t high);
// Square; most rows are short, and one has `longest` edges.
Csr power_law_graph(Random& random, int64_t rows, int64_t longest);
