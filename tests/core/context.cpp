#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "aggregate/call.hpp"
#include "covariance/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("context");

CPU_CASE_F32("the library has the header's version") {
  CHECK(rdl_version() == RDL_VERSION);
}

BACKEND_CASE_F32("a context reports its back end, its device and a name") {
  rdl_backend backend = RDL_AUTO;
  int32_t device = -2;
  const char* name = "";
  REQUIRE_OK(rdl_context_backend(target.context(), &backend));
  REQUIRE_OK(rdl_context_device(target.context(), &device));
  REQUIRE_OK(rdl_context_device_name(target.context(), &name));
  CHECK(backend == target.backend);
  CHECK(device == (backend == RDL_CPU ? -1 : 0));
  CHECK_FALSE(std::string(name).empty());
}

BACKEND_CASE_F32("RDL_AUTO takes the CPU only where RDL_CUDA is unsupported") {
  rdl_context* context = nullptr;
  const rdl_status status = rdl_context_create(RDL_CUDA, -1, &context);
  const Context owner(context);
  rdl_backend chosen = RDL_AUTO;
  REQUIRE_OK(rdl_context_backend(make_target(RDL_AUTO, RDL_F32).context(), &chosen));
  CHECK(status == (chosen == RDL_CUDA ? RDL_OK : RDL_UNSUPPORTED));
}

BACKEND_CASE_F32("a context refuses bad arguments") {
  rdl_context* made = nullptr;
  int32_t number = 0;
  CHECK_REFUSED("backend", rdl_context_create(99, -1, &made));
  CHECK_REFUSED("device", rdl_context_create(target.backend, -2, &made));
  CHECK_REFUSED("out", rdl_context_create(target.backend, -1, nullptr));
  CHECK_REFUSED("threads", rdl_context_set_threads(target.context(), -1));
  CHECK_REFUSED("threads", rdl_context_set_threads(target.context(), 4097));
  CHECK_REFUSED("context", rdl_context_set_stream(nullptr, nullptr));
  CHECK_REFUSED("context", rdl_context_synchronize(nullptr));
  CHECK_REFUSED("context", rdl_context_backend(nullptr, &number));
  CHECK_REFUSED("out", rdl_context_device(target.context(), nullptr));
  if (target.backend == RDL_CPU) {
    CHECK_REFUSED("cuda_stream", rdl_context_set_stream(target.context(), &number));
  } else {
    CHECK_REFUSED("device", rdl_context_create(RDL_CUDA, 1000, &made));
  }
  CHECK(made == nullptr);
  REQUIRE_OK(rdl_context_set_stream(target.context(), nullptr));
  REQUIRE_OK(rdl_context_synchronize(target.context()));
}

CPU_CASE_F32("an unknown instruction set in the environment is refused") {
  const char* variable = "RADIALIS_CPU_LEVEL";
  const std::string level = environment(variable);
  rdl_context* made = nullptr;
  setenv(variable, "mmx", 1);
  CHECK_REFUSED(variable, rdl_context_create(RDL_CPU, -1, &made));
  setenv(variable, level.c_str(), 1);
}

BACKEND_CASE_F32("each thread has its own last error, which a success leaves in place") {
  CHECK_REFUSED("threads", rdl_context_set_threads(target.context(), -1));
  const std::string mine = rdl_last_error();
  std::string before;
  std::string after;
  std::thread([&] {
    before = rdl_last_error();
    rdl_context_synchronize(nullptr);
    after = rdl_last_error();
  }).join();
  REQUIRE_OK(rdl_context_synchronize(target.context()));
  CHECK(before.empty());
  CHECK(after.find("rdl_context_synchronize") != std::string::npos);
  CHECK(rdl_last_error() == mine);
}

BACKEND_CASE_F32("handles are destroyed in any order, and the rest go on working") {
  enum Handle : uint8_t { kContext, kKernel, kGraph, kInput };
  std::array order = {kContext, kKernel, kGraph, kInput};
  for (bool more = true; more; more = std::next_permutation(order.begin(), order.end())) {
    Target own = make_target(target.backend, target.real);
    Kernel kernel = make_kernel(own, shared_parameters(3, 0, 1));
    Graph graph = make_graph(own, {{0, 2}, {0, 0}, 1});
    Buffer x = make_buffer(own, own.real, {1, 1});
    const Buffer sum = make_buffer(own, own.real, {1, 1});
    upload(x, {5});
    upload(sum, {0});
    double expected = 0;
    for (const Handle next : order) {
      if (x && kernel) {
        REQUIRE_OK(rdl_covariance(kernel.get(), x.get(), nullptr, RDL_ADD, sum.get()));
        expected += 3;
      }
      if (x && graph) {
        REQUIRE_OK(rdl_aggregate(graph.get(), RDL_SUM, nullptr, x.get(), RDL_ADD, sum.get()));
        expected += 10;
      }
      if (next == kContext) own.owner.reset();
      if (next == kKernel) kernel.reset();
      if (next == kGraph) graph.reset();
      if (next == kInput) std::thread([&] { x.reset(); }).join();
    }
    CHECK(download(sum) == Values{expected});
  }
}

BACKEND_CASE_F32("a basis outlives its context, and destroying null is fine") {
  Target own = make_target(target.backend, target.real);
  const Basis basis = make_basis(own, 1, 5);
  const Array distance = Array::input(own, filled({}, 6));
  const Array feature = Array::output(own, filled({1}, kNaN));
  own.owner.reset();
  rdl_context_destroy(nullptr);
  rdl_buffer_destroy(nullptr);
  rdl_kernel_destroy(nullptr);
  rdl_basis_destroy(nullptr);
  rdl_graph_destroy(nullptr);
  REQUIRE_OK(rdl_expand(basis.get(), distance.get(), feature.get(), nullptr));
  CHECK(feature.read() == Values{0});
}

BACKEND_CASE("separate contexts serve separate threads at once") {
  Random random(1);
  const Target other = make_target(target.backend, target.real);
  const CovarianceCall first(target, plain_covariance(random, {350, 340, 32}));
  const AggregateCall second(other, plain_aggregate(random, power_law_graph(random, 900, 9000), 8));
  const auto repeat = [](const Call& call) {
    rdl_status status = RDL_OK;
    for (int i = 0; i < 20 && status == RDL_OK; ++i) status = call.run();
    return status;
  };
  rdl_status second_status = RDL_INTERNAL;
  std::thread thread([&] { second_status = repeat(second); });
  CHECK(repeat(first) == RDL_OK);
  thread.join();
  CHECK(second_status == RDL_OK);
  first.verify();
  second.verify();
}

TEST_SUITE_END();
