// The operators' arguments as the code in simd/ takes them: typed, and free of library classes.
#pragma once

#include "core/covariance_job.hpp"
#include "core/view.hpp"
#include "cpu/graph.hpp"
#include "math/bases.hpp"

namespace radialis::cpu {

struct Resources {
  int32_t threads;
  Scratch& scratch;
};

template <class T>
struct ExpandJob {
  math::GaussianBasis<T> basis;
  View<const T, 1> distances;
  View<T, 2> features;
  const View<T, 2>* derivatives;  // May be null.
};

template <class T>
struct AggregateJob {
  const Graph& graph;
  const Piece* pieces;
  int64_t piece_count;
  const SplitRow* split_rows;
  int64_t split_row_count;
  int64_t partials;
  const T* weights;  // Null for all 1.
  View<const T, 2> x;
  rdl_update update;
  View<T, 2> out;
};

}  // namespace radialis::cpu
