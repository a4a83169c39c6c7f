// Limits that no ordinary call comes near. Zero strides make the large shapes free.
#include "aggregate/graphs.hpp"
#include "covariance/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("promises");

BACKEND_CASE("a variance below 1e-30 needs f64") {
  const Kernel kernel = make_kernel(target, shared_parameters(1e-31, 0, 1));
  const Array x = zeros(target, {1, 1});
  const Array k = Array::output(target, filled({1, 1}, kNaN));
  if (target.is_f32()) {
    CHECK_REFUSED("variance", rdl_covariance(kernel.get(), x.get(), nullptr, RDL_SET, k.get()));
    CHECK(k.untouched());
  } else {
    REQUIRE_OK(rdl_covariance(kernel.get(), x.get(), nullptr, RDL_SET, k.get()));
    CHECK(k.read() == Values{1e-31});
  }
}

BACKEND_CASE("more than 2^31 dimensions are refused") {
  const Array zero = zeros(target, {1});
  const Buffer x = window(target, zero.buffer(), 0, {1, (int64_t{1} << 31) + 1}, {0, 0});
  const Array k = Array::output(target, filled({1, 1}, kNaN));
  const Kernel kernel = make_kernel(target, shared_parameters(1, 0, 1));
  CHECK_REFUSED("dimensions", rdl_covariance(kernel.get(), x.get(), nullptr, RDL_SET, k.get()));
  CHECK_REFUSED("dimensions", rdl_distances(x.get(), nullptr, k.get()));
  CHECK(k.untouched());
}

BACKEND_CASE("more than 2^27 features are refused") {
  const int64_t features = (int64_t{1} << 27) + 1;
  const Array zero = zeros(target, {1});
  const Buffer x = window(target, zero.buffer(), 0, {1, features}, {0, 0});
  const Buffer out = make_buffer(target, target.real, {0, features});
  const Graph graph = make_graph(target, {{0}, {}, 1});
  CHECK_REFUSED("features",
                rdl_aggregate(graph.get(), RDL_SUM, nullptr, x.get(), RDL_SET, out.get()));
}

TEST_SUITE_END();
