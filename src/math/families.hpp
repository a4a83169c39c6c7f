// Covariance families, as functions of the squared distance in lengthscales.
#pragma once

#include "math/device_gaussian.hpp"
#include "math/elementary.hpp"

namespace radialis::math {

// Rasmussen and Williams, Gaussian Processes for Machine Learning, section 4.2.
struct SquaredExponential {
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

}  // namespace radialis::math
