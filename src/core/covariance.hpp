#pragma once

#include "core/array.hpp"
#include "core/kernel.hpp"
#include "math/families.hpp"

namespace radialis {

// Not of the API: the "family" of a distance matrix.
inline constexpr rdl_family plain_distance = -1;

// As a back end gets it. The points have any strides, and D may be 0.
struct CovarianceCall {
  rdl_family family;
  KernelTable parameters;  // None for plain_distance.
  Array x1;                // (B, N, D)
  Array x2;                // (B, M, D)
  bool symmetric;          // x2 is x1, and the result must equal its transpose to the bit.
  bool with_noise;         // On the diagonal.
  rdl_update update;
  Array k;  // (B, N, M), with contiguous rows.
};

// Calls `body` with the formula in math/ for a checked `family`.
template <class Body>
void with_family(rdl_family family, Body&& body) {
  if (family == plain_distance) return body(math::Distance{});
  body(math::SquaredExponential{});
}

// The arrays have the shapes above; `x2` is null for one set.
void covariance(Backend& backend, const Kernel& kernel, const Array& x1, const Array* x2,
                rdl_update update, const Array& k);
void distances(Backend& backend, const Array& x1, const Array* x2, const Array& out);

}  // namespace radialis
