#include "core/graph.hpp"

#include <algorithm>
#include <utility>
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

// One list, counted from `base` and packed in the dtype of `to`, in the back end's memory.
template <class Stored>
Memory converted(Backend& backend, const Stored* stored, int32_t base, const Array* to) {
  if (to == nullptr || to->empty()) return nullptr;
  std::vector<Stored> entries(to->shape[0]);
  backend.download(stored, to->shape[0] * static_cast<int64_t>(sizeof(Stored)), entries.data());
  Memory packed = backend.allocate(to->packed_bytes());
  with_integer_type(to->dtype, [&](auto zero) {
    using Index = decltype(zero);
    std::vector<Index> counted(entries.size());
    std::transform(entries.begin(), entries.end(), counted.begin(),
                   [&](Stored entry) { return static_cast<Index>(entry) + base; });
    backend.upload(counted.data(), to->packed_bytes(), packed.get());
  });
  return packed;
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
  // Both are ready before either is written, so that a failure leaves both alone.
  const Memory starts = converted(backend, graph.row_starts, base, row_ptr);
  const Memory targets = converted(backend, graph.edge_columns, base, col_idx);
  for (const auto& [packed, to] : {std::pair{starts.get(), row_ptr}, {targets.get(), col_idx}}) {
    if (packed != nullptr)
      copy(backend, Array::in_c_order(packed, to->dtype, to->shape), RDL_SET, *to);
  }
  backend.synchronize();
}

}  // namespace radialis
