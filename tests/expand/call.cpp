#include "expand/call.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

namespace {

constexpr long double kPi = 3.14159265358979323846264338327950288L;
constexpr int64_t kSample = 12'000;

// The promise holds as stated up to 128 functions, and grows in proportion beyond.
double expand_tolerance(const Target& target, int64_t count) {
  return (target.is_f32() ? 1e-5 : 1e-13) * std::max(1.0, static_cast<double>(count) / 128);
}

ExpandProblem around_cutoff(Random& random, const Shape& shape, int64_t count, double cutoff) {
  return {count, cutoff, random.uniform(shape, -0.05 * cutoff, 1.1 * cutoff)};
}

}  // namespace

ExpandProblem plain_expand(Random& random, const Shape& shape, int64_t count) {
  return around_cutoff(random, shape, count, 5);
}

ExpandProblem varied_expand(Random& random, const Shape& shape, int64_t count) {
  ExpandProblem problem = around_cutoff(random, shape, count, random.uniform(0.3, 12));
  problem.distances.layout = random.input_layout();
  problem.features = random.output_layout();
  problem.derivatives = random.one_in(2) ? problem.features : random.output_layout();
  if (random.one_in(3)) problem.derivatives.reset();
  return problem;
}

ReferenceBasis::ReferenceBasis(const Target& target, int64_t count, double cutoff)
    : count_(count),
      cutoff_(cutoff),
      spacing_(cutoff_ / std::max<int64_t>(count - 1, 1)),
      tolerance_(expand_tolerance(target, count)) {}

long double ReferenceBasis::feature(long double distance, int64_t r) const {
  const long double t = distance / spacing_ - r;
  return (1 + std::cos(kPi * distance / cutoff_)) / 2 * std::exp(-t * t / 2);
}

long double ReferenceBasis::derivative(long double distance, int64_t r) const {
  const long double t = distance / spacing_ - r;
  const long double angle = kPi * distance / cutoff_;
  const long double envelope_slope = -kPi / cutoff_ * std::sin(angle) / 2;
  return (envelope_slope - (1 + std::cos(angle)) / 2 * t / spacing_) * std::exp(-t * t / 2);
}

// The envelope falls, so the largest magnitude on [0, cutoff] lies among the first functions.
long double ReferenceBasis::largest(Formula formula) const {
  constexpr int kSteps = 40;
  const long double reach = std::min(cutoff_, 2 * spacing_);
  long double magnitude = 0;
  for (int64_t r = 0; r < std::min<int64_t>(count_, 3); ++r) {
    for (int step = 0; step <= kSteps; ++step) {
      magnitude = std::max(magnitude, std::fabs((this->*formula)(reach * step / kSteps, r)));
    }
  }
  return magnitude;
}

void ReferenceBasis::require_formula(Formula formula, const Values& distances,
                                     const Tensor& result) const {
  const long double scale = largest(formula);
  const Reference reference = [&](int64_t entry) {
    const double distance = distances[entry / count_];
    if (distance >= cutoff_) return Expected{0, 0};
    return Expected{(this->*formula)(distance, entry % count_), scale};
  };
  require_close(result, reference, tolerance_, kSample);
}

void ReferenceBasis::require_features(const Values& distances, const Tensor& features) const {
  require_formula(&ReferenceBasis::feature, distances, features);
}

void ReferenceBasis::require_derivatives(const Values& distances, const Tensor& derivatives) const {
  INFO("the derivatives");
  require_formula(&ReferenceBasis::derivative, distances, derivatives);
}

ExpandCall::ExpandCall(const Target& target, const ExpandProblem& problem)
    : basis_(make_basis(target, problem.count, problem.cutoff)),
      reference_(target, problem.count, problem.cutoff),
      distances_(Array::input(target, problem.distances)),
      cutoff_(problem.cutoff),
      has_derivatives_(problem.derivatives.has_value()) {
  Shape shape = problem.distances.shape;
  shape.push_back(problem.count);
  add_output(target, filled(shape, kNaN, problem.features));
  if (problem.derivatives) add_output(target, filled(shape, kNaN, *problem.derivatives));
}

rdl_status ExpandCall::run() const {
  return rdl_expand(basis_.get(), distances_.get(), output(0).get(),
                    has_derivatives_ ? output(1).get() : nullptr);
}

void ExpandCall::verify() const {
  const Values& distances = distances_.initial().values;
  reference_.require_features(distances, read_output(0));
  if (has_derivatives_) reference_.require_derivatives(distances, read_output(1));
}

std::string ExpandCall::description() const {
  return "expand: cutoff " + std::to_string(cutoff_) + ", distances " +
         describe(distances_.initial()) + ", features " + describe(output(0).initial()) +
         ", derivatives " + (has_derivatives_ ? describe(output(1).initial()) : "null");
}
