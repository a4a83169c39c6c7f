// Radial basis functions and their envelope (Schütt et al., SchNet, 2018).
#pragma once

#include "math/device_gaussian.hpp"
#include "math/elementary.hpp"

namespace radialis::math {

// What all the functions at one distance share.
template <class V>
struct RadialSite {
  V distance;  // Clamped to where the functions are not all 0, so that no product is Inf * 0.
  V envelope;
  V envelope_slope;
};

// Evenly spaced Gaussians under the cosine envelope.
template <class T>
struct GaussianBasis {
  T cutoff;
  T inverse_cutoff;
  T inverse_spacing;

  GaussianBasis(int64_t count, double cutoff_distance)
      : cutoff(static_cast<T>(cutoff_distance)),
        inverse_cutoff(static_cast<T>(1 / cutoff_distance)),
        inverse_spacing(
            static_cast<T>(static_cast<double>(count > 1 ? count - 1 : 1) / cutoff_distance)) {}

  template <class V>
  RDL_INLINE RadialSite<V> site(V distance) const {
    const V lowest = splat<V>(T(-64) * cutoff);
    const V clamped = distance >= cutoff ? splat<V>(cutoff) : distance < lowest ? lowest : distance;
    // The envelope is cos^2(pi x / 2), with period 2 in x.
    const V unreduced = clamped * inverse_cutoff;
    const V x = unreduced - T(2) * nearest_integer(unreduced * T(0.5));
    const V cosine = distance >= cutoff ? V{} : sin_quarter_turns(T(1) - magnitude(x));
    return {clamped, cosine * cosine, cosine * sin_quarter_turns(x) * (T(-pi) * inverse_cutoff)};
  }

  // `index` is the function's number, as a real.
  template <class V>
  RDL_INLINE V value(const RadialSite<V>& at, V index) const {
    const V offset = at.distance * inverse_spacing - index;
    return gaussian(offset * offset) * at.envelope;
  }

  template <class V>
  RDL_INLINE V derivative(const RadialSite<V>& at, V index) const {
    const V offset = at.distance * inverse_spacing - index;
    const V bell = gaussian(offset * offset);
    return bell * at.envelope_slope - bell * offset * (at.envelope * inverse_spacing);
  }
};

}  // namespace radialis::math
