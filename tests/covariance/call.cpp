#include "covariance/call.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "support/status.hpp"

namespace {

constexpr int64_t kEffortOfExp = 40;

int64_t point_count(const Tensor& points) {
  return points.shape[points.shape.size() - 2];
}

const double* point(const Tensor& points, int64_t batch, int64_t index) {
  const bool broadcast = points.shape.size() == 2 || points.shape[0] == 1;
  const int64_t row = (broadcast ? 0 : batch) * point_count(points) + index;
  return points.values.data() + row * points.shape.back();
}

// What one entry of the matrix is computed from.
struct Pair {
  int64_t batch;
  const double* x;
  const double* y;
  bool on_diagonal;
};

Pair pair_of(int64_t entry, const Array& first, const std::optional<Array>& second) {
  const Tensor& x1 = first.initial();
  const Tensor& x2 = second ? second->initial() : x1;
  const int64_t j = entry % point_count(x2);
  const int64_t i = entry / point_count(x2) % point_count(x1);
  const int64_t batch = entry / point_count(x2) / point_count(x1);
  return {batch, point(x1, batch, i), point(x2, batch, j), !second && i == j};
}

std::string describe_sets(const Array& x1, const std::optional<Array>& x2) {
  return "x1 " + describe(x1.initial()) + ", x2 " + (x2 ? describe(x2->initial()) : "null");
}

long double scaled_square_distance(const double* x, const double* y, int64_t dimensions,
                                   const double* lengthscales, bool one_lengthscale) {
  long double sum = 0;
  for (int64_t d = 0; d < dimensions; ++d) {
    long double difference = static_cast<long double>(x[d]) - y[d];
    if (!one_lengthscale) difference /= lengthscales[d];
    sum += difference * difference;
  }
  return one_lengthscale ? sum / lengthscales[0] / lengthscales[0] : sum;
}

void require_symmetric(const Tensor& k) {
  const int64_t n = k.shape.back();
  const Reference mirror_image = [&](int64_t entry) {
    const int64_t matrix = entry - entry % (n * n);
    return Expected{k.values[matrix + entry % n * n + entry / n % n], 0};
  };
  INFO("k against its transpose");
  require_close(k, mirror_image, 0);
}

}  // namespace

CovarianceCall::CovarianceCall(const Target& target, const CovarianceProblem& problem)
    : parameters_(problem.parameters),
      kernel_(make_kernel(target, problem.parameters)),
      x1_(Array::input(target, problem.x1)),
      x2_(Array::optional_input(target, problem.x2)),
      update_(problem.update),
      real_(target.real),
      tolerance_(covariance_tolerance(target)),
      effort_(problem.effort) {
  add_output(target, problem.k);
}

rdl_status CovarianceCall::run() const {
  return rdl_covariance(kernel_.get(), x1_.get(), get_or_null(x2_), update_, output().get());
}

void CovarianceCall::set_parameters(const Tensor& parameters) {
  parameters_ = parameters;
  REQUIRE_OK(rdl_kernel_set_parameters(kernel_.get(), parameters.values.data(), parameters.shape[0],
                                       parameters.shape[1]));
}

Expected CovarianceCall::expected(int64_t entry) const {
  const auto [batch, x, y, on_diagonal] = pair_of(entry, x1_, x2_);
  const int64_t count = parameters_.shape[1];
  const double* parameters = &parameters_.values[parameters_.shape[0] == 1 ? 0 : batch * count];
  const long double variance = parameters[0];
  const long double r2 =
      scaled_square_distance(x, y, x1_.shape().back(), parameters + 2, count == 3);
  const long double k = variance * std::exp(-r2 / 2) + (on_diagonal ? parameters[1] : 0);

  const double before = output().initial().values[entry];
  if (update_ == RDL_ADD) return {before + k, variance};
  if (update_ == RDL_MULTIPLY) return {before * k, variance * std::fabs(before)};
  if (on_diagonal) return {as_stored(static_cast<double>(k), real_), 0};
  return {k, variance};
}

void CovarianceCall::verify() const {
  const Tensor k = read_output();
  const int64_t sample = effort_ / (x1_.shape().back() + kEffortOfExp);
  require_close(k, [this](int64_t entry) { return expected(entry); }, tolerance_, sample);
  if (!x2_ && update_ == RDL_SET) require_symmetric(k);
}

std::string CovarianceCall::description() const {
  return "covariance: parameters " + describe(parameters_.shape) + ", " + describe_sets(x1_, x2_) +
         ", " + name_of_update(update_) + ", k " + describe(output().initial());
}

DistancesCall::DistancesCall(const Target& target, const CovarianceProblem& problem)
    : x1_(Array::input(target, problem.x1)),
      x2_(Array::optional_input(target, problem.x2)),
      real_(target.real),
      tolerance_(covariance_tolerance(target)),
      effort_(problem.effort) {
  add_output(target, filled(problem.k.shape, kNaN, problem.k.layout));
}

rdl_status DistancesCall::run() const {
  return rdl_distances(x1_.get(), get_or_null(x2_), output().get());
}

Expected DistancesCall::expected(int64_t entry) const {
  const Pair pair = pair_of(entry, x1_, x2_);
  const double unit = 1;
  const long double distance =
      std::sqrt(scaled_square_distance(pair.x, pair.y, x1_.shape().back(), &unit, true));
  if (distance == 0) return {0, 0};
  if (distance > (real_ == RDL_F32 ? FLT_MAX : DBL_MAX)) return {HUGE_VALL, 0};
  // Subnormal numbers are spaced like the smallest normal ones.
  return {distance, std::max<long double>(distance, real_ == RDL_F32 ? FLT_MIN : DBL_MIN)};
}

void DistancesCall::verify() const {
  const Tensor out = read_output();
  require_close(
      out, [this](int64_t entry) { return expected(entry); }, tolerance_,
      effort_ / (x1_.shape().back() + 1));
  if (!x2_) require_symmetric(out);
}

std::string DistancesCall::description() const {
  return "distances: " + describe_sets(x1_, x2_) + ", out " + describe(output().initial());
}
