// Small inputs on which the usual shortcuts lose their accuracy.
#include <algorithm>
#include <cmath>

#include "covariance/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("covariance");

namespace {

constexpr double kOneLengthscaleApart = 0.6065306597126334;

Values covariance(const Target& target, const CovarianceProblem& problem) {
  return CovarianceCall(target, problem).verified_results();
}

CovarianceProblem on_a_line(const Values& x, double lengthscale = 1, double noise = 0) {
  const int64_t n = length(x);
  return {shared_parameters(1, noise, lengthscale), {{n, 1}, x}, {}, RDL_SET, filled({n, n}, kNaN)};
}

CovarianceProblem as_two_sets(CovarianceProblem problem) {
  problem.x2 = problem.x1;
  return problem;
}

void check_entry(const Target& target, const CovarianceProblem& problem, int64_t entry,
                 double answer) {
  for (const CovarianceProblem& form : {problem, as_two_sets(problem)}) {
    CHECK(std::fabs(covariance(target, form)[entry] - answer) <= covariance_tolerance(target));
  }
}

}  // namespace

BACKEND_CASE("points far from the origin") {
  check_entry(target, on_a_line({4096, 4096.5}), 1, 0.8824969025845955);
  if (!target.is_f32()) check_entry(target, on_a_line({1.7e9, 1.7e9 + 1}), 1, kOneLengthscaleApart);
}

BACKEND_CASE("close pairs far from their mean") {
  check_entry(target, on_a_line({-8192, -8191, 8191, 8192}), 2 * 4 + 3, kOneLengthscaleApart);
}

BACKEND_CASE("close pairs far from their mean, among many points in many dimensions") {
  const Values pairs = {-8192, -8191, 8191, 8192};
  const int64_t n = 2004;
  Random random(1);
  for (const int64_t d : {64, 300}) {
    CovarianceProblem problem = plain_covariance(random, {n, kOneSet, d});
    move_points(problem, [&](int64_t point, int64_t dimension, double x) {
      if (point >= length(pairs)) return x;
      return dimension == 0 ? pairs[point] : 0;
    });
    check_entry(target, problem, 2 * n + 3, kOneLengthscaleApart);
  }
}

BACKEND_CASE("subtraction comes before scaling") {
  check_entry(target, on_a_line({1e6, 1e6 + 1}, 3), 1, 0.9459594689067654);
}

BACKEND_CASE("squares and differences that overflow") {
  const double largest =
      target.is_f32() ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  for (const double x : {2e19, largest}) {
    check_entry(target, on_a_line({x, x}), 1, 1);
    check_entry(target, on_a_line({-x, x}), 1, 0);
  }
}

BACKEND_CASE("nearly equal points stay within the variance") {
  const Values k = covariance(target, on_a_line({100.2, 100.201}));
  CHECK(*std::max_element(k.begin(), k.end()) == 1);
}

BACKEND_CASE("one set is symmetric to the bit, with the variance on the diagonal") {
  const int64_t n = 65;
  Values x(n);
  for (int64_t i = 0; i < n; ++i) x[i] = static_cast<double>(i) / 7;
  CovarianceProblem problem = on_a_line(x);
  problem.parameters = shared_parameters(1.7, 0, 0.3);
  const Values k = covariance(target, problem);
  for (int64_t i = 0; i < n; ++i) CHECK(k[i * n + i] == as_stored(1.7, target.real));
}

BACKEND_CASE("noise goes by index and not by position") {
  const CovarianceProblem problem = on_a_line({0, 0}, 1, 0.5);
  CHECK(covariance(target, problem) == Values{1.5, 1, 1, 1.5});
  CHECK(covariance(target, as_two_sets(problem)) == Values{1, 1, 1, 1});
}

BACKEND_CASE("the same buffer as x1 and x2 is two sets, so it gets no noise") {
  const Array x = Array::input(target, filled({2, 1}, 0));
  const Array k = Array::output(target, filled({2, 2}, kNaN));
  const Kernel kernel = make_kernel(target, shared_parameters(1, 0.5, 1));
  REQUIRE_OK(rdl_covariance(kernel.get(), x.get(), x.get(), RDL_SET, k.get()));
  CHECK(k.read() == Values{1, 1, 1, 1});
}

TEST_SUITE_END();
