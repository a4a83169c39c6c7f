#include <limits>

#include "api/checks.hpp"

using namespace radialis;
using namespace radialis::api;

namespace {

void check_index_base(int32_t index_base) {
  require(index_base == 0 || index_base == 1, "index_base is ", index_base,
          ", but it must be 0 or 1");
}

}  // namespace

rdl_status rdl_graph_create(rdl_context* context, const rdl_buffer* row_ptr,
                            const rdl_buffer* col_idx, int64_t columns, int32_t index_base,
                            rdl_graph** out) {
  return on_backend(__func__, context, "context", [&](Backend& backend) {
    Operands operands(backend);
    const Array& starts = operands.index_input(row_ptr, "row_ptr");
    const Array& targets = operands.index_input(col_idx, "col_idx");
    require_rank(starts, "row_ptr", 1, 1, "(rows + 1)");
    require_rank(targets, "col_idx", 1, 1, "(edges)");
    require(starts.shape[0] >= 1 && starts.shape[0] <= Graph::most_nodes + 1, "row_ptr has ",
            starts.shape[0], " entries, but it must have rows + 1, with rows from 0 to ",
            Graph::most_nodes);
    require(columns >= 0 && columns <= Graph::most_nodes, "columns is ", columns,
            ", but it must be from 0 to ", Graph::most_nodes);
    check_index_base(index_base);
    rdl_graph*& result = not_null(out, "out");
    auto graph = std::make_shared<Graph>(make_graph(backend, starts, targets, columns, index_base));
    result = new rdl_graph{context->backend, std::move(graph), {}};
  });
}

void rdl_graph_destroy(rdl_graph* graph) {
  delete graph;
}

rdl_status rdl_graph_sizes(const rdl_graph* graph, int64_t* rows, int64_t* columns,
                           int64_t* edges) {
  return guarded(__func__, [&] {
    const Graph& sized = current_graph(graph);
    if (rows != nullptr) *rows = sized.rows;
    if (columns != nullptr) *columns = sized.columns;
    if (edges != nullptr) *edges = sized.edges;
  });
}

rdl_status rdl_graph_indices(const rdl_graph* graph, int32_t index_base, rdl_buffer* row_ptr,
                             rdl_buffer* col_idx) {
  return on_backend(__func__, graph, "graph", [&](Backend& backend) {
    check_index_base(index_base);
    const Graph& csr = current_graph(graph);
    Operands operands(backend);
    const Array* starts = nullptr;
    const Array* targets = nullptr;
    if (row_ptr != nullptr) {
      starts = &operands.index_output(row_ptr, "row_ptr");
      require_shape(*starts, "row_ptr", {csr.rows + 1}, "(rows + 1)");
      require(
          starts->dtype == RDL_I64 || csr.edges + index_base <= std::numeric_limits<int32_t>::max(),
          "row_ptr has dtype RDL_I32, which cannot count ", csr.edges, " edges; use RDL_I64");
    }
    if (col_idx != nullptr) {
      targets = &operands.index_output(col_idx, "col_idx");
      require_shape(*targets, "col_idx", {csr.edges}, "(edges)");
    }
    backend.deferred_faults().report(backend);
    export_indices(backend, csr, index_base, starts, targets);
  });
}
