#include "core/aggregate.hpp"

#include "core/backend.hpp"
#include "core/transfer.hpp"

namespace radialis {

void aggregate(Backend& backend, const Graph& graph, const Array* weights, const Array& x,
               rdl_update update, const Array& out) {
  if (out.empty()) return;
  backend.use(graph.storage);
  const auto in_rows = [&](const Array& input) {
    return input.has_unit_stride(input.rank() - 1) ? input : pack(backend, input);
  };
  const void* edge_weights = weights != nullptr ? in_rows(*weights).data : nullptr;
  const Array features = in_rows(x);
  write_in_rows(backend, out, update, [&](const Array& rows, rdl_update how) {
    backend.aggregate({graph, edge_weights, features, how, rows});
  });
}

}  // namespace radialis
