// A neighbour list: its settings, the memory of its results, and when those expire.
#pragma once

#include <array>

#include "core/lease.hpp"
#include "core/neighbors/search.hpp"

namespace radialis {

class NeighborList {
 public:
  static constexpr int64_t most_edges = (int64_t{1} << 32) - 1;

  struct Settings {
    double cutoff;
    std::array<bool, 3> periodic{true, true, true};
    bool half = false;
    bool vectors = false;
    bool shifts = false;
    int64_t reserved = 0;
  };

  // All that the host knows of an update, and so must be alike in every replay of one.
  struct Layout {
    rdl_dtype dtype;
    int dimensions;
    int64_t rows;
    int64_t columns;
    bool vectors;
    bool shifts;
    int64_t reserved;
    bool has_queries;
    int64_t systems;
    bool half;

    bool operator==(const Layout& other) const;
  };

  struct Results {
    Layout layout;
    std::shared_ptr<Graph> graph;
    Memory storage;  // Of the fields.
    EdgeFields fields;
  };

  explicit NeighborList(double cutoff) : settings{cutoff} {}

  // `cells` is (S, D, D) and `systems` (S, 3). If it throws, the latest results stay as they were.
  void update(Backend& backend, const Array& positions, const Array* queries, const Array* cells,
              const Array* systems);

  // The rest need an update first.
  bool updated() const { return results_.graph != nullptr; }
  const Results& results() const { return results_; }
  Lease lease() const { return Lease(edition_); }
  // Waits.
  SearchOutcome outcome() const { return search_->outcome(); }
  // `gradients` lacks the list's own part.
  void backward(Backend& backend, NeighborGradients gradients) const;

  Settings settings;

 private:
  void update_reserved(Backend& backend, const SearchInput& input, const Layout& layout);
  void update_self_sized(Backend& backend, const SearchInput& input, const Layout& layout);
  Results allocate(Backend& backend, const Layout& layout, int64_t capacity) const;

  Results results_{};
  std::shared_ptr<uint64_t> edition_ = std::make_shared<uint64_t>(0);
  std::unique_ptr<NeighborSearch> search_;  // Behind the results.
  std::unique_ptr<NeighborSearch> spare_;   // For an update that may yet fail.
};

}  // namespace radialis
