// A back end's part in a neighbour list.
#pragma once

#include <optional>

#include "core/neighbors/input.hpp"

namespace radialis {

// Packed arrays with room for `capacity` edges. Any may be null.
struct EdgeFields {
  rdl_dtype dtype;
  int dimensions;
  int64_t capacity;
  double cutoff;
  double largest_distance;  // The dtype's last number below the cutoff.
  void* distances;
  void* vectors;
  int32_t* shifts;

  template <class T>
  RDL_INLINE void put(int64_t edge, const math::Vector& vector, const math::Shift& shift,
                      double distance) const {
    if (distances != nullptr) static_cast<T*>(distances)[edge] = static_cast<T>(distance);
    if (vectors == nullptr && shifts == nullptr) return;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= dimensions) break;
      const int64_t element = edge * dimensions + axis;
      if (vectors != nullptr) static_cast<T*>(vectors)[element] = static_cast<T>(vector[axis]);
      if (shifts != nullptr) shifts[element] = shift[axis];
    }
  }

  // Rounding must not take a distance up to the cutoff.
  template <class T>
  RDL_INLINE void put_pair(int64_t edge, const math::Vector& vector, const math::Shift& shift,
                           double distance) const {
    put<T>(edge, vector, shift, distance < largest_distance ? distance : largest_distance);
  }

  template <class T>
  RDL_INLINE void put_spare(int64_t edge, bool failed) const {
    const double filler = failed ? std::numeric_limits<double>::quiet_NaN() : 0;
    put<T>(edge, {{filler, filler, filler}}, {}, cutoff + filler);
  }
};

// The arrays have any strides and may be empty. Any may be missing.
struct NeighborGradients {
  rdl_dtype dtype;
  const void* vectors;  // (edges, D), packed.
  std::optional<Array> by_distances;
  std::optional<Array> by_vectors;
  rdl_update update;
  std::optional<Array> by_positions;  // (N, D)
  std::optional<Array> by_queries;    // (Q, D)
  std::optional<Array> by_strain;     // (S, D, D)
};

// One search, which can be made again and again. It keeps its own copy of all that it needs, so
// the caller may change the input once the work of `find` is done. Only `outcome` waits.
class NeighborSearch {
 public:
  NeighborSearch() = default;
  NeighborSearch(const NeighborSearch&) = delete;
  NeighborSearch& operator=(const NeighborSearch&) = delete;
  virtual ~NeighborSearch() = default;

  // Checks the input, sorts the points into bins and counts each row's edges.
  virtual void find(const SearchInput& input) = 0;

  // Writes the edges to `fields` and to `graph`, which Backend::allocate_graph made with the same
  // capacity. With a null graph it writes fields that an earlier call left out.
  //
  // With a null `deferred`, a list that has a fault or does not fit writes nothing at all.
  // Otherwise it writes spare edges too, with column 0; and such a list is noted in `deferred`, all
  // its edges are spare and failed, its rows are empty, and aggregating over its graph gives NaN.
  virtual void write(Graph* graph, const EdgeFields& fields, DeferredFault* deferred) = 0;

  // Of the latest `write` to a graph.
  virtual SearchOutcome outcome() = 0;
  // After an `outcome` that fits, for a graph that is not live: completes what the host keeps.
  virtual void settle(Graph& graph) = 0;

  // `graph` is the one written to. If that write failed, every output becomes NaN.
  virtual void backward(const Graph& graph, const NeighborGradients& gradients) = 0;
};

}  // namespace radialis
