// Covariance families, as functions of the squared distance in lengthscales.
#pragma once

#include "math/elementary.hpp"

namespace radialis::math {

// Rasmussen and Williams, Gaussian Processes for Machine Learning, section 4.2.
struct SquaredExponential {
  template <class V>
  static RDL_INLINE V correlation(V squared_distance) {
    return gaussian(squared_distance);
  }

  // |d correlation / d squared_distance|: how an error in the distance reaches the result.
  template <class V>
  static RDL_INLINE V sensitivity([[maybe_unused]] V squared_distance, V correlation) {
    return correlation * Scalar<V>(0.5);
  }
};

}  // namespace radialis::math
