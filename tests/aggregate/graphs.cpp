#include "aggregate/graphs.hpp"

#include <algorithm>
#include <cmath>

#include "support/array.hpp"
#include "support/status.hpp"

Tensor index_tensor(const Indices& indices, int32_t base, Layout layout) {
  Tensor tensor = filled({length(indices)}, base, layout);
  for (size_t i = 0; i < indices.size(); ++i) tensor.values[i] += static_cast<double>(indices[i]);
  return tensor;
}

Graph make_graph(const Target& target, const Csr& csr, const IndexFormat& format) {
  const Array row_ptr =
      Array::indices(target, format.row_ptr, index_tensor(csr.row_ptr, format.base, format.layout));
  const Array col_idx =
      Array::indices(target, format.col_idx, index_tensor(csr.col_idx, format.base, format.layout));
  rdl_graph* graph = nullptr;
  REQUIRE_OK(rdl_graph_create(target.context(), row_ptr.get(), col_idx.get(), csr.columns,
                              format.base, &graph));
  Graph owner(graph);
  // The graph keeps its own copy, so this must not matter.
  REQUIRE_OK(rdl_buffer_fill(row_ptr.get(), 0));
  REQUIRE_OK(rdl_buffer_fill(col_idx.get(), 0));
  return owner;
}

Csr small_graph() {
  return {{0, 0, 3, 3, 5, 5}, {2, 0, 2, 1, 0}, 3};
}

Csr graph_of_degrees(Random& random, const Indices& degrees, int64_t columns) {
  Csr csr;
  csr.columns = columns;
  for (const int64_t degree : degrees) csr.row_ptr.push_back(csr.row_ptr.back() + degree);
  csr.col_idx.resize(csr.row_ptr.back());
  for (int64_t& column : csr.col_idx) column = random.integer(0, columns - 1);
  return csr;
}

Csr even_graph(Random& random, int64_t rows, int64_t low, int64_t high) {
  Indices degrees(rows);
  for (int64_t& degree : degrees) degree = random.integer(low, high);
  return graph_of_degrees(random, degrees, rows);
}

Csr banded_graph(Random& random, int64_t rows, int64_t low, int64_t high) {
  Csr csr = even_graph(random, rows, low, high);
  for (int64_t row = 0; row < rows; ++row) {
    const auto first = csr.col_idx.begin() + csr.row_ptr[row];
    const auto last = csr.col_idx.begin() + csr.row_ptr[row + 1];
    std::generate(first, last, [&] { return (row + random.integer(0, 2 * high)) % rows; });
    std::sort(first, last);
  }
  return csr;
}

Csr power_law_graph(Random& random, int64_t rows, int64_t longest) {
  Indices degrees(rows);
  for (int64_t& degree : degrees) {
    const double pareto = 2 * std::pow(random.uniform(1e-9, 1), -0.85) - 2;
    degree = std::min(static_cast<int64_t>(pareto), longest);
  }
  degrees[random.integer(0, rows - 1)] = longest;
  return graph_of_degrees(random, degrees, rows);
}
