// Seeded inputs that are the same with every standard library.
#pragma once

#include <radialis.h>

#include "support/tensor.hpp"

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // Both ends are included.
  int64_t integer(int64_t low, int64_t high);
  bool one_in(int64_t n) { return integer(1, n) == 1; }
  double uniform(double low, double high);
  // Bell-shaped, with mean 0 and variance 1.
  double normal();

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[integer(0, length(choices) - 1)];
  }

  Tensor uniform(const Shape& shape, double low, double high);
  Tensor normal(const Shape& shape, double deviation = 1);

  // Packed comes up often, because it is the layout that takes the fast paths.
  Layout input_layout() { return one_in(3) ? Layout::kPacked : pick(input_layouts()); }
  Layout output_layout() { return one_in(3) ? Layout::kPacked : pick(output_layouts()); }

  // An output in any layout: NaN for RDL_SET, else values within 1/2 of 0.
  Tensor output(const Shape& shape, rdl_update update);

 private:
  uint64_t bits();

  uint64_t state_;
};
