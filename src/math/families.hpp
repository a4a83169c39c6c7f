// Covariance families, as functions of the squared distance in lengthscales.
#pragma once

#include "math/device_gaussian.hpp"
#include "math/distance.hpp"
#include "math/elementary.hpp"

namespace radialis::math {

// Rasmussen and Williams, Gaussian Processes for Machine Learning, section 4.2.
struct SquaredExponential {
  static constexpr bool is_kernel = true;

  template <class V>
  static RDL_INLINE V correlation(V squared_distance) {
    return gaussian(squared_distance);
  }

  // |d correlation / d squared_distance|: how an error in the distance reaches the result.
  // It is `correlation` times a factor that never rises with distance.
  template <class V>
  static RDL_INLINE V sensitivity([[maybe_unused]] V squared_distance, V correlation) {
    return correlation * Scalar<V>(0.5);
  }
};

// An entry of the matrix, for any of these or for a Distance whose square is in range.
template <class Family, class V>
RDL_INLINE V entry([[maybe_unused]] Scalar<V> variance, V squared_distance) {
  if constexpr (Family::is_kernel) {
    return variance * Family::correlation(squared_distance);
  } else {
    return square_root(squared_distance);
  }
}

}  // namespace radialis::math
