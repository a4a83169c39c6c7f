#include "api/checks.hpp"

#include "core/overlap.hpp"

namespace radialis::api {

const Array& Operands::take(const rdl_buffer* buffer, const char* name) {
  require(not_null(buffer, name).backend.get() == &backend_, name,
          " belongs to another context; make all of a call's handles in one");
  backend_.use(buffer->memory);
  taken_.at(count_++) = {&buffer->array, name};
  return buffer->array;
}

const Array& Operands::checked_as_output() const {
  const Array& array = *taken_[count_ - 1].array;
  const char* name = taken_[count_ - 1].name;
  require_distinct_elements(array, name);
  for (int i = 0; i < count_ - 1; ++i) {
    require(!provably_overlap(array, *taken_[i].array), name, " overlaps ", taken_[i].name,
            "; give an output memory of its own");
  }
  return array;
}

const Array& Operands::real_input(const rdl_buffer* buffer, const char* name) {
  const Array& array = take(buffer, name);
  require(is_real(array.dtype), name, " has dtype ", dtype_name(array.dtype),
          ", but it must be RDL_F32 or RDL_F64");
  for (int i = 0; i < count_ - 1; ++i) {
    const rdl_dtype other = taken_[i].array->dtype;
    require(!is_real(other) || other == array.dtype, name, " has dtype ", dtype_name(array.dtype),
            ", but ", taken_[i].name, " has ", dtype_name(other), "; give them the same one");
  }
  return array;
}

const Array& Operands::real_output(const rdl_buffer* buffer, const char* name) {
  real_input(buffer, name);
  return checked_as_output();
}

const Array& Operands::index_input(const rdl_buffer* buffer, const char* name) {
  const Array& array = take(buffer, name);
  require(is_integer(array.dtype), name, " has dtype ", dtype_name(array.dtype),
          ", but it must be RDL_I32 or RDL_I64");
  return array;
}

const Array& Operands::index_output(const rdl_buffer* buffer, const char* name) {
  index_input(buffer, name);
  return checked_as_output();
}

void require_shape(const Array& array, const char* name, const Shape& expected,
                   const char* meaning) {
  require(array.shape == expected, name, " has shape ", array.shape, ", but it must be ", meaning,
          " = ", expected);
}

void require_rank(const Array& array, const char* name, int lowest, int highest,
                  const char* meaning) {
  require(array.rank() >= lowest && array.rank() <= highest, name, " has shape ", array.shape,
          ", but it must be ", meaning);
}

void require_distinct_elements(const Array& array, const char* name) {
  require(!provably_overlaps_itself(array), name,
          " overlaps itself: its strides put two elements at one address, which only an input may");
}

}  // namespace radialis::api
