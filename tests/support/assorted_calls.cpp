#include "support/assorted_calls.hpp"

#include <doctest/doctest.h>

#include "aggregate/call.hpp"
#include "covariance/call.hpp"
#include "expand/call.hpp"

namespace {

// Values whose arithmetic is invalid, overflows or underflows.
void add_awkward_values(Tensor& tensor) {
  const Values awkward = {kNaN, kInf, 1e36, 1e-42};
  for (size_t i = 0; i < awkward.size(); ++i) tensor.values[50 * i + 7] = awkward[i];
}

std::vector<CovarianceProblem> covariance_problems(Random& random) {
  std::vector<CovarianceProblem> problems;
  for (const CovarianceSizes& sizes :
       {CovarianceSizes{130, 259, 3, 3}, {70, kOneSet, 30}, {400, 384, 64}, {401, kOneSet, 40}}) {
    problems.push_back(plain_covariance(random, sizes));
    problems.back().effort = 300'000;
  }
  add_awkward_values(problems[0].x1);
  add_awkward_values(problems[3].x1);
  problems[1].x1.layout = problems[1].k.layout = Layout::kEveryOther;
  return problems;
}

std::vector<ExpandProblem> expand_problems(Random& random) {
  std::vector<ExpandProblem> problems = {plain_expand(random, {5003}, 20),
                                         plain_expand(random, {30, 21}, 7)};
  add_awkward_values(problems[0].distances);
  problems[1].distances.layout = problems[1].features = Layout::kPaddedColumnMajor;
  return problems;
}

std::vector<AggregateProblem> aggregate_problems(Random& random) {
  std::vector<AggregateProblem> problems = {
      plain_aggregate(random, even_graph(random, 768, 16, 24), 96),
      plain_aggregate(random, power_law_graph(random, 3000, 20'000), 17)};
  add_awkward_values(problems[0].x);
  problems[0].weights->values[0] = 0;
  problems[1].x.layout = problems[1].out.layout = Layout::kColumnMajor;
  return problems;
}

}  // namespace

void for_assorted_calls(const Target& target,
                        const std::function<void(const Target&, const Call&)>& action) {
  const auto act = [&](const auto& problems, const auto& make_call) {
    for (const auto& problem : problems) {
      const Target fresh = make_target(target.backend, target.real);
      const auto call = make_call(fresh, problem);
      INFO(call.description());
      action(fresh, call);
    }
  };
  Random random(1);
  act(covariance_problems(random), [](auto& on, auto& p) { return CovarianceCall(on, p); });
  act(covariance_problems(random), [](auto& on, auto& p) { return DistancesCall(on, p); });
  act(expand_problems(random), [](auto& on, auto& p) { return ExpandCall(on, p); });
  act(aggregate_problems(random), [](auto& on, auto& p) { return AggregateCall(on, p); });
}
