// Distance matrices, on each of the paths that they share with covariance.
#include <cfloat>
#include <cmath>

#include "covariance/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("covariance");

namespace {

void check_distances(const Target& target, const CovarianceProblem& problem) {
  DistancesCall(target, problem).run_and_verify();
}

// Few dimensions, thin matrices, tiles with ragged edges, and sizes at which covariance multiplies.
void check_each_path(const Target& target,
                     const std::function<double(int64_t point, int64_t d, double x)>& change) {
  Random random(1);
  for (const CovarianceSizes& sizes : {CovarianceSizes{70, 301, 3},
                                       {45, kOneSet, 7, 2},
                                       {37, 40, 16},
                                       {2, 37, 100, 2},
                                       {35, kOneSet, 40},
                                       {259, 270, 19},
                                       {261, kOneSet, 70, 2}}) {
    CovarianceProblem problem = varied_covariance(random, sizes);
    move_points(problem, change);
    problem.effort = kEveryEntry;
    check_distances(target, problem);
  }
}

// From subnormal coordinates to those whose differences overflow, by way of where the squares do.
Values extreme_scales(const Target& target) {
  if (target.is_f32()) return {1e-41, 1e-25, 1e-20, 2e-14, 1e19, 4e19, FLT_MAX / 4};
  return {1e-316, 1e-200, 1e-158, 2e-145, 1e154, 1e200, DBL_MAX / 4};
}

}  // namespace

BACKEND_CASE("distances of known triangles") {
  const Array x = Array::input(target, {{3, 2}, {0, 0, 3, 0, 3, 4}});
  const Array out = Array::output(target, filled({3, 3}, kNaN));
  for (const rdl_buffer* x2 : {x.get(), static_cast<rdl_buffer*>(nullptr)}) {
    out.reset();
    REQUIRE_OK(rdl_distances(x.get(), x2, out.get()));
    CHECK(out.read() == Values{0, 3, 5, 3, 0, 4, 5, 4, 0});
  }
}

BACKEND_CASE("distances in every dimension up to 66") {
  Random random(2);
  for (int64_t d = 0; d <= 66; ++d) {
    const int64_t m = random.one_in(3) ? kOneSet : random.integer(1, 140);
    const int64_t batches = random.one_in(2) ? kUnbatched : random.integer(1, 3);
    check_distances(target, varied_covariance(random, {random.integer(1, 70), m, d, batches}));
  }
}

BACKEND_CASE("distances of empty, thin, large and many matrices") {
  Random random(3);
  for (const CovarianceSizes& sizes : {CovarianceSizes{0, 5, 3},
                                       {5, 0, 3},
                                       {4, 5, 3, 0},
                                       {300, kOneSet, 0},
                                       {1, 2100, 3},
                                       {2100, 1, 300},
                                       {3, 5, 5000},
                                       {2100, 1027, 3},
                                       {1101, kOneSet, 13},
                                       {1024, 1152, 256},
                                       {401, kOneSet, 129},
                                       {7, 9, 20, 500},
                                       {2, kOneSet, 2, 70'000}}) {
    check_distances(target, plain_covariance(random, sizes));
  }
}

BACKEND_CASE("distances in every layout") {
  Random random(4);
  for (const CovarianceProblem& problem : in_every_layout(random)) check_distances(target, problem);
}

BACKEND_CASE("distances of equal terms in thousands of dimensions, rescued or not") {
  Random random(5);
  for (const double step : {0.7, extreme_scales(target)[1]}) {
    for (const CovarianceSizes& sizes : {CovarianceSizes{3, 5, 5000}, {200, kOneSet, 5000}}) {
      CovarianceProblem problem = plain_covariance(random, sizes);
      move_points(problem, [&](int64_t point, int64_t, double) {
        return point % 16 == 1 ? step : static_cast<double>(point);
      });
      check_distances(target, problem);
    }
  }
}

BACKEND_CASE("distances of close points far from the origin") {
  const double offset = target.is_f32() ? 1000 : 1e9;
  check_each_path(target, [&](int64_t, int64_t, double x) { return offset + 0.01 * x; });
}

BACKEND_CASE("distances of duplicates are exactly 0") {
  check_each_path(target, [](int64_t point, int64_t d, double) {
    return Random(point % 7 * 1000 + d).normal();
  });
}

BACKEND_CASE("distances whose squares overflow or underflow") {
  for (const double scale : extreme_scales(target)) {
    CAPTURE(scale);
    check_each_path(target, [&](int64_t, int64_t, double x) { return scale * x; });
  }
}

BACKEND_CASE("distances of all magnitudes side by side") {
  const Values scales = extreme_scales(target);
  check_each_path(target, [&](int64_t point, int64_t d, double x) {
    return d == 1 ? scales.back() : scales[point % length(scales)] * x;
  });
}

BACKEND_CASE("distances past the largest number are infinite") {
  const double large = 3 * extreme_scales(target).back();
  check_each_path(target, [&](int64_t point, int64_t d, double x) {
    return d < 2 ? large * static_cast<double>(point % 3 - 1) : x;
  });
}

BACKEND_CASE("distances keep NaN and infinity to their own rows and columns") {
  check_each_path(target, [](int64_t point, int64_t d, double x) {
    if (point == 0 && d == 2) return kNaN;
    if (point == 19 && d == 0) return kInf;
    return point == 33 && d == 0 ? -kInf : x;
  });
}

BACKEND_CASE("distances refuse bad arguments and leave out alone") {
  const Array x1 = zeros(target, {4, 3});
  const Array x2 = zeros(target, {5, 3});
  const Array out = Array::output(target, filled({2, 4, 5}, kNaN));

  CHECK_REFUSED("x1", rdl_distances(nullptr, x2.get(), out.get()));
  CHECK_REFUSED("out", rdl_distances(x1.get(), x2.get(), nullptr));
  CHECK_REFUSED("out", rdl_distances(x1.get(), nullptr, out.get()));
  for (const Shape& shape : {Shape{12}, {1, 2, 4, 3}, {3, 4, 3}}) {
    CHECK_REFUSED("x1", rdl_distances(zeros(target, shape).get(), x2.get(), out.get()));
  }
  CHECK_REFUSED("x1",
                rdl_distances(make_buffer(target, RDL_I32, {4, 3}).get(), x2.get(), out.get()));
  for (const Buffer& bad : misfits(target, {5, 3}, {{15}, {5, 2}, {3, 5, 3}})) {
    CHECK_REFUSED("x2", rdl_distances(x1.get(), bad.get(), out.get()));
  }
  for (const Buffer& bad : misfits(target, {4, 5}, {{20}, {5, 4}, {4, 6}, {1, 1, 4, 5}})) {
    CHECK_REFUSED("out", rdl_distances(x1.get(), x2.get(), bad.get()));
  }
  const Array square = zeros(target, {3, 3});
  CHECK_REFUSED("out", rdl_distances(square.get(), nullptr, square.get()));

  CHECK(out.untouched());
  REQUIRE_OK(rdl_distances(x1.get(), x2.get(), out.get()));
  CHECK(out.read() == Values(40, 0));
}

TEST_SUITE_END();
