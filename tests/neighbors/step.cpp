#include "neighbors/step.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "neighbors/structures.hpp"
#include "support/status.hpp"

namespace {

const List* updated(const List& list) {
  REQUIRE_OK(list.update());
  return &list;
}

// Any edge may come into use, so none has a NaN gradient.
BackwardProblem for_any_edges(const List& list) {
  BackwardProblem problem = plain_backward(list, list.verify());
  Random random(1);
  problem.by_distances = random.uniform(problem.by_distances->shape, -0.5, 2);
  problem.by_vectors = random.uniform(problem.by_vectors->shape, -1, 1);
  return problem;
}

}  // namespace

Step::Step(const List& list, int64_t features)
    : list_(updated(list)), consumers_(list, features), backward_(list, for_any_edges(list)) {}

void Step::run() const {
  REQUIRE_OK(list_->update());
  consumers_.run();
  REQUIRE_OK(backward_.run());
}

NeighborResults Step::verify() const {
  INFO(describe(list_->problem()));
  NeighborResults results = list_->verify();
  consumers_.verify(results);
  backward_.verify(results);
  return results;
}

void Step::verify_failed() const {
  INFO(describe(list_->problem()));
  CHECK(all_nan(download(list_->field(RDL_DISTANCES))));
  if (list_->problem().vectors) CHECK(all_nan(download(list_->field(RDL_VECTORS))));
  CHECK(all_nan(consumers_.outputs()));
  CHECK(all_nan(backward_.outputs()));
}

NeighborProblem random_frame(Random& random, int64_t room, double neighbors) {
  NeighborProblem frame = {1, filled({room, 3}, kNaN), Tensor{{3, 3, 3}, {}}, Tensor{{3, 3}, {}}};
  frame.effort = 200'000;
  for (int64_t system = 0; system < 3; ++system) {
    const int64_t first = system * (room / 3);
    const int64_t points = random.integer(room / 5, room / 3);
    const int64_t ghosts = system == 1 ? points / 4 : 0;
    NeighborProblem part = gas(random, points, neighbors);
    part.cells->values[3] = random.uniform(-1, 1);
    std::copy_n(part.positions.values.begin(), 3 * points, &frame.positions.values[3 * first]);
    frame.cells->values = joined({frame.cells->values, part.cells->values});
    for (const int64_t entry : {first, points - ghosts, points}) {
      frame.systems->values.push_back(static_cast<double>(entry));
    }
  }
  return frame;
}
