// A checked CSR graph, counted from 0.
#pragma once

#include <limits>
#include <memory>

#include "core/array.hpp"
#include "core/memory.hpp"
#include "math/portability.hpp"

namespace radialis {

// How a back end divides the graph's work.
struct GraphPlan {
  GraphPlan() = default;
  GraphPlan(const GraphPlan&) = delete;
  GraphPlan& operator=(const GraphPlan&) = delete;
  virtual ~GraphPlan() = default;
};

struct Graph {
  static constexpr int64_t most_nodes = std::numeric_limits<int32_t>::max();

  int64_t rows = 0;
  int64_t columns = 0;
  int64_t edges = 0;
  // A neighbour list rewrites it in stream order. `edges` is then a capacity, and only the back
  // end knows how many of them the rows hold.
  bool live = false;
  Memory storage;           // Holds the two arrays.
  int64_t* row_starts{};    // rows + 1
  int32_t* edge_columns{};  // edges
  std::unique_ptr<GraphPlan> plan;
};

// One of the caller's index arrays, of either width.
struct IndexList {
  const void* data = nullptr;
  int64_t stride = 0;
  bool wide = false;

  IndexList() = default;
  explicit IndexList(const Array& array)
      : data(array.data), stride(array.strides[0]), wide(array.dtype == RDL_I64) {}

  // `offset` counts elements.
  RDL_INLINE int64_t at(int64_t i, int64_t offset) const {
    return wide ? static_cast<const int64_t*>(data)[i * stride + offset]
                : static_cast<const int32_t*>(data)[i * stride + offset];
  }
  RDL_INLINE int64_t operator[](int64_t i) const { return at(i, 0); }
};

// The caller's indices, and what makes each of them valid.
struct GraphSource {
  IndexList row_ptr;
  IndexList col_idx;
  int64_t rows;
  int64_t columns;
  int64_t edges;
  int64_t base;

  RDL_INLINE bool row_entry_is_valid(int64_t i) const {
    const int64_t entry = row_ptr[i];
    const int64_t end = edges + base;
    return (i == 0 ? entry == base : entry >= row_ptr[i - 1]) &&
           (i == rows ? entry == end : entry <= end);
  }
  RDL_INLINE bool is_column(int64_t entry) const { return entry >= base && entry < columns + base; }
};

// The position of the first invalid entry in each array.
struct IndexFaults {
  static constexpr int64_t none = std::numeric_limits<int64_t>::max();
  int64_t row_ptr = none;
  int64_t col_idx = none;
};

// Throws, naming the entry, unless the indices are valid.
Graph make_graph(Backend& backend, const Array& row_ptr, const Array& col_idx, int64_t columns,
                 int32_t base);

// Either output may be null.
void export_indices(Backend& backend, const Graph& graph, int32_t base, const Array* row_ptr,
                    const Array* col_idx);

}  // namespace radialis
