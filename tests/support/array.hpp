// A tensor in a context's memory, with guards in its margins and between its rows.
#pragma once

#include <optional>

#include "support/handles.hpp"

class Array {
 public:
  // Guarded by NaN, which spoils any result that reads outside the array.
  static Array input(const Target& target, const Tensor& tensor);
  static std::optional<Array> optional_input(const Target& target,
                                             const std::optional<Tensor>& tensor);
  // Guarded by a finite number, which even an addition would change.
  static Array output(const Target& target, const Tensor& tensor);
  static Array indices(const Target& target, rdl_dtype dtype, const Tensor& tensor);

  rdl_buffer* get() const { return view_.get(); }
  const Buffer& buffer() const { return view_; }
  const Shape& shape() const { return initial_.shape; }

  // The tensor as stored: rounded to the dtype, and repeated along an axis of stride 0.
  const Tensor& initial() const { return initial_; }

  // The present values. Fails the case if a guard has changed.
  Values read() const;
  bool untouched() const;
  void reset() const { upload(allocation_, initial_allocation_); }

 private:
  Array(const Target& target, rdl_dtype dtype, const Tensor& tensor, double guard);

  Placement placement_;
  Tensor initial_;
  Values initial_allocation_;
  Buffer allocation_;
  Buffer view_;
};

inline rdl_buffer* get_or_null(const std::optional<Array>& array) {
  return array ? array->get() : nullptr;
}

inline Array zeros(const Target& target, const Shape& shape) {
  return Array::input(target, filled(shape, 0));
}

// Arrays of many sizes, which take the place of any memory that has just been freed.
std::vector<Array> bystanders(const Target& target);

double as_stored(double value, rdl_dtype dtype);
