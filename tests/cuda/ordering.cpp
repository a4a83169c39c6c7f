// A kernel may start before the one ahead of it ends, so each must wait for what it reads, and for
// the readers of what it writes.
#include <algorithm>
#include <cmath>

#include "aggregate/graphs.hpp"
#include "covariance/call.hpp"
#include "cuda/stream.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("cuda");

namespace {

constexpr int kRounds = 20;

// A call that reads what the call before it wrote.
using Link = std::function<rdl_status()>;

// The links run round after round: waiting after each, then with no waits, then as a graph. They
// add to `state`, so a stale read in any round changes the final bits.
void check_chain(const Target& target, const std::vector<const Array*>& state,
                 const std::vector<Link>& links) {
  const CallerStream stream(target);
  const auto run_rounds = [&](bool wait) {
    for (int round = 0; round < kRounds; ++round) {
      for (const Link& link : links) {
        REQUIRE_OK(link());
        if (wait) REQUIRE_OK(rdl_context_synchronize(target.context()));
      }
    }
  };
  const auto take_result = [&] {
    Values result = state.front()->read();
    for (const Array* array : state) array->reset();
    return result;
  };

  run_rounds(true);
  const Values expected = take_result();
  REQUIRE(std::all_of(expected.begin(), expected.end(), [](double v) { return std::isfinite(v); }));
  REQUIRE_FALSE(same_bits(expected, state.front()->initial().values));

  stream.stall();
  run_rounds(false);
  CHECK_MESSAGE(first_difference(take_result(), expected) == kNoDifference, "queued on a stream");
  CapturedGraph(stream, [&] { run_rounds(false); }).replay();
  CHECK_MESSAGE(first_difference(take_result(), expected) == kNoDifference, "replayed as a graph");
}

// Points -> covariance -> expansion of its last row -> aggregation, which moves the points.
void check_cycle(const Target& target, int64_t n, int64_t d) {
  INFO(n, " points in ", d, " dimensions");
  Random random(n);
  const Csr csr = power_law_graph(random, n, 3000);
  const Graph graph = make_graph(target, csr);
  const Kernel kernel = make_kernel(target, shared_parameters(1, 0, 2 * std::sqrt(d)));
  const Basis basis = make_basis(target, d, 1.2);
  const Array weights = Array::input(target, random.uniform({csr.edges()}, -0.01, 0.01));
  const Array points = Array::output(target, random.normal({n, d}));
  const Array features = Array::output(target, filled({n, d}, kNaN));
  const Buffer k = make_buffer(target, target.real, {n, n});
  const Buffer last_row = window(target, k, (n - 1) * n, {n});
  check_chain(
      target, {&points, &features},
      {[&] { return rdl_covariance(kernel.get(), points.get(), nullptr, RDL_SET, k.get()); },
       [&] { return rdl_expand(basis.get(), last_row.get(), features.get(), nullptr); },
       [&] {
         return rdl_aggregate(graph.get(), RDL_SUM, weights.get(), features.get(), RDL_ADD,
                              points.get());
       }});
}

// `step(from, to)` goes back and forth between two arrays.
void check_ping_pong(const Target& target, const Tensor& start,
                     const std::function<rdl_status(const rdl_buffer*, rdl_buffer*)>& step) {
  INFO("between arrays ", describe(start));
  const Array a = Array::output(target, start);
  const Array b = Array::output(target, start);
  check_chain(target, {&a, &b},
              {[&] { return step(a.get(), b.get()); }, [&] { return step(b.get(), a.get()); }});
}

}  // namespace

CUDA_CASE("a cycle of all three operators needs no waits") {
  check_cycle(target, 100, 4);
  check_cycle(target, 2500, 3);
  check_cycle(target, 200, 20);
  check_cycle(target, 2048, 64);
}

CUDA_CASE("aggregation back and forth needs no waits") {
  Random random(1);
  const auto check_graph = [&](const Csr& csr, int64_t features, Layout layout) {
    const Graph graph = make_graph(target, csr);
    const Array weights = Array::input(target, random.uniform({csr.edges()}, -0.01, 0.01));
    Tensor start = random.uniform({csr.rows(), features}, -1, 1);
    start.layout = layout;
    check_ping_pong(target, start, [&](const rdl_buffer* x, rdl_buffer* out) {
      return rdl_aggregate(graph.get(), RDL_SUM, weights.get(), x, RDL_ADD, out);
    });
  };
  check_graph(even_graph(random, 768, 16, 24), 96, Layout::kPacked);
  check_graph(even_graph(random, 768, 16, 24), 5, Layout::kColumnMajor);
  check_graph(banded_graph(random, 20'000, 30, 70), 16, Layout::kPacked);
  check_graph(power_law_graph(random, 30'000, 19'000), 8, Layout::kPacked);
}

CUDA_CASE("covariance back and forth needs no waits") {
  Random random(2);
  for (const int64_t n : {8, 40, 512}) {
    const Kernel kernel = make_kernel(target, shared_parameters(0.1, 0, std::sqrt(n)));
    check_ping_pong(target, random.normal({n, n}), [&](const rdl_buffer* x, rdl_buffer* k) {
      return rdl_covariance(kernel.get(), x, x, RDL_ADD, k);
    });
  }
}

CUDA_CASE("work on a new stream comes after the work queued on the old one") {
  const Graph graph = make_graph(target, {{0, 2}, {0, 0}, 1});
  const Array x = zeros(target, {1, 1});
  const Array sum = Array::output(target, filled({1, 1}, 0));
  const CallerStream first(target);
  const CallerStream second(target);
  double total = 0;
  for (cudaStream_t next : {second.get(), cudaStream_t{}}) {
    REQUIRE_OK(rdl_context_set_stream(target.context(), first.get()));
    first.stall();
    REQUIRE_OK(rdl_buffer_fill(x.get(), total + 1));
    REQUIRE_OK(rdl_context_set_stream(target.context(), next));
    REQUIRE_OK(rdl_aggregate(graph.get(), RDL_SUM, nullptr, x.get(), RDL_ADD, sum.get()));
    total += 2 * (total + 1);
    CHECK(sum.read() == Values{total});
  }
}

TEST_SUITE_END();
