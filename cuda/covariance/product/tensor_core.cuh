// Inner products of 16 points with 8 on the tensor cores, one step of dimensions at a time.
//
// Lane 4g + t holds a quarter t of the step's dimensions: of points g and g + 8 on the left, as two
// words, and of point g on the right, as one. It gets the products of those two left points with
// right points 2t and 2t + 1.
#pragma once

#include <cuda_fp16.h>

#include "runtime/packet.cuh"

namespace radialis::cuda {

using Word = uint4;

template <class T>
struct TensorCore;

// An f32 number is split into two f16 ones, which keep 22 of its bits.
template <>
struct TensorCore<float> {
  static constexpr int step_dimensions = 16;
  static constexpr int stage_steps = 1;  // Between barriers.
  // Coordinates are enlarged so that the low halves stay clear of f16's subnormal numbers.
  static constexpr float magnification = 64;
  // Beyond it a coordinate may overflow f16, and the error in the distance is no longer small.
  static constexpr double largest_squared_norm = 0x1p16;

  // The error in a squared distance over |x|^2 + |y|^2; docs/covariance.md derives both numbers.
  static __device__ float relative_error(int chained_steps) {
#if __CUDA_ARCH__ >= 900
    constexpr int truncation = 10;
#else
    constexpr int truncation = 20;
#endif
    return 0x1p-24F * static_cast<float>(10 + truncation + chained_steps);
  }
  static constexpr float error_budget = 1.25e-6F;

  // Rounds `coordinates` to the values that the word holds.
  static __device__ Word encode(Packet<float>& coordinates) {
    unsigned high[2];
    unsigned low[2];
#pragma unroll
    for (int pair = 0; pair < 2; ++pair) {
      float* const two = coordinates.at + 2 * pair;
      const __half2 upper = __floats2half2_rn(two[0], two[1]);
      const float2 kept = __half22float2(upper);
      const __half2 lower = __floats2half2_rn(two[0] - kept.x, two[1] - kept.y);
      two[0] = kept.x + __low2float(lower);
      two[1] = kept.y + __high2float(lower);
      high[pair] = math::bit_cast<unsigned>(static_cast<__half2_raw>(upper));
      low[pair] = math::bit_cast<unsigned>(static_cast<__half2_raw>(lower));
    }
    return {high[0], high[1], low[0], low[1]};
  }

  // Turns the words of points g and g + 8 into the register order of a left operand.
  static __device__ void interleave(Word& a, Word& b) {
    const Word high{a.x, b.x, a.y, b.y};
    b = {a.z, b.z, a.w, b.w};
    a = high;
  }

  // Tensor cores truncate, so each step starts from 0 and is added outside, where it rounds.
  static __device__ void multiply_add(const Word& high, const Word& low, const Word& right,
                                      float* sums) {
    float step[4]{};
    mma(low, right.x, right.y, step);
    mma(high, right.z, right.w, step);
    mma(high, right.x, right.y, step);
#pragma unroll
    for (int i = 0; i < 4; ++i) sums[i] += step[i];
  }

 private:
  static __device__ void mma(const Word& a, unsigned b0, unsigned b1, float (&c)[4]) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
  }
};

template <>
struct TensorCore<double> {
  static constexpr int step_dimensions = 8;
  static constexpr int stage_steps = 2;
  static constexpr double magnification = 1;
  static constexpr double largest_squared_norm = 0x1p40;

  static __device__ double relative_error(int chained_steps) {
    return 0x1p-53 * (32 + step_dimensions * chained_steps);
  }
  static constexpr double error_budget = 5e-14;

  static __device__ Word encode(Packet<double>& coordinates) {
    return math::bit_cast<Word>(coordinates);
  }

  static __device__ void interleave(Word& a, Word& b) {
    const Word first{a.x, a.y, b.x, b.y};
    b = {a.z, a.w, b.z, b.w};
    a = first;
  }

  static __device__ void multiply_add(const Word& first, const Word& second, const Word& right,
                                      double* c) {
    const auto a = math::bit_cast<double2>(first);
    const auto next = math::bit_cast<double2>(second);
    const auto b = math::bit_cast<double2>(right);
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a.x), "d"(a.y), "d"(next.x), "d"(next.y), "d"(b.x), "d"(b.y));
#else
    mma(a.x, b.x, c[0], c[1]);
    mma(a.y, b.x, c[2], c[3]);
    mma(next.x, b.y, c[0], c[1]);
    mma(next.y, b.y, c[2], c[3]);
#endif
  }

  static __device__ void mma(double a, double b, double& c0, double& c1) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(c0), "+d"(c1)
        : "d"(a), "d"(b));
  }
};

}  // namespace radialis::cuda
