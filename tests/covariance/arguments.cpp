#include "covariance/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("covariance");

BACKEND_CASE("a kernel refuses bad parameters and keeps its old ones") {
  rdl_context* context = target.context();
  const Values good = {2, 0, 1};
  const Kernel kernel = make_kernel(target, {{1, 3}, good});
  rdl_kernel* made = nullptr;
  const rdl_family family = RDL_SQUARED_EXPONENTIAL;
  CHECK_REFUSED("context", rdl_kernel_create(nullptr, family, good.data(), 1, 3, &made));
  CHECK_REFUSED("family", rdl_kernel_create(context, 99, good.data(), 1, 3, &made));
  CHECK_REFUSED("parameters", rdl_kernel_create(context, family, nullptr, 1, 3, &made));
  CHECK_REFUSED("batch", rdl_kernel_create(context, family, good.data(), 0, 3, &made));
  CHECK_REFUSED("count", rdl_kernel_create(context, family, good.data(), 1, 2, &made));
  CHECK_REFUSED("out", rdl_kernel_create(context, family, good.data(), 1, 3, nullptr));
  CHECK_REFUSED("kernel", rdl_kernel_set_parameters(nullptr, good.data(), 1, 3));

  for (const int position : {0, 1, 2}) {
    const std::string entry = "parameters[" + std::to_string(position) + "]";
    for (const double value : {-1.0, 1e101, kInf, kNaN, position == 2 ? 0 : -1e-300}) {
      Values bad = {5, 0, 1};
      bad[position] = value;
      CHECK_REFUSED(entry, rdl_kernel_create(context, family, bad.data(), 1, 3, &made));
      CHECK_REFUSED(entry, rdl_kernel_set_parameters(kernel.get(), bad.data(), 1, 3));
    }
  }
  CHECK(made == nullptr);

  const Array k = Array::output(target, filled({1, 1}, kNaN));
  REQUIRE_OK(rdl_covariance(kernel.get(), zeros(target, {1, 1}).get(), nullptr, RDL_SET, k.get()));
  CHECK(k.read() == Values{2});
}

BACKEND_CASE("covariance refuses bad arguments and leaves k alone") {
  const Kernel owner = make_kernel(target, shared_parameters(1, 0, 1));
  const rdl_kernel* kernel = owner.get();
  const Array x1 = zeros(target, {4, 3});
  const Array x2 = zeros(target, {5, 3});
  const Array k = Array::output(target, filled({2, 4, 5}, kNaN));

  CHECK_REFUSED("kernel", rdl_covariance(nullptr, x1.get(), x2.get(), RDL_SET, k.get()));
  CHECK_REFUSED("x1", rdl_covariance(kernel, nullptr, x2.get(), RDL_SET, k.get()));
  CHECK_REFUSED("k", rdl_covariance(kernel, x1.get(), x2.get(), RDL_SET, nullptr));
  CHECK_REFUSED("k", rdl_covariance(kernel, x1.get(), nullptr, RDL_SET, k.get()));
  CHECK_REFUSED("update", rdl_covariance(kernel, x1.get(), x2.get(), 3, k.get()));
  for (const Buffer& bad : misfits(target, {4, 3}, {{12}, {1, 2, 4, 3}, {3, 4, 3}})) {
    CHECK_REFUSED("x1", rdl_covariance(kernel, bad.get(), x2.get(), RDL_SET, k.get()));
  }
  for (const Buffer& bad : misfits(target, {5, 3}, {{15}, {5, 2}, {3, 5, 3}})) {
    CHECK_REFUSED("x2", rdl_covariance(kernel, x1.get(), bad.get(), RDL_SET, k.get()));
  }
  for (const Buffer& bad : misfits(target, {4, 5}, {{20}, {5, 4}, {4, 6}, {1, 1, 4, 5}})) {
    CHECK_REFUSED("k", rdl_covariance(kernel, x1.get(), x2.get(), RDL_SET, bad.get()));
  }

  std::vector<Tensor> unfit = {filled({3, 3}, 1), filled({1, 4}, 1)};
  if (target.is_f32()) {
    unfit.insert(unfit.end(), {shared_parameters(1e31, 0, 1), shared_parameters(1, 0, 1e-31)});
  }
  for (const Tensor& parameters : unfit) {
    const Kernel bad = make_kernel(target, parameters);
    CHECK_REFUSED("kernel", rdl_covariance(bad.get(), x1.get(), x2.get(), RDL_SET, k.get()));
  }

  CHECK(k.untouched());
  REQUIRE_OK(rdl_covariance(kernel, x1.get(), x2.get(), RDL_SET, k.get()));
  CHECK(k.read() == Values(40, 1));
}

TEST_SUITE_END();
