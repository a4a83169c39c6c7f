#include "support/tensor.hpp"

#include <algorithm>
#include <cmath>

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) count *= extent;
  return count;
}

Tensor filled(const Shape& shape, double value, Layout layout) {
  return {shape, Values(element_count(shape), value), layout};
}

Tensor vector_of(const Values& values) {
  return {{length(values)}, values};
}

Values joined(const std::vector<Values>& parts) {
  Values all;
  for (const Values& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

bool all_nan(const Values& values) {
  return std::all_of(values.begin(), values.end(), [](double value) { return std::isnan(value); });
}

std::string describe(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + ")";
}

std::string describe(const Tensor& tensor) {
  return describe(tensor.shape) + " " + name_of(tensor.layout);
}
