// A neighbour list with its input in place.
#pragma once

#include "neighbors/results.hpp"
#include "support/array.hpp"

inline double distance_tolerance(const Target& target) {
  return target.is_f32() ? 2e-6 : 1e-13;
}

class List {
 public:
  // It has not been updated yet.
  List(const Target& target, const NeighborProblem& problem);

  // New buffers and settings for the same handle. The cutoff stays, and so do requested fields.
  void replace_input(const NeighborProblem& problem);
  // New values in the same buffers.
  void overwrite_input(const NeighborProblem& problem);
  // Fills the buffers with nonsense, but leaves `problem` as it was.
  void spoil_input() const;

  // Calls the library and does nothing else, so it may be captured.
  rdl_status update() const;

  rdl_neighbors* get() const { return handle_.get(); }
  const Target& target() const { return *target_; }
  // With the values as they are stored.
  const NeighborProblem& problem() const { return stored_; }

  int64_t edge_count() const;
  // The edges that the graph and the fields have room for.
  int64_t capacity() const { return stored_.reserved > 0 ? stored_.reserved : edge_count(); }
  Graph graph() const { return graph_of(handle_); }
  Buffer field(rdl_field name) const { return field_of(handle_, name); }

  // Checks the shapes, the range of the indices and the spare edges.
  NeighborResults read() const;
  // Compares the latest results with the reference, and gives them with every field.
  NeighborResults verify() const;
  NeighborResults update_and_verify() const;

 private:
  Values read_edges(rdl_field name, int64_t edges, double spare) const;

  const Target* target_;
  NeighborProblem stored_;
  Neighbors handle_;
  std::optional<Array> positions_;
  std::optional<Array> queries_;
  std::optional<Array> cells_;
  std::optional<Array> systems_;
};

inline NeighborResults check(const Target& target, const NeighborProblem& problem) {
  return List(target, problem).update_and_verify();
}

inline int64_t checked_count(const Target& target, const NeighborProblem& problem) {
  return check(target, problem).graph.edges();
}
