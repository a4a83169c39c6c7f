#include "core/covariance.hpp"

#include <utility>

#include "core/backend.hpp"
#include "core/transfer.hpp"

namespace radialis {
namespace {

void fill_matrix(Backend& backend, rdl_family family, const KernelTable& parameters,
                 const Array& x1, const Array* x2, rdl_update update, const Array& k) {
  if (k.empty()) return;
  const bool one_set = x2 == nullptr;
  CovarianceCall call{family,
                      parameters,
                      x1,
                      one_set ? x1 : *x2,
                      one_set || x1.is_same_view(*x2),
                      one_set && family != plain_distance,
                      update,
                      k};

  // Exchanging the sets transposes the matrix, so a column-major one needs no copy.
  const auto contiguous_run = [&](int axis) { return k.has_unit_stride(axis) ? k.shape[axis] : 0; };
  if (contiguous_run(1) > contiguous_run(2)) {
    std::swap(call.x1, call.x2);
    call.k = k.with_axes_swapped(1, 2);
  }
  write_in_rows(backend, call.k, update, [&](const Array& rows, rdl_update how) {
    call.k = rows;
    call.update = how;
    backend.covariance(call);
  });
}

}  // namespace

void covariance(Backend& backend, const Kernel& kernel, const Array& x1, const Array* x2,
                rdl_update update, const Array& k) {
  fill_matrix(backend, kernel.family(), kernel.table(backend, k.dtype), x1, x2, update, k);
}

void distances(Backend& backend, const Array& x1, const Array* x2, const Array& out) {
  fill_matrix(backend, plain_distance, {}, x1, x2, RDL_SET, out);
}

}  // namespace radialis
