// A step of a simulation on a reserved list: update, expand, aggregate and backward.
#pragma once

#include "neighbors/backward.hpp"
#include "neighbors/consumers.hpp"

class Step {
 public:
  // Updates the list once, to take its handles.
  explicit Step(const List& list, int64_t features = 16);

  // Calls the library and does nothing else, so it may be captured.
  void run() const;
  // For the input that the list now has.
  NeighborResults verify() const;
  // The distances, the vectors and all that is computed from them must be NaN.
  void verify_failed() const;

 private:
  const List* list_;
  Consumers consumers_;
  Backward backward_;
};

// Three systems in buffers whose shapes depend on `room` alone. The points and cells are random,
// and so is the number of points in use, which have about `neighbors` each.
NeighborProblem random_frame(Random& random, int64_t room, double neighbors);
