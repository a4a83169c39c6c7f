#pragma once

#include "core/covariance.hpp"
#include "core/view.hpp"

namespace radialis {

// A CovarianceCall, as kernels on either back end take it.
template <class T>
struct CovarianceJob {
  KernelTable parameters;
  View<const T, 3> x1;
  View<const T, 3> x2;
  View<T, 3> k;
  rdl_update update;
  bool symmetric;
  bool with_noise;
  rdl_family family;

  explicit CovarianceJob(const CovarianceCall& call)
      : parameters(call.parameters),
        x1(call.x1),
        x2(call.x2),
        k(call.k),
        update(call.update),
        symmetric(call.symmetric),
        with_noise(call.with_noise),
        family(call.family) {}

  RDL_INLINE int64_t batches() const { return k.shape[0]; }
  RDL_INLINE int64_t rows() const { return k.shape[1]; }
  RDL_INLINE int64_t columns() const { return k.shape[2]; }
  RDL_INLINE int64_t dimensions() const { return x1.shape[2]; }

  // An entry of a distance matrix whose sum of squares is out of range. Zeros that are certain, or
  // that lie in a tile's padding, read no points.
  RDL_INLINE T rescued_distance(T spoilt_sum, int64_t batch, int64_t row, int64_t column) const {
    if (row >= rows() || column >= columns() || dimensions() == 0) return 0;
    if (symmetric && row == column) return 0;
    return math::rescued_distance<T>(spoilt_sum, {&x1(batch, row, 0), x1.strides[2]},
                                     {&x2(batch, column, 0), x2.strides[2]}, dimensions());
  }
};

}  // namespace radialis
