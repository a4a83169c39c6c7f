#pragma once

#include "core/array.hpp"
#include "core/graph.hpp"

namespace radialis {

// As a back end gets it. The graph may have no edges, and then no columns.
struct AggregateCall {
  const Graph& graph;
  const void* weights;  // One for each edge, contiguous; null for all 1.
  Array x;              // (columns, F), with contiguous rows.
  rdl_update update;
  Array out;  // (rows, F), with contiguous rows.
};

// `weights` may be null.
void aggregate(Backend& backend, const Graph& graph, const Array* weights, const Array& x,
               rdl_update update, const Array& out);

}  // namespace radialis
