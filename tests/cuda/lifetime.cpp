// A captured graph keeps alive the library's memory that it uses.
#include "covariance/call.hpp"
#include "cuda/stream.hpp"
#include "neighbors/list.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("cuda");

namespace {

// The library's own memory, where an Array is a wrapped view.
Buffer owned(const Target& target, const Tensor& tensor) {
  Buffer buffer = make_buffer(target, target.real, tensor.shape);
  upload(buffer, tensor.values);
  return buffer;
}

// After `destroy`, each replay of `work` must give `out` the bits of a direct call.
void check_replays(const Target& target, const Array& out, const std::function<void()>& work,
                   const std::function<void()>& destroy) {
  const CallerStream stream(target);
  work();
  const Values direct = out.read();
  REQUIRE_FALSE(out.untouched());
  const CapturedGraph graph(stream, work);
  destroy();
  REQUIRE_OK(rdl_context_synchronize(target.context()));

  const std::vector<Array> others = bystanders(target);
  for (int replay = 0; replay < 2; ++replay) {
    out.reset();
    graph.replay();
    REQUIRE(first_difference(out.read(), direct) == kNoDifference);
  }
  for (const Array& other : others) CHECK(other.untouched());
}

}  // namespace

CUDA_CASE("a replay outlives the kernel and the buffers that it uses") {
  Kernel kernel = make_kernel(target, shared_parameters(2, 0.5, 1.5));
  Buffer x = owned(target, Random(1).normal({200, 3}));
  const Array k = Array::output(target, filled({200, 200}, kNaN));
  check_replays(
      target, k,
      [&] { REQUIRE_OK(rdl_covariance(kernel.get(), x.get(), nullptr, RDL_SET, k.get())); },
      [&] {
        kernel.reset();
        x.reset();
      });
}

CUDA_CASE("a replay outlives the graph and the buffers that it uses") {
  Random random(2);
  Graph graph = make_graph(target, power_law_graph(random, 500, 9000));
  Buffer x = owned(target, random.normal({500, 16}));
  Buffer between = make_buffer(target, target.real, {500, 16});
  const Array out = Array::output(target, filled({500, 16}, kNaN));
  check_replays(
      target, out,
      [&] {
        REQUIRE_OK(rdl_aggregate(graph.get(), RDL_SUM, nullptr, x.get(), RDL_SET, between.get()));
        REQUIRE_OK(rdl_aggregate(graph.get(), RDL_SUM, nullptr, between.get(), RDL_SET, out.get()));
      },
      [&] {
        graph.reset();
        x.reset();
        between.reset();
      });
}

CUDA_CASE("a replay outlives the list and the buffers that it uses") {
  for (const int64_t points : {200, 3000}) {
    CAPTURE(points);
    Random random(points);
    const NeighborProblem problem = gas(random, points, 10);
    Neighbors list = make_neighbors(target, problem.cutoff);
    Buffer x = owned(target, problem.positions);
    Buffer cell = owned(target, *problem.cells);
    const Array out = Array::output(target, filled({points, 3}, kNaN));
    REQUIRE_OK(rdl_neighbors_reserve(list.get(), 12 * points));
    check_replays(
        target, out,
        [&] {
          REQUIRE_OK(rdl_neighbors_update(list.get(), x.get(), nullptr, cell.get(), nullptr));
          const Buffer distances = field_of(list, RDL_DISTANCES);
          REQUIRE_OK(rdl_aggregate(graph_of(list).get(), RDL_SUM, distances.get(), x.get(), RDL_SET,
                                   out.get()));
          REQUIRE_OK(rdl_neighbors_backward(list.get(), distances.get(), nullptr, RDL_ADD,
                                            out.get(), nullptr, nullptr));
        },
        [&] {
          list.reset();
          x.reset();
          cell.reset();
        });
  }
}

TEST_SUITE_END();
