#include "support/random.hpp"

// SplitMix64 (Steele, Lea and Flood, 2014).
uint64_t Random::bits() {
  state_ += 0x9e3779b97f4a7c15U;
  uint64_t mixed = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
  return mixed ^ (mixed >> 31U);
}

int64_t Random::integer(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(bits() % static_cast<uint64_t>(high - low + 1));
}

double Random::uniform(double low, double high) {
  return low + (high - low) * static_cast<double>(bits() >> 11U) * 0x1p-53;
}

double Random::normal() {
  double sum = 0;
  for (int term = 0; term < 3; ++term) sum += uniform(-1, 1);
  return sum;
}

Tensor Random::uniform(const Shape& shape, double low, double high) {
  Tensor tensor = filled(shape, 0);
  for (double& value : tensor.values) value = uniform(low, high);
  return tensor;
}

Tensor Random::normal(const Shape& shape, double deviation) {
  Tensor tensor = filled(shape, 0);
  for (double& value : tensor.values) value = deviation * normal();
  return tensor;
}

Tensor Random::output(const Shape& shape, rdl_update update) {
  Tensor tensor = update == RDL_SET ? filled(shape, kNaN) : uniform(shape, -0.5, 0.5);
  tensor.layout = output_layout();
  return tensor;
}
