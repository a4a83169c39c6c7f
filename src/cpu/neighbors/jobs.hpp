// The steps of a search that the code in simd/ makes.
#pragma once

#include "core/neighbors/search.hpp"
#include "core/view.hpp"
#include "cpu/neighbors/binned.hpp"

namespace radialis::cpu {

// Keeps the fault that is to be reported, whichever thread finds it.
RDL_INLINE void note_fault(SearchFault fault, SearchFault& reported) {
  uint64_t known = 0;
  while (fault.code > known &&
         !__atomic_compare_exchange_n(&reported.code, &known, fault.code, true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
  }
}

// Fills in `set.placed`.
struct PlaceJob {
  const math::Bins* bins;  // By system.
  VectorList positions;
  bool are_queries;
  const BinnedPoints& set;
  SearchFault& fault;
};

// All that decides which pairs there are.
struct Neighborhood {
  double cutoff;
  bool half;
  bool has_queries;
  math::Bins* bins;  // By system.
  BinnedPoints points;
  BinnedPoints queries;

  RDL_INLINE const BinnedPoints& askers() const { return has_queries ? queries : points; }
};

// Adds each row's edges to `counts`. It may give up once they add up to more than `most_edges`.
struct CountPairsJob {
  const Neighborhood& neighborhood;
  int64_t most_edges;
  int64_t* counts;
};

template <class T>
struct WritePairsJob {
  const Neighborhood& neighborhood;
  int64_t edges;
  const int64_t* row_starts;
  int32_t* columns;  // May be null.
  EdgeFields fields;
};

// Sums over the edges of each row and column. The arrays start as zeros.
template <class T>
struct EdgeGradientsJob {
  const Neighborhood& neighborhood;
  const Graph& graph;
  int dimensions;
  const T* vectors;
  const View<const T, 1>* by_distances;  // May be null.
  const View<const T, 2>* by_vectors;    // May be null.
  math::Vector* by_row;
  math::Vector* by_column;
  math::Matrix* strain_by_row;  // May be null.
};

}  // namespace radialis::cpu
