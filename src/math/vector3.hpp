// Points and cells in fewer than three dimensions are padded with zeros.
#pragma once

#include <cmath>

#include "math/portability.hpp"

namespace radialis::math {

template <class T>
struct Triple {
  T at[3];

  RDL_INLINE T& operator[](int axis) { return at[axis]; }
  RDL_INLINE const T& operator[](int axis) const { return at[axis]; }
  RDL_INLINE Triple operator+(const Triple& b) const {
    return {{at[0] + b[0], at[1] + b[1], at[2] + b[2]}};
  }
  RDL_INLINE Triple operator-(const Triple& b) const {
    return {{at[0] - b[0], at[1] - b[1], at[2] - b[2]}};
  }
  RDL_INLINE Triple operator*(T factor) const {
    return {{at[0] * factor, at[1] * factor, at[2] * factor}};
  }
  RDL_INLINE bool operator==(const Triple& b) const {
    return at[0] == b[0] && at[1] == b[1] && at[2] == b[2];
  }
  RDL_INLINE bool is_zero() const { return *this == Triple{}; }

  template <class To>
  RDL_INLINE Triple<To> as() const {
    return {{static_cast<To>(at[0]), static_cast<To>(at[1]), static_cast<To>(at[2])}};
  }
};

using Vector = Triple<double>;
using Matrix = Triple<Vector>;  // By rows.
using Shift = Triple<int32_t>;

template <class T>
RDL_INLINE T dot(const Triple<T>& a, const Triple<T>& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

RDL_INLINE Vector cross(const Vector& a, const Vector& b) {
  return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

// The rows of `matrix`, weighted and added.
template <class T>
RDL_INLINE Triple<T> combine(const Triple<T>& weights, const Triple<Triple<T>>& matrix) {
  return matrix[0] * weights[0] + matrix[1] * weights[1] + matrix[2] * weights[2];
}

// False for NaN.
RDL_INLINE bool is_within(const Vector& v, double bound) {
  return std::fabs(v[0]) <= bound && std::fabs(v[1]) <= bound && std::fabs(v[2]) <= bound;
}

}  // namespace radialis::math
