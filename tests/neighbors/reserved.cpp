// Lists with a reserved capacity, and what happens when it is too small.
#include "neighbors/step.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("neighbors");

namespace {

void* address_of(const Buffer& buffer) {
  void* data = nullptr;
  REQUIRE_OK(rdl_buffer_data(buffer.get(), &data));
  return data;
}

// Ten points in a ring, with 20 edges.
NeighborProblem ring(int64_t reserved) {
  NeighborProblem problem = grid({10}, 1.5);
  problem.reserved = reserved;
  return problem;
}

}  // namespace

BACKEND_CASE("a reserved list's handles follow every update, through an overflow") {
  for (const int64_t room : {90, 3000}) {
    Random random(room);
    NeighborProblem first = random_frame(random, room, 6);
    first.reserved = 14 * room;
    first.vectors = room == 90;
    List list(target, first);
    const Step step(list);
    const void* const address = address_of(list.field(RDL_DISTANCES));
    for (const double neighbors : {12, 2, 40, 8}) {
      CAPTURE(neighbors);
      list.overwrite_input(random_frame(random, room, neighbors));
      step.run();
      if (neighbors == 40) {
        CHECK_FAILED(RDL_CAPACITY, "capacity", rdl_context_synchronize(target.context()));
        step.verify_failed();
      } else {
        step.verify();
      }
      CHECK(address_of(list.field(RDL_DISTANCES)) == address);
    }
  }
}

BACKEND_CASE("the capacity that an overflow asks for is an exact fit") {
  for (const int64_t points : {50, 2000, 70'000}) {
    Random random(points);
    NeighborProblem problem = gas(random, points, 2);
    problem.effort = 200'000;
    const int64_t needed = checked_count(target, problem);
    List list(target, problem);
    for (const int64_t reserved : {int64_t{1}, needed - 1}) {
      REQUIRE_OK(rdl_neighbors_reserve(list.get(), reserved));
      REQUIRE_OK(list.update());
      int64_t count = 0;
      CHECK_FAILED(RDL_CAPACITY, std::to_string(needed),
                   rdl_neighbors_edge_count(list.get(), &count));
      CHECK(count == needed);
      CHECK(list.edge_count() == needed);
    }
    problem.reserved = needed;
    list.replace_input(problem);
    CHECK(list.update_and_verify().graph.edges() == needed);
  }
}

BACKEND_CASE("each call that waits reports an overflow once, in place of its work") {
  const List list(target, ring(19));
  const Array array = Array::indices(target, RDL_I64, filled({11}, 7));
  const Graph other = make_graph(target, {Indices(11, 0), {}, 1});
  Indices host(11, 3);
  const std::vector<std::function<rdl_status()>> calls = {
      [&] { return rdl_context_synchronize(target.context()); },
      [&] { return rdl_buffer_upload(array.get(), host.data(), 88); },
      [&] { return rdl_buffer_download(array.get(), host.data(), 88); },
      [&] { return rdl_graph_indices(other.get(), 0, array.get(), nullptr); }};
  for (size_t call = 0; call < calls.size(); ++call) {
    CAPTURE(call);
    array.reset();
    host.assign(11, 3);
    REQUIRE_OK(list.update());
    CHECK_FAILED(RDL_CAPACITY, "20", calls[call]());
    CHECK(array.untouched());
    CHECK(host == Indices(11, 3));
    CHECK(calls[call]() == RDL_OK);
  }
}

BACKEND_CASE("an overflow is reported though a later update fitted or the list is gone") {
  std::optional<List> list(std::in_place, target, ring(19));
  REQUIRE_OK(list->update());
  REQUIRE_OK(rdl_neighbors_set_half(list->get(), 1));
  REQUIRE_OK(list->update());
  CHECK_FAILED(RDL_CAPACITY, "20", rdl_context_synchronize(target.context()));
  CHECK(list->edge_count() == 10);

  REQUIRE_OK(rdl_neighbors_set_half(list->get(), 0));
  REQUIRE_OK(list->update());
  list.reset();
  CHECK(rdl_context_synchronize(make_target(target.backend, target.real).context()) == RDL_OK);
  CHECK_FAILED(RDL_CAPACITY, "20", rdl_context_synchronize(target.context()));
}

BACKEND_CASE("an overflow is reported rather than the NaN positions that follow from it") {
  const List list(target, ring(19));
  const Array spoiled = Array::input(target, filled({10, 1}, kNaN));
  REQUIRE_OK(list.update());
  REQUIRE_OK(rdl_neighbors_update(list.get(), spoiled.get(), nullptr, nullptr, nullptr));
  int64_t count = 0;
  CHECK_FAILED(RDL_CAPACITY, "20", rdl_neighbors_edge_count(list.get(), &count));
  CHECK(count == 20);
}

BACKEND_CASE("bad input to a reserved list makes a step NaN, and the next step is right") {
  Random random(1);
  NeighborProblem good = random_frame(random, 60, 6);
  good.reserved = 1000;
  List list(target, good);
  const Step step(list);
  std::vector<NeighborProblem> bad(3, good);
  bad[0].positions.values[7] = kInf;
  bad[1].cells->values[13] = 0;
  bad[2].systems->values[8] = 1e9;
  const std::vector<std::string> culprits = {"positions[2]", "cells[1]", "systems[2]"};
  for (size_t i = 0; i < bad.size(); ++i) {
    list.overwrite_input(bad[i]);
    step.run();
    CHECK_FAILED(RDL_INVALID, culprits[i], rdl_context_synchronize(target.context()));
    step.verify_failed();
    list.overwrite_input(good);
    step.run();
    step.verify();
  }
}

TEST_SUITE_END();
