// What a neighbour list gives after an update.
#include "api/checks.hpp"

using namespace radialis;
using namespace radialis::api;

namespace {

const NeighborList& updated_list(const rdl_neighbors* neighbors) {
  const NeighborList& list = not_null(neighbors, "neighbors").list;
  require(list.updated(), "neighbors has no results yet; call rdl_neighbors_update first");
  return list;
}

Array field_array(const NeighborList::Results& results, rdl_field field) {
  const Graph& graph = *results.graph;
  const EdgeFields& fields = results.fields;
  if (field == RDL_DISTANCES)
    return Array::in_c_order(fields.distances, fields.dtype, {graph.edges});
  if (field == RDL_ROW_STARTS)
    return Array::in_c_order(graph.row_starts, RDL_I64, {graph.rows + 1});
  if (field == RDL_COLUMNS) return Array::in_c_order(graph.edge_columns, RDL_I32, {graph.edges});
  const bool vectors = field == RDL_VECTORS;
  require(vectors ? results.layout.vectors : results.layout.shifts, "field is ",
          vectors ? "RDL_VECTORS" : "RDL_SHIFTS",
          ", which the latest update did not make; call rdl_neighbors_request before the update");
  return Array::in_c_order(vectors ? fields.vectors : fields.shifts,
                           vectors ? fields.dtype : RDL_I32, {graph.edges, fields.dimensions});
}

}  // namespace

rdl_status rdl_neighbors_edge_count(const rdl_neighbors* neighbors, int64_t* out) {
  return on_backend(__func__, neighbors, "neighbors", [&](Backend& backend) {
    const NeighborList& list = updated_list(neighbors);
    int64_t& count = not_null(out, "out");
    const SearchOutcome outcome = list.outcome();
    if (!outcome.fault) count = outcome.edges;
    // An earlier replay may have needed more than the latest.
    backend.deferred_faults().report(backend, &count);
    if (outcome.fault) refuse(outcome.fault, "the latest update has no count, because ");
  });
}

rdl_status rdl_neighbors_graph(const rdl_neighbors* neighbors, rdl_graph** out) {
  return guarded(__func__, [&] {
    const NeighborList& list = updated_list(neighbors);
    rdl_graph*& result = not_null(out, "out");
    result = new rdl_graph{neighbors->backend, list.results().graph, list.lease()};
  });
}

rdl_status rdl_neighbors_field(const rdl_neighbors* neighbors, rdl_field field, rdl_buffer** out) {
  return guarded(__func__, [&] {
    const NeighborList& list = updated_list(neighbors);
    require_field(field);
    rdl_buffer*& result = not_null(out, "out");
    const NeighborList::Results& results = list.results();
    const bool of_graph = field == RDL_ROW_STARTS || field == RDL_COLUMNS;
    const Array array = field_array(results, field);
    result = new rdl_buffer{neighbors->backend, array,
                            of_graph ? results.graph->storage : results.storage, list.lease()};
  });
}

rdl_status rdl_neighbors_backward(const rdl_neighbors* neighbors, const rdl_buffer* grad_distances,
                                  const rdl_buffer* grad_vectors, rdl_update update,
                                  rdl_buffer* grad_positions, rdl_buffer* grad_queries,
                                  rdl_buffer* grad_strain) {
  return on_backend(__func__, neighbors, "neighbors", [&](Backend& backend) {
    const NeighborList& list = updated_list(neighbors);
    require_set_or_add(update);
    const NeighborList::Layout& layout = list.results().layout;
    const int64_t edges = list.results().graph->edges;
    const int64_t dimensions = layout.dimensions;
    require(grad_queries == nullptr || layout.has_queries,
            "grad_queries is given, but the latest update had no queries");

    Operands operands(backend);
    const auto take = [&](const rdl_buffer* buffer, const char* name, bool output,
                          const Shape& shape, const char* meaning) -> std::optional<Array> {
      if (buffer == nullptr) return std::nullopt;
      const Array& array =
          output ? operands.real_output(buffer, name) : operands.real_input(buffer, name);
      require(array.dtype == layout.dtype, name, " has dtype ", dtype_name(array.dtype),
              ", but the positions had ", dtype_name(layout.dtype));
      // One system needs no batch axis.
      if (shape.rank == 3 && shape[0] == 1 && array.rank() == 2) {
        require_shape(array, name, {dimensions, dimensions}, "(D, D)");
        return array.with_axis(0, 1, 0);
      }
      require_shape(array, name, shape, meaning);
      return array;
    };
    NeighborGradients gradients{};
    gradients.update = update;
    gradients.by_distances = take(grad_distances, "grad_distances", false, {edges}, "(edges)");
    gradients.by_vectors =
        take(grad_vectors, "grad_vectors", false, {edges, dimensions}, "(edges, D)");
    gradients.by_positions =
        take(grad_positions, "grad_positions", true, {layout.columns, dimensions}, "(N, D)");
    gradients.by_queries =
        take(grad_queries, "grad_queries", true, {layout.rows, dimensions}, "(Q, D)");
    gradients.by_strain = take(grad_strain, "grad_strain", true,
                               {layout.systems, dimensions, dimensions}, "(S, D, D)");
    list.backward(backend, gradients);
  });
}
