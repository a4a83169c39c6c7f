#include <thread>

#include "aggregate/call.hpp"
#include "covariance/call.hpp"
#include "cuda/stream.hpp"
#include "support/assorted_calls.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("cuda");

namespace {

CapturedGraph capture(const CallerStream& stream, const Call& call) {
  return {stream, [&] { REQUIRE_OK(call.run()); }};
}

void check_replay(const CapturedGraph& graph, const Call& call) {
  call.reset_outputs();
  graph.replay();
  call.verify();
}

// Column-major points in many dimensions, which need scratch memory.
CovarianceProblem needing_scratch(Random& random, int64_t points) {
  CovarianceProblem problem = plain_covariance(random, {points, 320, 48});
  problem.x1.layout = Layout::kColumnMajor;
  problem.effort = 300'000;
  return problem;
}

AggregateProblem with_long_rows(Random& random, int64_t features) {
  AggregateProblem problem = plain_aggregate(random, power_law_graph(random, 500, 9000), features);
  problem.x.layout = Layout::kColumnMajor;
  return problem;
}

}  // namespace

CUDA_CASE("a capture runs nothing, and each replay gives the bits of a direct call") {
  for_assorted_calls(target, [](const Target& own, const Call& call) {
    const CallerStream stream(own);
    REQUIRE_OK(call.run());
    const Values direct = call.results();
    call.reset_outputs();
    const CapturedGraph graph = capture(stream, call);
    CHECK(call.outputs_untouched());
    for (int replay = 0; replay < 2; ++replay) {
      graph.replay();
      REQUIRE(first_difference(call.results(), direct) == kNoDifference);
      call.reset_outputs();
    }
  });
}

CUDA_CASE("a context's first call can be captured") {
  for_assorted_calls(target, [](const Target& own, const Call& call) {
    const CallerStream stream(own);
    check_replay(capture(stream, call), call);
  });
}

CUDA_CASE("a replay sees new parameters of the same count, and otherwise keeps the old") {
  const CallerStream stream(target);
  Random random(1);
  for (const CovarianceSizes& sizes : {CovarianceSizes{70, kOneSet, 3}, {400, 384, 64}}) {
    CovarianceCall call(target, plain_covariance(random, sizes));
    const CapturedGraph graph = capture(stream, call);
    for (const double lengthscale : {1.7, 0.4}) {
      call.set_parameters(shared_parameters(2.5, 0.25, lengthscale));
      check_replay(graph, call);
    }
    const Values before = call.results();
    call.set_parameters(filled({1, 2 + sizes.d}, 3));
    call.reset_outputs();
    graph.replay();
    CHECK(same_bits(call.results(), before));
  }
}

CUDA_CASE("a replay works after larger calls have grown the scratch") {
  const CallerStream stream(target);
  Random random(2);
  const CovarianceCall covariance(target, needing_scratch(random, 330));
  const AggregateCall aggregate(target, with_long_rows(random, 8));
  const CapturedGraph covariance_graph = capture(stream, covariance);
  const CapturedGraph aggregate_graph = capture(stream, aggregate);
  check(target, needing_scratch(random, 4000));
  check(target, with_long_rows(random, 200));

  // Had the old scratch been freed, these would take its place and a replay would write on them.
  const std::vector<Array> others = bystanders(target);
  check_replay(covariance_graph, covariance);
  check_replay(aggregate_graph, aggregate);
  for (const Array& other : others) CHECK(other.untouched());
}

CUDA_CASE("handles can be destroyed during a capture, from any thread") {
  const CallerStream stream(target);
  Random random(3);
  const CovarianceCall call(target, needing_scratch(random, 330));
  std::optional<AggregateCall> unrelated(std::in_place, target, with_long_rows(random, 8));
  Kernel kernel = make_kernel(target, shared_parameters(1, 0, 1));
  Buffer last_of_its_context = make_buffer(make_target(RDL_CUDA, RDL_F32), RDL_F32, {1 << 20});
  unrelated->run_and_verify();
  const CapturedGraph graph(stream, [&] {
    unrelated.reset();
    REQUIRE_OK(call.run());
    std::thread([&] { kernel.reset(); }).join();
    last_of_its_context.reset();
  });
  check_replay(graph, call);
}

CUDA_CASE("calls that wait are refused during a capture, which stays valid") {
  const CallerStream stream(target);
  const Array array = Array::output(target, filled({4}, kNaN));
  Values host(4);
  const int64_t bytes = target.is_f32() ? 16 : 32;
  const CapturedGraph graph(stream, [&] {
    CHECK(rdl_buffer_upload(array.get(), host.data(), bytes) == RDL_INVALID);
    CHECK(std::string(rdl_last_error()).find("captur") != std::string::npos);
    CHECK(rdl_buffer_download(array.get(), host.data(), bytes) == RDL_INVALID);
    CHECK(rdl_context_synchronize(target.context()) == RDL_INVALID);
    REQUIRE_OK(rdl_buffer_fill(array.get(), 3));
  });
  CHECK(array.untouched());
  graph.replay();
  CHECK(array.read() == Values(4, 3));
}

CUDA_CASE("a strided download that is refused leaves nothing in the capture") {
  const CallerStream stream(target);
  const Array array = Array::input(target, filled({4}, 1, Layout::kEveryOther));
  Values host(4);
  REQUIRE_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  CHECK(rdl_buffer_download(array.get(), host.data(), target.is_f32() ? 16 : 32) == RDL_INVALID);
  cudaGraph_t graph = nullptr;
  REQUIRE_CUDA(cudaStreamEndCapture(stream.get(), &graph));
  size_t nodes = 1;
  REQUIRE_CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
  REQUIRE_CUDA(cudaGraphDestroy(graph));
  CHECK(nodes == 0);
}

TEST_SUITE_END();
