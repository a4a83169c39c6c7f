#include "support/array.hpp"

#include <doctest/doctest.h>

#include "support/compare.hpp"

namespace {

constexpr double kFiniteGuard = -77;

}  // namespace

double as_stored(double value, rdl_dtype dtype) {
  return dtype == RDL_F32 ? static_cast<float>(value) : value;
}

Array::Array(const Target& target, rdl_dtype dtype, const Tensor& tensor, double guard)
    : placement_(place(tensor.shape, tensor.layout)),
      initial_(tensor),
      initial_allocation_(placement_.allocation, guard),
      allocation_(make_buffer(target, dtype, {placement_.allocation})),
      view_(window(target, allocation_, placement_.origin, tensor.shape, placement_.strides)) {
  const std::vector<int64_t>& offsets = placement_.offsets;
  REQUIRE(tensor.values.size() == offsets.size());
  for (size_t i = 0; i < offsets.size(); ++i) {
    initial_allocation_[offsets[i]] = as_stored(tensor.values[i], dtype);
  }
  for (size_t i = 0; i < offsets.size(); ++i) initial_.values[i] = initial_allocation_[offsets[i]];
  reset();
}

Array Array::input(const Target& target, const Tensor& tensor) {
  return {target, target.real, tensor, kNaN};
}

std::optional<Array> Array::optional_input(const Target& target,
                                           const std::optional<Tensor>& tensor) {
  if (!tensor) return std::nullopt;
  return input(target, *tensor);
}

Array Array::output(const Target& target, const Tensor& tensor) {
  return {target, target.real, tensor, kFiniteGuard};
}

Array Array::indices(const Target& target, rdl_dtype dtype, const Tensor& tensor) {
  return {target, dtype, tensor, kFiniteGuard};
}

Values Array::read() const {
  Values allocation = download(allocation_);
  Values values(placement_.offsets.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const int64_t offset = placement_.offsets[i];
    values[i] = allocation[offset];
    allocation[offset] = initial_allocation_[offset];
  }
  const int64_t changed = first_difference(allocation, initial_allocation_);
  REQUIRE_MESSAGE(changed == kNoDifference, "a guard of ", describe(initial_),
                  " changed at offset ", changed - placement_.origin, ", strides ",
                  describe(placement_.strides));
  return values;
}

bool Array::untouched() const {
  return same_bits(read(), initial_.values);
}

std::vector<Array> bystanders(const Target& target) {
  std::vector<Array> arrays;
  for (int64_t size = 1; size <= 1 << 20; size *= 2) arrays.push_back(zeros(target, {size}));
  return arrays;
}
