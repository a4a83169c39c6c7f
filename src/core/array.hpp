// The description of a strided array. It owns no memory.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>

#include "radialis.h"

namespace radialis {

using Extents = std::array<int64_t, RDL_MAX_RANK>;

struct Shape {
  int rank = 0;
  Extents extents{};

  Shape() = default;
  Shape(std::initializer_list<int64_t> list);
  int64_t operator[](int axis) const { return extents[axis]; }
  int64_t& operator[](int axis) { return extents[axis]; }
  bool operator==(const Shape& other) const;
  int64_t elements() const;
};

std::ostream& operator<<(std::ostream& stream, const Shape& shape);

constexpr bool is_real(rdl_dtype dtype) {
  return dtype == RDL_F32 || dtype == RDL_F64;
}
constexpr bool is_integer(rdl_dtype dtype) {
  return dtype == RDL_I32 || dtype == RDL_I64;
}
constexpr int64_t element_bytes(rdl_dtype dtype) {
  return dtype == RDL_F32 || dtype == RDL_I32 ? 4 : 8;
}
const char* dtype_name(rdl_dtype dtype);

struct Array {
  void* data = nullptr;
  rdl_dtype dtype = RDL_F32;
  Shape shape;
  Extents strides{};  // In elements.

  static Array in_c_order(void* data, rdl_dtype dtype, const Shape& shape);

  int rank() const { return shape.rank; }
  bool empty() const { return shape.elements() == 0; }
  int64_t packed_bytes() const { return shape.elements() * element_bytes(dtype); }
  bool is_c_order() const;
  bool has_unit_stride(int axis) const { return strides[axis] == 1 || shape[axis] <= 1; }
  bool is_same_view(const Array& other) const;

  Array with_axis(int axis, int64_t extent, int64_t stride) const;
  Array without_axis(int axis) const;
  Array with_axes_swapped(int first, int second) const;
};

// Reorders and merges the axes of arrays of one shape, alike in all, so that they have as few as
// possible (at least one) and the first array's strides fall from axis to axis. Nulls are skipped.
void coalesce(std::initializer_list<Array*> arrays);

// Calls `body` with a zero of the C++ type for `dtype`.
template <class Body>
void with_real_type(rdl_dtype dtype, Body&& body) {
  dtype == RDL_F32 ? body(float{}) : body(double{});
}
template <class Body>
void with_integer_type(rdl_dtype dtype, Body&& body) {
  dtype == RDL_I32 ? body(int32_t{}) : body(int64_t{});
}
template <class Body>
void with_type(rdl_dtype dtype, Body&& body) {
  is_real(dtype) ? with_real_type(dtype, body) : with_integer_type(dtype, body);
}

}  // namespace radialis
