// exp(-square / 2) as a GPU does it best; elementary.hpp has the general form and the contract.
#pragma once

#include "math/elementary.hpp"

namespace radialis::math {

#ifdef __CUDACC__
// The bits of 2^(j / 32), less j * 2^47. Adding (32 n + j) * 2^47 then gives 2^(n + j / 32).
alignas(256) [[maybe_unused]] static __device__ const uint64_t exp2_steps[32] = {
    0x3ff0000000000000, 0x3fefd9b0d3158574, 0x3fefb5586cf9890f, 0x3fef9301d0125b51,
    0x3fef72b83c7d517b, 0x3fef54873168b9aa, 0x3fef387a6e756238, 0x3fef1e9df51fdee1,
    0x3fef06fe0a31b715, 0x3feef1a7373aa9cb, 0x3feedea64c123422, 0x3feece086061892d,
    0x3feebfdad5362a27, 0x3feeb42b569d4f82, 0x3feeab07dd485429, 0x3feea47eb03a5585,
    0x3feea09e667f3bcd, 0x3fee9f75e8ec5f74, 0x3feea11473eb0187, 0x3feea589994cce13,
    0x3feeace5422aa0db, 0x3feeb737b0cdc5e5, 0x3feec49182a3f090, 0x3feed503b23e255d,
    0x3feee89f995ad3ad, 0x3feeff76f2fb5e47, 0x3fef199bdd85529c, 0x3fef3720dcef9069,
    0x3fef5818dcfba487, 0x3fef7c97337b9b5f, 0x3fefa4afa2a490da, 0x3fefd0765b6e4540};
#endif

#ifdef __CUDA_ARCH__
template <>
RDL_INLINE float gaussian(float square) {
  float result = 0;
  asm("ex2.approx.ftz.f32 %0, %1;"
      : "=f"(result)
      : "f"(square * static_cast<float>(-0.5 * log2_e)));
  return result;
}

// The f64 unit is the scarce one, so a table halves the polynomial and integers do the rest.
template <>
RDL_INLINE double gaussian(double square) {
  // Caps the square at 2046 ln 2, where the power below is exactly 0, by its leading bits. They are
  // counted from just past infinity's, so that NaN comes first and is left alone.
  constexpr unsigned vanishing = 0x409628b7, first_nan = 0x7ff00001;
  auto bits = bit_cast<uint2>(square);
  bits.y = min(bits.y - first_nan, vanishing - first_nan) + first_nan;
  const auto capped = bit_cast<double>(bits);

  constexpr double to_steps = -0.5 * log2_e * 32;
  const double shifted = fma(capped, to_steps, integer_shift<double>);
  const double fraction = fma(capped, to_steps, integer_shift<double> - shifted);
  const unsigned steps = bit_cast<uint2>(shifted).x;
  auto entry = bit_cast<uint2>(&exp2_steps[0]);
  entry.x |= steps % 32 * 8;  // The table's alignment spares a 64-bit addition.
  uint2 power = __ldg(bit_cast<const uint2*>(entry));
  power.y += steps << 15;
  return bit_cast<double>(power) * polynomial(fraction, 1.0, 0.02166084939249829,
                                              0.0002345961981994449, 1.6938509724285119e-06,
                                              9.172607532092245e-09, 3.9737238568525983e-11);
}
#endif

}  // namespace radialis::math
