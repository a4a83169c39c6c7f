// What holds for every operator: the same bits each time, and the host's settings left alone.
#include <cfenv>
#include <thread>

#include "neighbors/backward.hpp"
#include "neighbors/structures.hpp"
#include "support/assorted_calls.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("promises");

namespace {

// Runs `action` as a Fortran program built with -ffpe-trap would. The thread is new, so that its
// OpenMP workers start with the traps too. A trap that fires ends the run with SIGFPE.
rdl_status with_traps(const std::function<rdl_status()>& action) {
#ifdef __GLIBC__
  constexpr int kTraps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW;
  rdl_status status = RDL_INTERNAL;
  bool trapping = false;
  int traps_after = 0;
  int rounding_after = 0;
  std::thread([&] {
    std::feclearexcept(FE_ALL_EXCEPT);
    std::fesetround(FE_UPWARD);
    trapping = feenableexcept(kTraps) != -1;
    status = action();
    traps_after = fedisableexcept(FE_ALL_EXCEPT);
    rounding_after = std::fegetround();
  }).join();
  if (!trapping) skip_case("this processor has no floating-point traps");
  CHECK(traps_after == kTraps);
  CHECK(rounding_after == FE_UPWARD);
  return status;
#else
  skip_case("this C library cannot enable floating-point traps");
#endif
}

}  // namespace

BACKEND_CASE("the same bits on every run, whatever the thread count") {
  for_assorted_calls(target, [](const Target& own, const Call& call) {
    const Values first = call.verified_results();
    for (const int32_t threads : {0, 1, 2, 3, 7}) {
      CAPTURE(threads);
      call.reset_outputs();
      REQUIRE_OK(rdl_context_set_threads(own.context(), threads));
      REQUIRE_OK(call.run());
      REQUIRE(first_difference(call.results(), first) == kNoDifference);
    }
  });
}

BACKEND_CASE("operators run under the host's floating-point traps, and leave them on") {
  for_assorted_calls(target, [](const Target& own, const Call& call) {
    REQUIRE_OK(rdl_context_set_threads(own.context(), 3));
    REQUIRE(with_traps([&] { return call.run(); }) == RDL_OK);
    call.verify();
  });
}

BACKEND_CASE("a neighbour list runs under the host's floating-point traps") {
  REQUIRE_OK(rdl_context_set_threads(target.context(), 3));
  Random random(1);
  NeighborProblem problem = random_batch(random, 20, 400, 3);
  add_queries(random, problem, 400);
  List list(target, problem);
  REQUIRE(with_traps([&] { return list.update(); }) == RDL_OK);
  const NeighborResults results = list.verify();
  const Backward backward(list, plain_backward(list, results));
  REQUIRE(with_traps([&] { return backward.run(); }) == RDL_OK);
  backward.verify(results);

  list.replace_input({problem.cutoff, filled({9000, 3}, kNaN)});
  CHECK(with_traps([&] { return list.update(); }) == RDL_INVALID);
}

BACKEND_CASE("checking a NaN argument fires no trap") {
  const Values parameters = {1, 0, kNaN};
  const Buffer integers = make_buffer(target, RDL_I32, {1});
  rdl_kernel* kernel = nullptr;
  rdl_basis* basis = nullptr;
  CHECK(with_traps([&] { return rdl_buffer_fill(integers.get(), kNaN); }) == RDL_INVALID);
  CHECK(with_traps([&] {
          return rdl_basis_create(target.context(), RDL_GAUSSIAN, 8, kNaN, &basis);
        }) == RDL_INVALID);
  CHECK(with_traps([&] {
          return rdl_kernel_create(target.context(), RDL_SQUARED_EXPONENTIAL, parameters.data(), 1,
                                   3, &kernel);
        }) == RDL_INVALID);
}

TEST_SUITE_END();
