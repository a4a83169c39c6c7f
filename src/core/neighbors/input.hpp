// What a search reads, and the checks on it that can only be made where the back end runs.
#pragma once

#include "core/graph.hpp"
#include "core/neighbors/outcome.hpp"
#include "math/bins.hpp"

namespace radialis {

// Rows of up to three real numbers, of either precision and with any strides.
struct VectorList {
  const void* data = nullptr;
  int64_t count = 0;
  int64_t stride = 0;
  int64_t axis_stride = 0;
  int dimensions = 0;
  bool wide = false;

  VectorList() = default;
  // Of the array's last two axes.
  explicit VectorList(const Array& array)
      : data(array.data),
        count(array.shape[array.rank() - 2]),
        stride(array.strides[array.rank() - 2]),
        axis_stride(array.strides[array.rank() - 1]),
        dimensions(static_cast<int>(array.shape[array.rank() - 1])),
        wide(array.dtype == RDL_F64) {}

  // `offset` counts elements.
  RDL_INLINE math::Vector at(int64_t index, int64_t offset = 0) const {
    math::Vector vector{};
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= dimensions) break;
      const int64_t element = offset + index * stride + axis * axis_stride;
      vector[axis] = wide ? static_cast<const double*>(data)[element]
                          : static_cast<const float*>(data)[element];
    }
    return vector;
  }
};

struct SystemRange {
  int64_t first;
  int64_t rows;  // Of its own points, or of queries.
  int64_t points;
};

struct SearchInput {
  double cutoff;
  bool half;
  bool periodic[3];
  int64_t most_edges;  // More is a fault, to be found without counting them all.

  VectorList positions;
  bool has_queries;
  VectorList queries;
  VectorList cells;  // The first one's vectors; null data for none.
  int64_t cell_stride;
  int64_t system_count;
  bool has_systems;
  IndexList systems;  // The first column.
  int64_t system_column_stride;

  RDL_INLINE int64_t rows() const { return has_queries ? queries.count : positions.count; }

  // As the caller gave it, unchecked.
  RDL_INLINE SystemRange range(int64_t system) const {
    if (!has_systems) return {0, rows(), positions.count};
    return {systems.at(system, 0), systems.at(system, system_column_stride),
            systems.at(system, 2 * system_column_stride)};
  }

  // All but whether the systems' queries add up to no more than there are.
  RDL_INLINE bool is_valid(int64_t system) const {
    const SystemRange own = range(system);
    if (own.first < 0 || own.points < 0 || own.points > positions.count - own.first) return false;
    if (own.rows < 0 || own.rows > (has_queries ? queries.count : own.points)) return false;
    if (system == 0) return true;
    const SystemRange before = range(system - 1);
    return before.first < 0 || before.points <= own.first - before.first;
  }

  // A system with no points has no pairs, so its cell is not read and its bins are open.
  RDL_INLINE SearchFault set_bins(int64_t system, math::Bins& bins) const {
    if (!is_valid(system)) return SearchFault::at(SearchFault::system_invalid, system);
    const int dimensions = positions.dimensions;
    math::Matrix cell{};
    bool any_vector = false;
    bool any_missing = false;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis >= dimensions || cells.data == nullptr || range(system).points == 0) break;
      const math::Vector vector = cells.at(axis, system * cell_stride);
      any_vector = any_vector || !vector.is_zero();
      if (!periodic[axis]) continue;
      any_missing = any_missing || vector.is_zero();
      cell[axis] = vector;
    }
    const math::CellFault fault = bins.set(cell, dimensions, cutoff);
    using math::CellFault;
    return SearchFault::at(fault == CellFault::not_finite ? SearchFault::cell_not_finite
                           : fault == CellFault::singular || (any_vector && any_missing)
                               ? SearchFault::cell_singular
                           : fault == CellFault::too_large ? SearchFault::cell_too_large
                           : fault == CellFault::too_small ? SearchFault::cell_too_small
                                                           : SearchFault::none,
                           system);
  }
};

RDL_INLINE SearchFault point_fault(math::PointFault fault, bool is_query, int64_t index) {
  if (fault == math::PointFault::none) return {};
  const bool far = fault == math::PointFault::too_far;
  return SearchFault::at(is_query
                             ? (far ? SearchFault::query_too_far : SearchFault::query_not_finite)
                         : far ? SearchFault::position_too_far
                               : SearchFault::position_not_finite,
                         index);
}

}  // namespace radialis
