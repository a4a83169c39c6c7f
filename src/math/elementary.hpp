// Branch-free elementary functions. Their coefficients are Chebyshev fits, good to the last bit or
// two.
#pragma once

#include "math/portability.hpp"

namespace radialis::math {

inline constexpr double pi = 3.14159265358979323846;
inline constexpr double log2_e = 1.44269504088896340736;

// Coefficients from the constant term up.
template <class V, class... Higher>
RDL_INLINE V polynomial([[maybe_unused]] V x, double constant, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return splat<V>(static_cast<Scalar<V>>(constant));
  } else {
    return polynomial(x, higher...) * x + static_cast<Scalar<V>>(constant);
  }
}

// Adding this rounds a small number to an integer, which lands in the sum's lowest bits.
template <class V>
inline constexpr Scalar<V> integer_shift = is_single<V> ? 0x1.8p23 : 0x1.8p52;

template <class V>
RDL_INLINE V nearest_integer(V small) {
  return (small + integer_shift<V>)-integer_shift<V>;
}

template <class V>
RDL_INLINE V magnitude(V x) {
  return x < 0 ? -x : x;
}

// An exponent t <= 0 as its nearest integer and a fraction. A back end with instructions for these
// two steps specialises them.
template <class V>
struct Exponent {
  static constexpr Scalar<V> bias = is_single<V> ? 127 : 1023;
  static constexpr Scalar<V> biased_shift = integer_shift<V> + bias;

  static RDL_INLINE V fraction(V t) { return t - ((t + biased_shift) - biased_shift); }

  // mantissa * 2^integer.
  static RDL_INLINE V apply_integer(V t, V mantissa) {
    constexpr int fraction_bits = is_single<V> ? 23 : 52;
    const auto integer = bit_cast<typename Lanes<V>::Bits>(t + biased_shift);
    return t < 1 - bias ? V{} : mantissa * bit_cast<V>(integer << fraction_bits);
  }
};

// 2^t for t <= 0. It is exactly 1 at 0, and may be 0 where it would be subnormal. NaN passes.
template <class V>
RDL_INLINE V exp2_nonpositive(V t) {
  const V fraction = Exponent<V>::fraction(t);
  V mantissa;
  if constexpr (is_single<V>) {
    mantissa = polynomial(fraction, 1.0, 0.6931471805599453, 0.2402234903802036,
                          0.05550381013796457, 0.009666368515385448, 0.0013381302537320797);
  } else {
    mantissa = polynomial(fraction, 1.0, 0.6931471805599462, 0.24022650695910075,
                          0.05550410866465167, 0.009618129107618665, 0.0013333558200794592,
                          0.00015403530424776529, 1.5252672924850737e-05, 1.3215451633221434e-06,
                          1.0205905413765595e-07, 7.070977866508138e-09);
  }
  return Exponent<V>::apply_integer(t, mantissa);
}

// exp(-square / 2).
template <class V>
RDL_INLINE V gaussian(V square) {
  return exp2_nonpositive(square * static_cast<Scalar<V>>(-0.5 * log2_e));
}

// sin(pi x / 2) for |x| <= 1.
template <class V>
RDL_INLINE V sin_quarter_turns(V x) {
  if constexpr (is_single<V>) {
    return x * polynomial(x * x, 1.5707963200386017, -0.6459637595835394, 0.0796899183290285,
                          -0.0046741438381517775, 0.0001516717036640896);
  } else {
    return x * polynomial(x * x, 1.5707963267948963, -0.6459640975062232, 0.07969262624568337,
                          -0.004681754131447062, 0.0001604411695631063, -3.5988107063136794e-06,
                          5.688318064017795e-08, -6.449471237809134e-10);
  }
}

}  // namespace radialis::math
