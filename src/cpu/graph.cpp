#include "cpu/graph.hpp"

#include <algorithm>
#include <atomic>

#include "core/view.hpp"
#include "cpu/memory.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu {
namespace {

constexpr int64_t entries_per_task = 16384;
constexpr int64_t wanted_pieces = 512, least_piece_work = 512,
                  most_piece_work = 8192;  // Work counts edges.
constexpr int64_t edges_per_partial = 2048;
constexpr int64_t edges_as_costly_as_a_row = 4;

// Calls `load(i)` for each i below `count`, and gives the first for which it returned false.
template <class Load>
int64_t load_entries(int32_t threads, int64_t count, const Load& load) {
  std::atomic<int64_t> first_fault{IndexFaults::none};
  const Team team(threads, ceil_div(count, entries_per_task), static_cast<double>(count));
  team.run([&](int64_t task, int /*worker*/) {
    const Load local = load;  // Stores cannot alias a copy, so it stays in registers.
    const int64_t end = std::min(count, (task + 1) * entries_per_task);
    int64_t i = task * entries_per_task;
    while (i < end && local(i)) ++i;
    int64_t known = first_fault;
    while (i < end && i < known && !first_fault.compare_exchange_weak(known, i)) {
    }
  });
  return first_fault;
}

void split_row(int64_t row, int64_t begin, int64_t end, Pieces& plan) {
  plan.split_rows.push_back({row, plan.partials, ceil_div(end - begin, edges_per_partial)});
  for (int64_t edge = begin; edge < end; edge += edges_per_partial) {
    plan.pieces.push_back(
        {row, 1, {edge, std::min(edge + edges_per_partial, end)}, plan.partials++});
  }
}

void divide(const Graph& graph, Pieces& plan) {
  plan.pieces.clear();
  plan.split_rows.clear();
  plan.partials = 0;
  const int64_t* starts = graph.row_starts;
  const auto is_long = [&](int64_t row) {
    return starts[row + 1] - starts[row] > edges_per_partial;
  };
  const auto work_before = [&](int64_t row) {
    return starts[row] + row * edges_as_costly_as_a_row;
  };
  const int64_t piece_work =
      std::clamp(work_before(graph.rows) / wanted_pieces, least_piece_work, most_piece_work);
  for (int64_t first = 0, end = 0; first < graph.rows; first = end) {
    end = first + 1;
    if (is_long(first)) {
      split_row(first, starts[first], starts[end], plan);
      continue;
    }
    const int64_t enough = work_before(first) + piece_work;
    while (end < graph.rows && !is_long(end) && work_before(end) < enough) ++end;
    plan.pieces.push_back({first, end - first, {starts[first], starts[end]}, Piece::whole_rows});
  }
}

Pieces& allocate(Graph& graph) {
  graph.storage = allocate_host((graph.rows + 1) * element_bytes(RDL_I64) +
                                (graph.edges + Pieces::lookahead) * element_bytes(RDL_I32));
  graph.row_starts = static_cast<int64_t*>(graph.storage.get());
  graph.edge_columns = reinterpret_cast<int32_t*>(graph.row_starts + graph.rows + 1);
  std::fill_n(graph.edge_columns + graph.edges, Pieces::lookahead, 0);
  graph.plan = std::make_unique<Pieces>();
  return static_cast<Pieces&>(*graph.plan);
}

int64_t most_split_rows(const Graph& graph) {
  return graph.edges / edges_per_partial;
}

// Each split row has at most one partial that is not full.
int64_t most_partials(const Graph& graph) {
  return 2 * most_split_rows(graph);
}

}  // namespace

IndexFaults load_pieces(int32_t threads, const GraphSource& source, Graph& graph) {
  Pieces& plan = allocate(graph);
  int64_t* starts = graph.row_starts;
  int32_t* columns = graph.edge_columns;

  IndexFaults faults;
  faults.row_ptr = load_entries(threads, graph.rows + 1, [source, starts](int64_t i) {
    if (!source.row_entry_is_valid(i) || source.row_ptr[i] < source.base) return false;
    starts[i] = source.row_ptr[i] - source.base;
    return true;
  });
  faults.col_idx = load_entries(threads, graph.edges, [source, columns](int64_t i) {
    const int64_t entry = source.col_idx[i];
    if (!source.is_column(entry)) return false;
    columns[i] = static_cast<int32_t>(entry - source.base);
    return true;
  });
  if (faults.row_ptr == IndexFaults::none) divide(graph, plan);
  return faults;
}

void allocate_pieces(Graph& graph) {
  Pieces& plan = allocate(graph);
  // A piece of whole rows is small only before a split row or at the end.
  const int64_t work = graph.edges + graph.rows * edges_as_costly_as_a_row;
  plan.pieces.reserve(work / least_piece_work + most_split_rows(graph) + 1 + most_partials(graph));
  plan.split_rows.reserve(most_split_rows(graph));
}

void set_rows(const int64_t* row_starts, Graph& graph) {
  auto& plan = static_cast<Pieces&>(*graph.plan);
  plan.failed = row_starts == nullptr;
  plan.failed ? std::fill_n(graph.row_starts, graph.rows + 1, 0)
              : std::copy_n(row_starts, graph.rows + 1, graph.row_starts);
  std::fill_n(graph.edge_columns + graph.row_starts[graph.rows], Pieces::lookahead, 0);
  divide(graph, plan);
  if (graph.live) plan.partials = most_partials(graph);
}

}  // namespace radialis::cpu
