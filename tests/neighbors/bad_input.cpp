// Faults in the values of the input, which only the search itself can find.
#include "neighbors/backward.hpp"
#include "neighbors/consumers.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("neighbors");

namespace {

struct BadInput {
  NeighborProblem problem;
  std::string culprit;
  std::string cause;
  rdl_status status = RDL_INVALID;
};

NeighborProblem good_problem(int64_t points) {
  Random random(1);
  NeighborProblem problem = gas(random, points, 4);
  problem.effort = 100'000;
  return problem;
}

std::vector<BadInput> bad_points(int64_t points) {
  std::vector<BadInput> inputs;
  const std::string index = "[" + std::to_string(points - 3) + "]";
  for (const double value : {kNaN, kInf, -kInf, 1e30}) {
    const std::string cause = value == 1e30 ? "origin" : "infinite";
    NeighborProblem problem = good_problem(points);
    if (value > 0) problem.cells.reset();
    Tensor spoiled = problem.positions;
    spoiled.values[3 * points - 8] = spoiled.values[3 * points - 1] = value;
    inputs.push_back({problem, "positions" + index, cause});
    inputs.back().problem.positions = spoiled;
    inputs.push_back({problem, "queries" + index, cause});
    inputs.back().problem.queries = spoiled;
  }
  return inputs;
}

std::vector<BadInput> bad_cells() {
  const auto with = [](const Values& cell, const char* cause) {
    NeighborProblem problem = good_problem(20);
    problem.cells = points_in_space(cell);
    return BadInput{problem, "cells[0]", cause};
  };
  return {with({3, 0, 0, 0, kNaN, 0, 0, 0, 3}, "NaN"),
          with({3, 0, 0, 0, 3, 0, -kInf, 0, 3}, "infinite"),
          with({3, 0, 0, 0, 0, 0, 0, 0, 3}, "singular"),
          with({3, 1, 0, 6, 2, 0, 0, 0, 3}, "singular"),
          with({1, 2, 3, 4, 5, 6, 7, 8, 9}, "singular"),
          with({3, 0, 0, 0, 3, 0, 0, 0, 1e-9}, "thin"),
          with({1e-3, 0, 0, 0, 1e-3, 0, 0, 0, 1e-3}, "thin"),
          with({3, 0, 0, 0, 1e20, 0, 0, 0, 3}, "wide")};
}

std::vector<BadInput> bad_systems() {
  std::vector<BadInput> inputs;
  const auto add = [&](const Values& second) {
    inputs.push_back({good_problem(20), "systems[1]", "valid"});
    inputs.back().problem.systems = {{2, 3}, joined({{2, 8, 8}, second})};
    inputs.back().problem.systems_dtype = RDL_I64;
  };
  for (const Values& second : std::vector<Values>{{9, 5, 5},
                                                  {0, 2, 2},
                                                  {-1, 0, 0},
                                                  {10, 11, 11},
                                                  {10, 6, 5},
                                                  {10, -1, 5},
                                                  {10, 0, -1},
                                                  {0x1p32 + 10, 5, 5},
                                                  {0x1p62, 1, 0x1p62}}) {
    add(second);
  }
  add({10, 5, 5});
  inputs.back().problem.queries = filled({12, 3}, 1);
  return inputs;
}

void check_report(const BadInput& bad, rdl_status status) {
  CHECK_FAILED(bad.status, bad.culprit, status);
  CHECK_FAILED(bad.status, bad.cause, status);
}

void check_self_sized(const Target& target, const NeighborProblem& good, const BadInput& bad) {
  List list(target, good);
  const NeighborResults results = list.update_and_verify();
  const Consumers consumers(list, 3);
  const Backward backward(list, plain_backward(list, results));
  list.replace_input(bad.problem);
  check_report(bad, list.update());

  list.replace_input(good);
  require_same(list.read(), results);
  consumers.run();
  consumers.verify(results);
  backward.run_and_verify(results);
  REQUIRE_OK(list.update());
  require_same(list.read(), results);
}

void check_reserved(const Target& target, const BadInput& bad) {
  const List list(target, bad.problem);
  REQUIRE_OK(rdl_neighbors_reserve(list.get(), 5));
  REQUIRE_OK(list.update());
  check_report(bad, rdl_context_synchronize(target.context()));
  CHECK(all_nan(download(list.field(RDL_DISTANCES))));
  int64_t count = -1;
  check_report(bad, rdl_neighbors_edge_count(list.get(), &count));
  CHECK(count == -1);
}

void check_all(const Target& target, int64_t points, const std::vector<BadInput>& inputs) {
  NeighborProblem good = good_problem(points);
  for (size_t input = 0; input < inputs.size(); ++input) {
    INFO("input ", input, ", ", describe(inputs[input].problem));
    BadInput bad = inputs[input];
    // Without vectors, backward leans on the state of the search that the failure must not touch.
    good.vectors = bad.problem.vectors = input % 3 == 0;
    check_self_sized(target, good, bad);
    check_reserved(target, bad);
  }
}

}  // namespace

BACKEND_CASE("the first bad coordinate is named, and earlier results stay usable") {
  for (const int64_t points : {20, 3000}) check_all(target, points, bad_points(points));
}

BACKEND_CASE("a bad cell is named, and earlier results stay usable") {
  check_all(target, 20, bad_cells());
}

BACKEND_CASE("a bad system is named, and earlier results stay usable") {
  check_all(target, 20, bad_systems());
}

BACKEND_CASE_F32("more pairs than fit in memory are refused") {
  const NeighborProblem coincident = {1, filled({1'000'000, 3}, 1)};
  const NeighborProblem hundred_cells = {1, Random(1).uniform({2000, 3}, 0, 0.01),
                                         diagonal_cell({0.01, 0.01, 0.01})};
  check_all(target, 20,
            {{coincident, "pairs", "memory", RDL_OUT_OF_MEMORY},
             {hundred_cells, "pairs", "memory", RDL_OUT_OF_MEMORY}});
}

TEST_SUITE_END();
