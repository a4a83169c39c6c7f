// Point sets that strain floating point, above all the |x|^2 - 2 x.y + |y|^2 form that large
// problems in many dimensions take.
#include <cmath>

#include "covariance/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("covariance");

namespace {

using Change = std::function<double(int64_t point, int64_t dimension, double x)>;

// The faults of the product form hide in a few entries, so every entry is checked.
void check_every_entry(const Target& target, const Change& change) {
  Random random(1);
  for (const CovarianceSizes& sizes : {CovarianceSizes{70, 133, 3},
                                       {40, kOneSet, 40},
                                       {385, 401, 24},
                                       {390, kOneSet, 64},
                                       {330, 352, 203}}) {
    CovarianceProblem problem = plain_covariance(random, sizes);
    move_points(problem, change);
    problem.effort = kEveryEntry;
    check(target, problem);
  }
}

// The same for equal arguments, and unrelated otherwise.
double fixed_normal(int64_t point, int64_t dimension) {
  return Random(point * 1'000'003 + dimension).normal();
}

void check_each_path(const Target& target, const std::function<void(CovarianceProblem&)>& alter) {
  Random random(2);
  for (const CovarianceSizes& sizes :
       {CovarianceSizes{21, 133, 3}, {20, kOneSet, 40}, {340, 360, 48}}) {
    CovarianceProblem problem = plain_covariance(random, sizes);
    alter(problem);
    check(target, problem);
  }
}

Values extreme_scales(const Target& target) {
  return target.is_f32() ? Values{1e-30, 1e-25, 1e25, 1e30} : Values{1e-100, 1e-25, 1e25, 1e100};
}

}  // namespace

BACKEND_CASE("all points within about a lengthscale") {
  check_every_entry(target, [](int64_t, int64_t, double x) { return 0.6 * x; });
}

BACKEND_CASE("points a few lengthscales apart") {
  check_every_entry(target, [](int64_t, int64_t, double x) { return 2.83 * x; });
}

BACKEND_CASE("tight clusters, from near to very far apart") {
  for (const double separation : {0.4, 3.0, 500.0}) {
    CAPTURE(separation);
    check_every_entry(target, [&](int64_t point, int64_t dimension, double x) {
      return separation * fixed_normal(point % 5, dimension) + 0.5 * x;
    });
  }
}

BACKEND_CASE("duplicates among scattered points") {
  check_every_entry(target, [](int64_t point, int64_t dimension, double) {
    return fixed_normal(point % 97, dimension);
  });
}

BACKEND_CASE("one huge outlier") {
  for (const int64_t outlier : {0, 17}) {
    const double factor = outlier == 0 ? 1e6 : 1e30;
    check_every_entry(target, [&](int64_t point, int64_t, double x) {
      return point == outlier ? factor * x : x;
    });
  }
}

BACKEND_CASE("a far offset") {
  const double offset = target.is_f32() ? 1000 : 1e9;
  check_every_entry(target, [&](int64_t, int64_t, double x) { return x + offset; });
}

BACKEND_CASE("coordinates that are all positive") {
  check_every_entry(target, [](int64_t, int64_t, double x) { return 2 * std::fabs(x); });
}

BACKEND_CASE("points along the diagonal, whose rounding errors all agree") {
  check_every_entry(target,
                    [](int64_t point, int64_t, double) { return 0.2 * fixed_normal(point, 0); });
}

BACKEND_CASE("one dominant dimension") {
  check_every_entry(target, [](int64_t, int64_t dimension, double x) {
    return (dimension == 1 ? 200 : 0.3) * x;
  });
}

BACKEND_CASE("NaN and infinity reach only their own rows and columns") {
  check_every_entry(target, [](int64_t point, int64_t dimension, double x) {
    if (point == 0 && dimension == 2) return kNaN;
    if (point == 19 && dimension == 0) return kInf;
    return point == 33 && dimension == 0 ? -kInf : x;
  });
}

BACKEND_CASE("equal terms in thousands of dimensions do not drift") {
  Random random(3);
  for (const CovarianceSizes& sizes :
       {CovarianceSizes{3, 5, 100'000}, {20, kOneSet, 5000}, {310, 300, 5000}}) {
    CovarianceProblem problem = plain_covariance(random, sizes);
    const double step = 0.7 / std::sqrt(sizes.d);
    move_points(problem, [&](int64_t point, int64_t, double) {
      return step * static_cast<double>(point % 5);
    });
    check(target, problem);
  }
}

BACKEND_CASE("extreme lengthscales, with points of that scale and of scale 1") {
  for (const double scale : extreme_scales(target)) {
    for (const double factor : {scale, 1.0}) {
      INFO("lengthscale ", scale, ", points times ", factor);
      check_each_path(target, [&](CovarianceProblem& problem) {
        problem.parameters = shared_parameters(1, 0, scale);
        move_points(problem, [&](int64_t, int64_t, double x) { return x * factor; });
      });
    }
  }
}

BACKEND_CASE("extreme lengthscales side by side") {
  const Values scales = extreme_scales(target);
  const auto scale_of = [&](int64_t dimension) { return scales[dimension % length(scales)]; };
  check_each_path(target, [&](CovarianceProblem& problem) {
    Values parameters = {1, 0};
    for (int64_t d = 0; d < problem.x1.shape.back(); ++d) parameters.push_back(scale_of(d));
    problem.parameters = {{1, length(parameters)}, parameters};
    move_points(problem, [&](int64_t, int64_t d, double x) { return x * scale_of(d); });
  });
}

BACKEND_CASE("extreme variances, and none") {
  Values variances = extreme_scales(target);
  variances.push_back(0);
  for (const double variance : variances) {
    CAPTURE(variance);
    check_each_path(target, [&](CovarianceProblem& problem) {
      problem.parameters = shared_parameters(variance, 0, 1);
    });
  }
}

BACKEND_CASE("an update keeps the caller's subnormal numbers") {
  const double subnormal = target.is_f32() ? 0x1p-140 : 0x1p-1060;
  for (const rdl_update update : {RDL_ADD, RDL_MULTIPLY}) {
    // The covariances leave k as it is: 0 between far points, and 1 between equal ones.
    const Kernel kernel = make_kernel(target, shared_parameters(1, 0, 1));
    const Array x2 = Array::input(target, filled({70, 2}, update == RDL_ADD ? 100 : 0));
    const Array k = Array::output(target, filled({3, 70}, subnormal));
    REQUIRE_OK(
        rdl_covariance(kernel.get(), zeros(target, {3, 2}).get(), x2.get(), update, k.get()));
    CHECK(k.read() == Values(210, subnormal));
  }
}

BACKEND_CASE("subnormal noise reaches the diagonal") {
  const double subnormal = target.is_f32() ? 0x1p-140 : 0x1p-1060;
  check_each_path(target, [&](CovarianceProblem& problem) {
    problem.parameters = shared_parameters(0, subnormal, 1);
  });
}

TEST_SUITE_END();
