#include "support/tensor.hpp"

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

std::string describe(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + ")";
}

std::string describe(const Tensor& tensor) {
  return describe(tensor.shape) + " " + name_of(tensor.layout);
}
