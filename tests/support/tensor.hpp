// An array as a case describes it, on the host.
#pragma once

#include <limits>
#include <string>

#include "support/layout.hpp"

// Doubles hold every value of every dtype that the cases use, so nothing here is a template.
using Values = std::vector<double>;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

struct Tensor {
  Shape shape;
  Values values;  // in C order
  Layout layout = Layout::kPacked;
};

template <class T>
int64_t length(const std::vector<T>& items) {
  return static_cast<int64_t>(items.size());
}

int64_t element_count(const Shape& shape);
Tensor filled(const Shape& shape, double value, Layout layout = Layout::kPacked);
Tensor vector_of(const Values& values);
Values joined(const std::vector<Values>& parts);
bool all_nan(const Values& values);

std::string describe(const Shape& shape);
std::string describe(const Tensor& tensor);
