#include "api/checks.hpp"

using namespace radialis;
using namespace radialis::api;

namespace {

constexpr int64_t most_features = int64_t{1} << 27;

}  // namespace

rdl_status rdl_aggregate(const rdl_graph* graph, rdl_reduction reduction, const rdl_buffer* weights,
                         const rdl_buffer* x, rdl_update update, rdl_buffer* out) {
  return on_backend(__func__, graph, "graph", [&](Backend& backend) {
    require(reduction == RDL_SUM, "reduction is ", reduction, ", but it must be RDL_SUM");
    require_set_or_add(update);
    const Graph& csr = current_graph(graph);
    Operands operands(backend);
    const Array* factors = weights != nullptr ? &operands.real_input(weights, "weights") : nullptr;
    const Array& features = operands.real_input(x, "x");
    const Array& sums = operands.real_output(out, "out");

    if (factors != nullptr) require_shape(*factors, "weights", {csr.edges}, "(edges)");
    require_rank(features, "x", 2, 2, "(columns, F)");
    require_shape(features, "x", {csr.columns, features.shape[1]}, "(columns, F)");
    require(features.shape[1] <= most_features, "x has ", features.shape[1],
            " features, which is past the limit of 2^27; aggregate them in parts");
    require_shape(sums, "out", {csr.rows, features.shape[1]}, "(rows, F)");
    aggregate(backend, csr, factors, features, update, sums);
  });
}
