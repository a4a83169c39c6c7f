#include "core/graph.hpp"

#include <algorithm>
#include <vector>

#include "core/backend.hpp"
#include "core/error.hpp"
#include "core/transfer.hpp"

namespace radialis {
namespace {

int64_t read_entry(Backend& backend, const Array& indices, int64_t position) {
  int64_t entry = 0;
  with_integer_type(indices.dtype, [&](auto value) {
    const auto* data = static_cast<const decltype(value)*>(indices.data);
    backend.download(data + position * indices.strides[0], sizeof(value), &value);
    entry = value;
  });
  return entry;
}

[[noreturn]] void refuse_row_entry(Backend& backend, const Array& row_ptr,
                                   const GraphSource& source, int64_t position) {
  const int64_t entry = read_entry(backend, row_ptr, position);
  const auto refuse = [&](const auto&... reason) {
    fail(RDL_INVALID, "row_ptr[", position, "] is ", entry, reason...);
  };
  if (position == 0 && entry != source.base) {
    refuse(", but the first entry must equal index_base, ", source.base);
  }
  if (const int64_t before = read_entry(backend, row_ptr, std::max<int64_t>(position - 1, 0));
      entry < before) {
    refuse(", but the entry before it is ", before, "; row_ptr must never decrease");
  }
  fail(RDL_INVALID, "row_ptr[", position, "] is ", entry, ", but col_idx has ", source.edges,
       " entries, so row_ptr must end at ", source.edges + source.base);
}

template <class Stored>
void export_list(Backend& backend, const Stored* stored, int32_t base, const Array& to) {
  if (to.empty()) return;
  std::vector<Stored> entries(to.shape[0]);
  backend.download(stored, to.shape[0] * static_cast<int64_t>(sizeof(Stored)), entries.data());
  with_integer_type(to.dtype, [&](auto zero) {
    using Index = decltype(zero);
    std::vector<Index> counted(entries.size());
    std::transform(entries.begin(), entries.end(), counted.begin(),
                   [&](Stored entry) { return static_cast<Index>(entry) + base; });
    upload(backend, counted.data(), to);
  });
}

}  // namespace

Graph make_graph(Backend& backend, const Array& row_ptr, const Array& col_idx, int64_t columns,
                 int32_t base) {
  Graph graph;
  graph.rows = row_ptr.shape[0] - 1;
  graph.columns = columns;
  graph.edges = col_idx.shape[0];
  const GraphSource source{
      IndexList(row_ptr), IndexList(col_idx), graph.rows, columns, graph.edges, base};

  const IndexFaults faults = backend.load_graph(source, graph);
  if (faults.row_ptr != IndexFaults::none) {
    refuse_row_entry(backend, row_ptr, source, faults.row_ptr);
  }
  if (faults.col_idx != IndexFaults::none) {
    fail(RDL_INVALID, "col_idx[", faults.col_idx, "] is ",
         read_entry(backend, col_idx, faults.col_idx), ", but with ", columns,
         " columns and index_base ", base, " it must be at least ", base, " and below ",
         columns + base);
  }
  return graph;
}

void export_indices(Backend& backend, const Graph& graph, int32_t base, const Array* row_ptr,
                    const Array* col_idx) {
  if (col_idx != nullptr) export_list(backend, graph.edge_columns, base, *col_idx);
  if (row_ptr != nullptr) export_list(backend, graph.row_starts, base, *row_ptr);
}

}  // namespace radialis
