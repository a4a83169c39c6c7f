// Small systems in every kind of cell, and batches of them.
#include "neighbors/list.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("neighbors");

namespace {

// Makes sure that the problems are not all empty, too.
void check_seeds(const Target& target, int64_t seeds,
                 const std::function<NeighborProblem(Random&, int64_t)>& make) {
  int64_t edges = 0;
  for (int64_t seed = 0; seed < seeds; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    NeighborProblem problem = make(random, seed % 4 == 3 ? 3 : 1 + seed % 4);
    vary_settings(random, problem);
    const int64_t found = checked_count(target, problem);
    edges += found;
    if (!random.one_in(3)) continue;
    problem.reserved = found + random.integer(1, 300);
    CHECK(checked_count(target, problem) == found);
  }
  CHECK(edges > 10 * seeds);
}

void check_geometry(const Target& target, Geometry geometry) {
  check_seeds(target, 20, [&](Random& random, int64_t dimensions) {
    NeighborProblem problem = random_system(random, target, geometry, dimensions);
    if (random.one_in(5)) add_queries(random, problem, 30);
    return problem;
  });
}

}  // namespace

BACKEND_CASE("open boundaries") {
  check_geometry(target, Geometry::kOpen);
}

BACKEND_CASE("orthogonal cells") {
  check_geometry(target, Geometry::kOrthogonal);
}

BACKEND_CASE("triclinic cells") {
  check_geometry(target, Geometry::kTriclinic);
}

BACKEND_CASE("left-handed cells") {
  check_geometry(target, Geometry::kLeftHanded);
}

BACKEND_CASE("mixed boundaries") {
  check_geometry(target, Geometry::kMixed);
}

BACKEND_CASE("very skewed cells") {
  check_geometry(target, Geometry::kSkewed);
}

BACKEND_CASE("cells smaller than the cutoff") {
  check_geometry(target, Geometry::kSmallerThanCutoff);
}

BACKEND_CASE("points up to a million cells away from their cell") {
  check_geometry(target, Geometry::kUnwrapped);
}

BACKEND_CASE("points far from the origin") {
  check_geometry(target, Geometry::kFarFromOrigin);
}

BACKEND_CASE("very close pairs across a boundary") {
  check_geometry(target, Geometry::kCloseAcrossBoundary);
}

BACKEND_CASE("perfect lattices, with pairs exactly at the cutoff") {
  check_seeds(target, 24, [](Random& random, int64_t dimensions) {
    Shape extents(dimensions);
    for (int64_t& extent : extents) extent = random.integer(1, dimensions == 3 ? 6 : 12);
    NeighborProblem problem = grid(extents, random.pick<double>({1, 2, 3}));
    for (int32_t& repeats : problem.periodic) repeats = random.one_in(4) ? 0 : 1;
    return problem;
  });
}

BACKEND_CASE("batches with ghosts, gaps and empty systems") {
  check_seeds(target, 24, [](Random& random, int64_t dimensions) {
    NeighborProblem problem = random_batch(random, random.integer(1, 12), 60, dimensions);
    if (random.one_in(4)) problem.periodic[random.integer(0, 2)] = 0;
    return problem;
  });
}

BACKEND_CASE("batches with queries") {
  check_seeds(target, 16, [](Random& random, int64_t dimensions) {
    NeighborProblem problem = random_batch(random, random.integer(1, 12), 60, dimensions);
    add_queries(random, problem, 40);
    return problem;
  });
}

BACKEND_CASE("systems share one cell, or have none") {
  Random random(1);
  NeighborProblem problem = random_batch(random, 7, 40, 3);
  const Values cell = {2, 0, 0, 0.5, 3, 0, 0, -1, 2.5};
  for (const Shape& shape : {Shape{3, 3}, Shape{1, 3, 3}}) {
    problem.cells = {shape, cell};
    CHECK(checked_count(target, problem) > 0);
  }
  problem.cells.reset();
  CHECK(checked_count(target, problem) > 0);
}

BACKEND_CASE("a rank's own atoms have rows, and its ghosts have none") {
  Random random(2);
  NeighborProblem problem = gas(random, 300, 12);
  problem.cells.reset();
  problem.systems = {{1, 3}, {0, 120, 300}};
  for (const bool half : {false, true}) {
    problem.half = half;
    const Csr graph = check(target, problem).graph;
    CHECK(graph.edges() > 0);
    CHECK(graph.row_ptr[120] == graph.edges());
  }
}

BACKEND_CASE("no points, no queries, no systems") {
  Random random(3);
  std::vector<NeighborProblem> problems(6, gas(random, 20, 8));
  problems[0].positions = problems[1].positions = filled({0, 3}, 0);
  problems[1].queries = filled({4, 3}, 1);
  problems[2].queries = filled({0, 3}, 0);
  problems[3].systems = problems[4].systems = filled({0, 3}, 0);
  problems[4].cells = filled({0, 3, 3}, 0);
  problems[5].systems = {{2, 3}, {0, 0, 0, 20, 0, 0}};
  for (NeighborProblem& problem : problems) {
    for (const int64_t reserved : {0, 5}) {
      problem.reserved = reserved;
      CHECK(checked_count(target, problem) == 0);
    }
  }
}

BACKEND_CASE("positions and queries in every layout") {
  Random random(4);
  for (const Layout layout : input_layouts()) {
    NeighborProblem problem = gas(random, 37, 9);
    problem.positions.layout = layout;
    CHECK(checked_count(target, problem) > 0);
    add_queries(random, problem, 20);
    problem.positions.layout = Layout::kPacked;
    problem.queries->layout = layout;
    CHECK(checked_count(target, problem) > 0);
  }
}

TEST_SUITE_END();
