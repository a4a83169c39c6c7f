// Neighbour lists in captured graphs.
#include "cuda/stream.hpp"
#include "neighbors/step.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("cuda");

CUDA_CASE("a captured step follows the positions, cells and counts, through an overflow") {
  const CallerStream stream(target);
  for (const int64_t room : {300, 6000, 70'000}) {
    Random random(room);
    const double usual = room > 10'000 ? 1 : 12;
    NeighborProblem first = random_frame(random, room, usual);
    first.half = room == 6000 && target.is_f32();
    first.vectors = room != 6000;
    first.reserved = static_cast<int64_t>(2 * usual) * room;
    List list(target, first);
    const Step step(list, room > 10'000 ? 4 : 32);
    const CapturedGraph graph(stream, [&] { step.run(); });
    for (const double crowding : {1.5, 0.3, 12.0, 1.0}) {
      INFO("room ", room, ", crowding ", crowding);
      list.overwrite_input(random_frame(random, room, crowding * usual));
      graph.replay();
      if (crowding < 2) {
        step.verify();
        continue;
      }
      int64_t needed = 0;
      CHECK_FAILED(RDL_CAPACITY, "capacity", rdl_neighbors_edge_count(list.get(), &needed));
      step.verify_failed();
      NeighborProblem self_sized = list.problem();
      self_sized.reserved = 0;
      CHECK(needed == checked_count(target, self_sized));
    }
  }
}

CUDA_CASE("a list's first update can be captured") {
  const CallerStream stream(target);
  Random random(1);
  NeighborProblem problem = gas(random, 1500, 8);
  problem.reserved = 20'000;
  const List list(target, problem);
  const CapturedGraph graph(stream, [&] { REQUIRE_OK(list.update()); });
  graph.replay();
  list.verify();
}

CUDA_CASE("a self-sized update and a count are refused during a capture, which stays valid") {
  const CallerStream stream(target);
  Random random(2);
  const List list(target, gas(random, 100, 8));
  const NeighborResults results = list.update_and_verify();
  const Consumers consumers(list, 16);
  const Backward backward(list, plain_backward(list, results));
  const CapturedGraph graph(stream, [&] {
    int64_t count = 0;
    CHECK(list.update() == RDL_INVALID);
    CHECK(std::string(rdl_last_error()).find("captur") != std::string::npos);
    CHECK(rdl_neighbors_edge_count(list.get(), &count) == RDL_INVALID);
    consumers.run();
    REQUIRE_OK(backward.run());
  });
  graph.replay();
  consumers.verify(results);
  backward.verify(results);
}

TEST_SUITE_END();
