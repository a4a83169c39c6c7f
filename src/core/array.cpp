#include "core/array.hpp"

#include <algorithm>
#include <cstdlib>
#include <ostream>

namespace radialis {

Shape::Shape(std::initializer_list<int64_t> list) : rank(static_cast<int>(list.size())) {
  std::copy(list.begin(), list.end(), extents.begin());
}

bool Shape::operator==(const Shape& other) const {
  return rank == other.rank &&
         std::equal(extents.begin(), extents.begin() + rank, other.extents.begin());
}

int64_t Shape::elements() const {
  int64_t product = 1;
  for (int axis = 0; axis < rank; ++axis) product *= extents[axis];
  return product;
}

std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  stream << '(';
  for (int axis = 0; axis < shape.rank; ++axis) stream << (axis > 0 ? ", " : "") << shape[axis];
  return stream << ')';
}

const char* dtype_name(rdl_dtype dtype) {
  constexpr std::array names{"RDL_F32", "RDL_F64", "RDL_I32", "RDL_I64"};
  return names.at(dtype - RDL_F32);
}

Array Array::in_c_order(void* data, rdl_dtype dtype, const Shape& shape) {
  Array array{data, dtype, shape, {}};
  int64_t stride = 1;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    array.strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return array;
}

bool Array::is_c_order() const {
  return is_same_view(in_c_order(data, dtype, shape));
}

bool Array::is_same_view(const Array& other) const {
  if (data != other.data || dtype != other.dtype || !(shape == other.shape)) return false;
  for (int axis = 0; axis < rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != other.strides[axis]) return false;
  }
  return true;
}

Array Array::with_axis(int axis, int64_t extent, int64_t stride) const {
  Array result = *this;
  for (int moved = axis; moved < rank(); ++moved) {
    result.shape[moved + 1] = shape[moved];
    result.strides[moved + 1] = strides[moved];
  }
  result.shape[axis] = extent;
  result.strides[axis] = stride;
  ++result.shape.rank;
  return result;
}

Array Array::without_axis(int axis) const {
  Array result = *this;
  for (int moved = axis + 1; moved < rank(); ++moved) {
    result.shape[moved - 1] = shape[moved];
    result.strides[moved - 1] = strides[moved];
  }
  --result.shape.rank;
  return result;
}

Array Array::with_axes_swapped(int first, int second) const {
  Array result = *this;
  std::swap(result.shape[first], result.shape[second]);
  std::swap(result.strides[first], result.strides[second]);
  return result;
}

void coalesce(std::initializer_list<Array*> arrays) {
  const Array& lead = **arrays.begin();
  const auto for_each = [&](auto change) {
    for (Array* array : arrays) {
      if (array != nullptr) change(*array);
    }
  };

  for (int axis = lead.rank() - 1; axis >= 0; --axis) {
    if (lead.shape[axis] == 1) for_each([&](Array& a) { a = a.without_axis(axis); });
  }
  if (lead.rank() == 0) for_each([](Array& a) { a = a.with_axis(0, 1, 1); });

  for (int outer = 0; outer < lead.rank(); ++outer) {
    for (int inner = outer + 1; inner < lead.rank(); ++inner) {
      if (std::abs(lead.strides[outer]) < std::abs(lead.strides[inner])) {
        for_each([&](Array& a) { a = a.with_axes_swapped(outer, inner); });
      }
    }
  }

  for (int inner = lead.rank() - 1; inner > 0; --inner) {
    bool continues = true;
    for_each([&](Array& a) {
      continues = continues && a.strides[inner - 1] == a.strides[inner] * a.shape[inner];
    });
    if (!continues) continue;
    for_each([&](Array& a) {
      a.shape[inner] *= a.shape[inner - 1];
      a = a.without_axis(inner - 1);
    });
  }
}

}  // namespace radialis
