#include <algorithm>

#include "neighbors/state.hpp"
#include "operators.hpp"

namespace radialis::cuda {
namespace {

// All but the arrays.
SearchState sized_state(const SearchInput& input, int multiprocessors) {
  SearchState state{};
  state.cutoff = input.cutoff;
  state.half = input.half;
  state.has_queries = input.has_queries;
  state.most_edges = input.most_edges;
  state.points = input.positions.count;
  state.rows = input.rows();
  state.system_count = input.system_count;
  // At most half full, even if every point has a bin to itself.
  while (state.slot_mask < 2 * state.points - 1) state.slot_mask = 2 * state.slot_mask + 1;
  // Groups share work, but there must be enough of them to fill the device.
  const int64_t filling = state.has_queries ? 1 : state.rows / (int64_t{16} * multiprocessors);
  state.group_rows = static_cast<int>(std::clamp<int64_t>(filling, 1, most_group_rows));
  constexpr int64_t most_tiles = 2048;
  state.tile_bits = SearchState::fewest_tile_bits;
  while (state.tiles() > most_tiles) ++state.tile_bits;
  return state;
}

class Search final : public NeighborSearch {
 public:
  explicit Search(Device& device)
      : device_(device), summary_(device.allocate_shared(sizeof(SearchSummary))) {
    new (summary_.get()) SearchSummary{};
  }

  void find(const SearchInput& input) override {
    SearchState state = sized_state(input, device_.multiprocessors());
    lay_out(
        [&](auto place) {
          place(state.counters, 1);
          place(state.systems, state.system_count);
          place(state.first_rows, state.system_count);
          place(state.sites, state.site_count());
          place(state.slots, int64_t{state.slot_mask} + 1);
          place(state.candidates, state.points);
          place(state.exact, state.points);
          place(state.row_edges, state.rows);
          place(state.first_edges, state.rows);
          place(state.tile_edges, state.tiles());
          place(state.groups, state.has_queries ? 0 : state.points);
        },
        [&](int64_t bytes) { return memory_.at_least(device_, bytes); });
    state_ = state;
    dimensions_ = input.positions.dimensions;
    bin_points(device_, input, state_);
    count_edges(device_, state_);
  }

  void write(Graph* graph, const EdgeFields& fields, DeferredFault* deferred) override {
    device_.use(memory_.memory());
    device_.use(summary_);
    if (graph != nullptr) lay_out_rows(device_, state_, *graph, fields, deferred, &summary());
    write_edges(device_, state_, fields, graph != nullptr ? graph->edge_columns : nullptr);
  }

  SearchOutcome outcome() override {
    device_.synchronize();
    return summary().outcome;
  }

  void settle(Graph& graph) override { plan_of(graph).counts = summary().pieces; }

  void backward(const Graph& graph, const NeighborGradients& gradients) override {
    device_.use(memory_.memory());
    neighbors_backward(device_, state_, graph, gradients, dimensions_);
  }

 private:
  SearchSummary& summary() { return *static_cast<SearchSummary*>(summary_.get()); }

  Device& device_;
  Memory summary_;
  GrowingMemory memory_;
  SearchState state_{};
  int dimensions_ = 0;
};

}  // namespace

std::unique_ptr<NeighborSearch> make_search(Device& device) {
  return std::make_unique<Search>(device);
}

}  // namespace radialis::cuda
