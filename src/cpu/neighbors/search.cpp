// The order of a search's steps, and its memory.
#include "cpu/neighbors/search.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/neighbors/gradients.hpp"
#include "cpu/neighbors/least_edges.hpp"
#include "cpu/neighbors/sort.hpp"
#include "cpu/neighbors/systems.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu {
namespace {

template <class Place>
void list_arrays(BinnedPoints& set, int64_t systems, int64_t count, const Place& place) {
  place(set.systems, systems);
  place(set.placed, count);
  place(set.spans, count * BinTable::most_buckets_per_point);
  place(set.keys, count * BinTable::hashed_buckets_per_point);
  place(set.marks, count * BinTable::hashed_buckets_per_point);
  place(set.sites, count);
  place(set.indices, count + BinnedPoints::overread);
  for (float*& coordinates : set.local.at) place(coordinates, count + BinnedPoints::overread);
}

template <class T>
void write_spares(int32_t threads, const EdgeFields& fields, int32_t* columns, int64_t first,
                  bool failed) {
  constexpr int64_t edges_per_task = 16384;
  const int64_t count = fields.capacity - first;
  const Team team(threads, ceil_div(count, edges_per_task), 2 * static_cast<double>(count));
  team.run([&](int64_t task, int /*worker*/) {
    const EdgeFields local = fields;  // Stores cannot alias a copy, so it stays in registers.
    const int64_t begin = first + task * edges_per_task;
    const int64_t end = std::min(begin + edges_per_task, local.capacity);
    for (int64_t edge = begin; edge < end; ++edge) local.put_spare<T>(edge, failed);
    if (columns != nullptr) std::fill(columns + begin, columns + end, 0);
  });
}

class Search final : public NeighborSearch {
 public:
  Search(Backend& backend, Level level, const int32_t& threads)
      : backend_(backend), level_(level), threads_(threads) {}

  void find(const SearchInput& input) override {
    make_room(input);
    outcome_ = {set_systems(threads_, input, neighborhood_), 0};
    if (outcome_.fault) return;

    const Neighborhood& all = neighborhood_;
    start(PlaceJob{all.bins, input.positions, false, all.points, outcome_.fault});
    start(PlaceJob{all.bins, input.queries, true, all.queries, outcome_.fault});
    if (outcome_.fault) return;
    sort_into_bins(threads_, input.positions, all.points);
    sort_into_bins(threads_, input.queries, all.queries);
    if (!count_edges(input)) outcome_.fault = SearchFault::at(SearchFault::too_many_pairs, 0);
  }

  void write(Graph* graph, const EdgeFields& fields, DeferredFault* deferred) override {
    const bool failed = !outcome_.fits(fields.capacity);
    if (failed && deferred == nullptr) return;
    if (failed) deferred->note(outcome_, fields.capacity);

    const int64_t edges = failed ? 0 : outcome_.edges;
    int32_t* columns = graph != nullptr ? graph->edge_columns : nullptr;
    with_real_type(fields.dtype, [&](auto zero) {
      using T = decltype(zero);
      if (edges > 0) start(WritePairsJob<T>{neighborhood_, edges, row_starts_, columns, fields});
      if (deferred != nullptr) write_spares<T>(threads_, fields, columns, edges, failed);
    });
    if (graph != nullptr) set_rows(failed ? nullptr : row_starts_, *graph);
  }

  SearchOutcome outcome() override { return outcome_; }
  void settle(Graph& /*graph*/) override {}

  void backward(const Graph& graph, const NeighborGradients& gradients) override {
    if (outcome_.fits(graph.edges)) {
      sum_gradients(level_, {threads_, backend_.scratch()}, neighborhood_, graph, gradients);
    } else {
      spoil_gradients(backend_, gradients);
    }
  }

 private:
  template <class Job>
  void start(const Job& job) {
    run_at(level_, job, {threads_, backend_.scratch()});
  }

  // The size follows from the shapes alone, so that a repeated call allocates nothing.
  void make_room(const SearchInput& input) {
    const int64_t systems = input.system_count;
    lay_out(
        [&](auto place) {
          place(row_starts_, input.rows() + 1);
          place(neighborhood_.bins, systems);
          list_arrays(neighborhood_.points, systems, input.positions.count, place);
          list_arrays(neighborhood_.queries, input.has_queries ? systems : 0, input.queries.count,
                      place);
        },
        [&](int64_t bytes) { return memory_.at_least(backend_, bytes); });
  }

  // False if there are too many.
  bool count_edges(const SearchInput& input) {
    const double least = least_edges(neighborhood_, input.positions.dimensions);
    if (least > static_cast<double>(input.most_edges)) return false;
    int64_t* const end = row_starts_ + input.rows() + 1;
    std::fill(row_starts_, end, 0);
    start(CountPairsJob{neighborhood_, input.most_edges, row_starts_ + 1});
    std::partial_sum(row_starts_, end, row_starts_);
    outcome_.edges = end[-1];
    return outcome_.edges <= input.most_edges;
  }

  Backend& backend_;
  Level level_;
  const int32_t& threads_;

  GrowingMemory memory_;
  Neighborhood neighborhood_{};
  int64_t* row_starts_ = nullptr;
  SearchOutcome outcome_{};
};

}  // namespace

std::unique_ptr<NeighborSearch> make_search(Backend& backend, Level level, const int32_t& threads) {
  return std::make_unique<Search>(backend, level, threads);
}

}  // namespace radialis::cpu
