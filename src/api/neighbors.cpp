// Setting up and updating a neighbour list.
#include "api/checks.hpp"

using namespace radialis;
using namespace radialis::api;

namespace {

const Array& checked_points(Operands& operands, const rdl_buffer* buffer, const char* name) {
  const Array& points = operands.real_input(buffer, name);
  require_rank(points, name, 2, 2, "(points, D)");
  require(points.shape[1] >= 1 && points.shape[1] <= 3, name, " has shape ", points.shape,
          ", but its last extent, the dimension, must be 1, 2 or 3");
  require(points.shape[0] <= Graph::most_nodes, name, " has ", points.shape[0],
          " points, which is past the limit of 2^31 - 1");
  return points;
}

// As (S, D, D).
Array checked_cells(const Array& cells, int64_t systems, int64_t dimensions) {
  require_rank(cells, "cells", 2, 3, "(D, D) or (S, D, D)");
  if (cells.rank() == 3 && cells.shape[0] != 1) {
    require_shape(cells, "cells", {systems, dimensions, dimensions}, "(S, D, D)");
    return cells;
  }
  const Array cell = cells.rank() == 3 ? cells.without_axis(0) : cells;
  require_shape(cell, "cells", {dimensions, dimensions}, "(D, D)");
  return cell.with_axis(0, systems, 0);
}

template <class Change>
rdl_status set(const char* call, rdl_neighbors* neighbors, Change change) {
  return guarded(call, [&] { change(not_null(neighbors, "neighbors").list.settings); });
}

}  // namespace

rdl_status rdl_neighbors_create(rdl_context* context, double cutoff, rdl_neighbors** out) {
  return guarded(__func__, [&] {
    not_null(context, "context");
    require_cutoff(cutoff);
    rdl_neighbors*& result = not_null(out, "out");
    result = new rdl_neighbors{context->backend, NeighborList(cutoff)};
  });
}

void rdl_neighbors_destroy(rdl_neighbors* neighbors) {
  delete neighbors;
}

rdl_status rdl_neighbors_set_periodic(rdl_neighbors* neighbors, const int32_t periodic[3]) {
  return set(__func__, neighbors, [&](NeighborList::Settings& settings) {
    not_null(periodic, "periodic");
    for (int axis = 0; axis < 3; ++axis) settings.periodic.at(axis) = periodic[axis] != 0;
  });
}

rdl_status rdl_neighbors_set_half(rdl_neighbors* neighbors, int32_t half) {
  return set(__func__, neighbors,
             [&](NeighborList::Settings& settings) { settings.half = half != 0; });
}

rdl_status rdl_neighbors_request(rdl_neighbors* neighbors, rdl_field field) {
  return set(__func__, neighbors, [&](NeighborList::Settings& settings) {
    require_field(field);
    settings.vectors = settings.vectors || field == RDL_VECTORS;
    settings.shifts = settings.shifts || field == RDL_SHIFTS;
  });
}

rdl_status rdl_neighbors_reserve(rdl_neighbors* neighbors, int64_t edges) {
  return set(__func__, neighbors, [&](NeighborList::Settings& settings) {
    require(edges >= 0 && edges <= NeighborList::most_edges, "edges is ", edges,
            ", but it must be from 0 to the limit of 2^32 - 1");
    settings.reserved = edges;
  });
}

rdl_status rdl_neighbors_update(rdl_neighbors* neighbors, const rdl_buffer* positions,
                                const rdl_buffer* queries, const rdl_buffer* cells,
                                const rdl_buffer* systems) {
  return on_backend(__func__, neighbors, "neighbors", [&](Backend& backend) {
    Operands operands(backend);
    const Array& points = checked_points(operands, positions, "positions");
    const int64_t dimensions = points.shape[1];

    const Array* asking = nullptr;
    if (queries != nullptr) {
      asking = &checked_points(operands, queries, "queries");
      require_shape(*asking, "queries", {asking->shape[0], dimensions}, "(Q, D)");
      require(!neighbors->list.settings.half,
              "queries is given, but the list is half, and a query's edges have no reverse to "
              "leave out; use a full list");
    }
    const Array* ranges = nullptr;
    if (systems != nullptr) {
      ranges = &operands.index_input(systems, "systems");
      require_rank(*ranges, "systems", 2, 2, "(S, 3)");
      require_shape(*ranges, "systems", {ranges->shape[0], 3}, "(S, 3)");
      require(ranges->shape[0] <= Graph::most_nodes, "systems has ", ranges->shape[0],
              " rows, which is past the limit of 2^31 - 1");
    }
    Array lattices;
    if (cells != nullptr) {
      lattices = checked_cells(operands.real_input(cells, "cells"),
                               ranges != nullptr ? ranges->shape[0] : 1, dimensions);
    }
    neighbors->list.update(backend, points, asking, cells != nullptr ? &lattices : nullptr, ranges);
  });
}
