#include "api/checks.hpp"

#include "core/overlap.hpp"

namespace radialis::api {
namespace {

void require_current(const Lease& lease, const char* name) {
  require(!lease.expired(), name,
          " belongs to an earlier update of its neighbour list; ask the list for it again");
}

}  // namespace

const Array& current_array(const rdl_buffer* buffer, const char* name) {
  require_current(not_null(buffer, name).lease, name);
  return buffer->array;
}

const Graph& current_graph(const rdl_graph* graph) {
  require_current(not_null(graph, "graph").lease, "graph");
  return *graph->graph;
}

const Array& writable_array(const rdl_buffer* buffer, const char* name) {
  require(!not_null(buffer, name).lease.borrowed(), name,
          " is a neighbour list's field, which is read-only; write to a buffer of your own");
  require(!provably_overlaps_itself(buffer->array), name,
          " overlaps itself: its strides put two elements at one address, which only an input may");
  return buffer->array;
}

const Array& Operands::take(const rdl_buffer* buffer, const char* name) {
  require(not_null(buffer, name).backend.get() == &backend_, name,
          " belongs to another context; make all of a call's handles in one");
  backend_.use(buffer->memory);
  taken_.at(count_++) = {&current_array(buffer, name), name};
  return buffer->array;
}

const Array& Operands::checked_as_output(const rdl_buffer* buffer) const {
  const char* name = taken_[count_ - 1].name;
  const Array& array = writable_array(buffer, name);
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
  return checked_as_output(buffer);
}

const Array& Operands::index_input(const rdl_buffer* buffer, const char* name) {
  const Array& array = take(buffer, name);
  require(is_integer(array.dtype), name, " has dtype ", dtype_name(array.dtype),
          ", but it must be RDL_I32 or RDL_I64");
  return array;
}

const Array& Operands::index_output(const rdl_buffer* buffer, const char* name) {
  index_input(buffer, name);
  return checked_as_output(buffer);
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

void require_cutoff(double cutoff) {
  require(cutoff >= 1e-30 && cutoff <= 1e30, "cutoff is ", cutoff,
          ", but it must be positive, from 1e-30 to 1e30");
}

void require_field(rdl_field field) {
  require(field >= RDL_DISTANCES && field <= RDL_COLUMNS, "field is ", field,
          ", but it must be RDL_DISTANCES, RDL_VECTORS, RDL_SHIFTS, RDL_ROW_STARTS or RDL_COLUMNS");
}

void require_set_or_add(rdl_update update) {
  require(update == RDL_SET || update == RDL_ADD, "update is ", update,
          ", but it must be RDL_SET or RDL_ADD");
}

}  // namespace radialis::api
