#include "neighbors/list.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("neighbors");

BACKEND_CASE_F32("a list refuses bad settings") {
  rdl_neighbors* made = nullptr;
  CHECK_REFUSED("context", rdl_neighbors_create(nullptr, 1, &made));
  CHECK_REFUSED("out", rdl_neighbors_create(target.context(), 1, nullptr));
  for (const double cutoff : {0.0, -1.0, 1e-31, 1e31, kInf, kNaN}) {
    CHECK_REFUSED("cutoff", rdl_neighbors_create(target.context(), cutoff, &made));
  }
  CHECK(made == nullptr);
  rdl_neighbors_destroy(nullptr);

  const List list(target, grid({5}, 1.5));
  const std::array<int32_t, 3> open = {0, 0, 0};
  CHECK_REFUSED("neighbors", rdl_neighbors_set_periodic(nullptr, open.data()));
  CHECK_REFUSED("periodic", rdl_neighbors_set_periodic(list.get(), nullptr));
  CHECK_REFUSED("neighbors", rdl_neighbors_set_half(nullptr, 1));
  CHECK_REFUSED("neighbors", rdl_neighbors_request(nullptr, RDL_VECTORS));
  CHECK_REFUSED("neighbors", rdl_neighbors_reserve(nullptr, 1));
  for (const rdl_field field : {-1, 5}) {
    CHECK_REFUSED("field", rdl_neighbors_request(list.get(), field));
  }
  for (const int64_t edges : {int64_t{-1}, int64_t{1} << 32}) {
    CHECK_REFUSED("edges", rdl_neighbors_reserve(list.get(), edges));
  }
  CHECK(list.update_and_verify().graph.edges() == 10);
}

BACKEND_CASE("an update refuses bad arguments and leaves the results alone") {
  const List list(target, grid({2, 2, 2}, 1.25));
  REQUIRE_OK(list.update());
  rdl_neighbors* neighbors = list.get();
  const Array points = zeros(target, {4, 3});
  const rdl_buffer* x = points.get();
  const Array two_systems = Array::indices(target, RDL_I32, filled({2, 3}, 0));

  CHECK_REFUSED("neighbors", rdl_neighbors_update(nullptr, x, nullptr, nullptr, nullptr));
  CHECK_REFUSED("positions", rdl_neighbors_update(neighbors, nullptr, nullptr, nullptr, nullptr));
  std::vector<Buffer> positions = misfits(target, {4, 3}, {{12}, {4, 0}, {4, 4}, {1, 4, 3}});
  // Either precision would do, so the first gives way to one with too many points.
  positions[0] = window(target, points.buffer(), 0, {int64_t{1} << 31, 3}, {0, 1});
  for (const Buffer& bad : positions) {
    CHECK_REFUSED("positions",
                  rdl_neighbors_update(neighbors, bad.get(), nullptr, nullptr, nullptr));
  }
  for (const Buffer& bad : misfits(target, {5, 3}, {{3}, {5, 2}, {1, 5, 3}})) {
    CHECK_REFUSED("queries", rdl_neighbors_update(neighbors, x, bad.get(), nullptr, nullptr));
  }
  for (const Buffer& bad :
       misfits(target, {3, 3}, {{9}, {2, 2}, {3, 2}, {3, 3, 3}, {1, 1, 3, 3}})) {
    CHECK_REFUSED("cells", rdl_neighbors_update(neighbors, x, nullptr, bad.get(), nullptr));
    CHECK_REFUSED("cells",
                  rdl_neighbors_update(neighbors, x, nullptr, bad.get(), two_systems.get()));
  }
  CHECK_REFUSED("systems", rdl_neighbors_update(neighbors, x, nullptr, nullptr, x));
  for (const Shape& shape : {Shape{3}, {2, 2}, {1, 2, 3}}) {
    const Buffer bad = make_buffer(target, RDL_I64, shape);
    CHECK_REFUSED("systems", rdl_neighbors_update(neighbors, x, nullptr, nullptr, bad.get()));
  }
  REQUIRE_OK(rdl_neighbors_set_half(neighbors, 1));
  CHECK_REFUSED("half", rdl_neighbors_update(neighbors, x, x, nullptr, nullptr));
  CHECK(list.verify().graph.edges() == 48);
}

BACKEND_CASE_F32("results need an update, and vectors and shifts a request before it") {
  NeighborProblem problem = grid({5}, 1.5);
  problem.vectors = problem.shifts = false;
  const List list(target, problem);
  int64_t count = -1;
  rdl_graph* graph = nullptr;
  rdl_buffer* field = nullptr;
  for (const rdl_neighbors* unready : std::array<rdl_neighbors*, 2>{nullptr, list.get()}) {
    CHECK_REFUSED("neighbors", rdl_neighbors_edge_count(unready, &count));
    CHECK_REFUSED("neighbors", rdl_neighbors_graph(unready, &graph));
    CHECK_REFUSED("neighbors", rdl_neighbors_field(unready, RDL_DISTANCES, &field));
    CHECK_REFUSED("neighbors", rdl_neighbors_backward(unready, nullptr, nullptr, RDL_SET, nullptr,
                                                      nullptr, nullptr));
  }
  REQUIRE_OK(list.update());
  REQUIRE_OK(rdl_neighbors_request(list.get(), RDL_VECTORS));
  CHECK_REFUSED("RDL_VECTORS", rdl_neighbors_field(list.get(), RDL_VECTORS, &field));
  CHECK_REFUSED("RDL_SHIFTS", rdl_neighbors_field(list.get(), RDL_SHIFTS, &field));
  CHECK_REFUSED("field", rdl_neighbors_field(list.get(), 5, &field));
  CHECK_REFUSED("out", rdl_neighbors_field(list.get(), RDL_DISTANCES, nullptr));
  CHECK_REFUSED("out", rdl_neighbors_graph(list.get(), nullptr));
  CHECK_REFUSED("out", rdl_neighbors_edge_count(list.get(), nullptr));
  CHECK((count == -1 && graph == nullptr && field == nullptr));
  REQUIRE_OK(list.update());
  CHECK(shape_of(list.field(RDL_VECTORS)) == Shape{10, 1});
}

BACKEND_CASE("backward refuses bad arguments and leaves its outputs alone") {
  NeighborProblem problem = grid({3, 3}, 1.25);
  problem.queries = filled({2, 2}, 1);
  List list(target, problem);
  REQUIRE(list.update_and_verify().graph.edges() == 10);
  const std::vector<std::string> names = {"grad_distances", "grad_vectors", "grad_positions",
                                          "grad_queries", "grad_strain"};
  std::vector<Array> arrays;
  for (const Shape& shape : {Shape{10}, {10, 2}, {9, 2}, {2, 2}, {1, 2, 2}}) {
    arrays.push_back(Array::output(target, filled(shape, kNaN)));
  }
  const auto check_with = [&](size_t argument, rdl_buffer* bad) {
    const auto at = [&](size_t i) { return i == argument ? bad : arrays[i].get(); };
    CHECK_REFUSED(names[argument],
                  rdl_neighbors_backward(list.get(), at(0), at(1), RDL_SET, at(2), at(3), at(4)));
  };
  for (size_t argument = 0; argument < names.size(); ++argument) {
    Shape longer = arrays[argument].shape();
    ++longer[0];
    for (const Buffer& bad : misfits(target, arrays[argument].shape(), {longer, {}, {4}})) {
      check_with(argument, bad.get());
    }
  }
  CHECK_REFUSED("update", rdl_neighbors_backward(list.get(), arrays[0].get(), nullptr, RDL_MULTIPLY,
                                                 arrays[2].get(), nullptr, nullptr));
  problem.queries.reset();
  list.replace_input(problem);
  REQUIRE_OK(list.update());
  CHECK_REFUSED("grad_queries", rdl_neighbors_backward(list.get(), nullptr, nullptr, RDL_SET,
                                                       nullptr, arrays[2].get(), nullptr));
  for (const Array& array : arrays) CHECK(array.untouched());
}

TEST_SUITE_END();
