// The graph and the fields of a list: what they feed, and how long they last.
#include <algorithm>

#include "neighbors/consumers.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("neighbors");

namespace {

void check_consumers(const Target& target, NeighborProblem problem, const Shape& feature_counts) {
  problem.effort = 100'000;
  for (int pass = 0; pass < 2; ++pass) {
    INFO(describe(problem));
    const List list(target, problem);
    const NeighborResults results = list.update_and_verify();
    for (const int64_t features : feature_counts) {
      const Consumers consumers(list, features);
      consumers.run();
      consumers.verify(results);
    }
    problem.reserved = results.graph.edges() * 5 / 4 + 1;
  }
}

void check_expired(const Graph& graph, const Buffer& field, const Target& target) {
  const Array x = zeros(target, {30, 1});
  const Array out = Array::output(target, filled({30, 1}, kNaN));
  void* data = nullptr;
  CHECK_REFUSED("graph", rdl_aggregate(graph.get(), RDL_SUM, nullptr, x.get(), RDL_SET, out.get()));
  CHECK_REFUSED("graph", rdl_graph_sizes(graph.get(), nullptr, nullptr, nullptr));
  CHECK_REFUSED("buffer", rdl_buffer_data(field.get(), &data));
  CHECK_REFUSED("distances",
                rdl_expand(make_basis(target, 1, 1).get(), field.get(), out.get(), nullptr));
  CHECK(out.untouched());
}

}  // namespace

BACKEND_CASE("a small list feeds expand and aggregate") {
  Random random(1);
  NeighborProblem with_queries = gas(random, 90, 10);
  add_queries(random, with_queries, 150);
  for (const NeighborProblem& problem :
       {gas(random, 200, 25), random_batch(random, 6, 40, 3), with_queries, gas(random, 3, 0.01)}) {
    check_consumers(target, problem, {16, 33, 128});
  }
}

BACKEND_CASE("a list with long rows feeds expand and aggregate") {
  Random random(2);
  check_consumers(target, gas(random, 5, 4000), {16, 33, 128});
  NeighborProblem uneven = gas(random, 21'000, 1);
  uneven.queries = uneven.positions;
  // Only the first query is near the clump.
  std::fill_n(uneven.positions.values.begin(), 3 * 9000, 0);
  std::fill_n(uneven.queries->values.begin(), 3, 0.25);
  check_consumers(target, uneven, {33});
}

BACKEND_CASE("a list of many rows feeds expand and aggregate") {
  Random random(3);
  check_consumers(target, gas(random, 20'011, 3), {16, target.is_f32() ? 128 : 33});
}

BACKEND_CASE("a list's graph gives its sizes and indices") {
  Random random(4);
  NeighborProblem problem = gas(random, 30, 6);
  problem.queries = random.uniform({11, 3}, 0, 2);
  for (const int64_t reserved : {0, 500}) {
    problem.reserved = reserved;
    const List list(target, problem);
    Csr expected = list.update_and_verify().graph;
    expected.col_idx.resize(list.capacity());
    const Graph graph = list.graph();
    Indices sizes(3);
    REQUIRE_OK(rdl_graph_sizes(graph.get(), sizes.data(), &sizes[1], &sizes[2]));
    CHECK(sizes == Indices{11, 30, list.capacity()});
    const Buffer row_ptr = make_buffer(target, RDL_I32, {12});
    const Buffer col_idx = make_buffer(target, RDL_I64, {list.capacity()});
    REQUIRE_OK(rdl_graph_indices(graph.get(), 1, row_ptr.get(), col_idx.get()));
    CHECK(download(row_ptr) == index_tensor(expected.row_ptr, 1).values);
    CHECK(download(col_idx) == index_tensor(expected.col_idx, 1).values);
  }
}

BACKEND_CASE("one list serves inputs of changing size, shape and settings") {
  Random random(5);
  List list(target, gas(random, 1, 1));
  for (int step = 0; step < 24; ++step) {
    CAPTURE(step);
    const int64_t dimensions = random.pick<int64_t>({1, 2, 3, 3});
    NeighborProblem problem =
        random.one_in(3)
            ? random_batch(random, random.integer(0, 20), 30, dimensions)
            : gas(random, random.pick<int64_t>({40, 40, 1500}), random.uniform(1, 20), dimensions);
    if (random.one_in(4)) add_queries(random, problem, 40);
    vary_settings(random, problem);
    problem.vectors = problem.shifts = true;
    problem.reserved = random.one_in(3) ? 40'000 : 0;
    problem.effort = 200'000;
    list.replace_input(problem);
    const NeighborResults results = list.update_and_verify();
    const Consumers consumers(list, 4);
    consumers.run();
    consumers.verify(results);
  }
}

BACKEND_CASE("the handles of a self-sized list expire at the next update") {
  Random random(6);
  const List list(target, gas(random, 30, 6));
  REQUIRE_OK(list.update());
  const Graph graph = list.graph();
  const Buffer distances = list.field(RDL_DISTANCES);
  list.update_and_verify();
  check_expired(graph, distances, target);
}

BACKEND_CASE("the handles of a reserved list expire when its layout changes") {
  Random random(7);
  NeighborProblem problem = gas(random, 30, 6);
  problem.reserved = 400;
  problem.shifts = false;
  std::vector<NeighborProblem> changed(5, problem);
  changed[0].reserved = 401;
  changed[1].reserved = 0;
  changed[2].shifts = true;
  changed[3].positions = random.uniform({31, 3}, 0, 3);
  changed[4].queries = random.uniform({7, 3}, 0, 3);
  for (const NeighborProblem& next : changed) {
    List list(target, problem);
    REQUIRE_OK(list.update());
    const Graph graph = list.graph();
    const Buffer distances = list.field(RDL_DISTANCES);
    const Values before = download(distances);
    list.replace_input(next);
    CHECK(same_bits(download(distances), before));
    list.update_and_verify();
    check_expired(graph, distances, target);
  }
}

BACKEND_CASE("fields are read-only") {
  const List list(target, grid({4}, 1.5));
  REQUIRE_OK(list.update());
  const Values host(8);
  for (const rdl_field name :
       {RDL_DISTANCES, RDL_VECTORS, RDL_SHIFTS, RDL_ROW_STARTS, RDL_COLUMNS}) {
    CHECK_REFUSED("buffer", rdl_buffer_fill(list.field(name).get(), 0));
  }
  const Buffer vectors = list.field(RDL_VECTORS);
  CHECK_REFUSED("buffer", rdl_buffer_upload(vectors.get(), host.data(), target.is_f32() ? 32 : 64));
  CHECK_REFUSED("features", rdl_expand(make_basis(target, 1, 1).get(), zeros(target, {8}).get(),
                                       vectors.get(), nullptr));
  list.verify();
}

BACKEND_CASE("handles outlive their list") {
  Random random(8);
  NeighborProblem problem = gas(random, 100, 10);
  for (const int64_t reserved : {0, 2000}) {
    problem.reserved = reserved;
    std::optional<List> list(std::in_place, target, problem);
    const NeighborResults results = list->update_and_verify();
    const Consumers consumers(*list, 8);
    list.reset();
    // Had the memory been freed, this would take its place.
    check(target, gas(random, 100, 10));
    consumers.run();
    consumers.verify(results);
  }
}

TEST_SUITE_END();

BACKEND_CASE("a first update's graph can be used at once") {
  const NeighborProblem problem = grid({40, 40, 40}, 1.25);
  const Shape shape = {problem.points(), 4};
  const Array ones = Array::input(target, filled(shape, 1));
  const Array degrees = Array::output(target, filled(shape, kNaN));
  const List list(target, problem);
  REQUIRE_OK(list.update());
  const Graph graph = list.graph();
  REQUIRE_OK(rdl_aggregate(graph.get(), RDL_SUM, nullptr, ones.get(), RDL_SET, degrees.get()));
  CHECK(degrees.read() == filled(shape, 6).values);
}
