#include <algorithm>
#include <cmath>

#include "covariance/call.hpp"

namespace {

Shape batched(int64_t batches, int64_t rows, int64_t columns) {
  return batches == kUnbatched ? Shape{rows, columns} : Shape{batches, rows, columns};
}

Shape matrix_shape(const CovarianceSizes& sizes) {
  return batched(sizes.batches, sizes.n, sizes.m == kOneSet ? sizes.n : sizes.m);
}

// The spread keeps r^2 near 2 in any dimension, where an error in r^2 shows most.
Tensor points(Random& random, int64_t batches, int64_t count, int64_t dimensions) {
  const double deviation = 1 / std::sqrt(std::max(static_cast<double>(dimensions), 1.0));
  return random.normal(batched(batches, count, dimensions), deviation);
}

Tensor varied_points(Random& random, const CovarianceSizes& sizes, int64_t count) {
  const int64_t broadcast = sizes.batches == kUnbatched || random.one_in(2) ? kUnbatched : 1;
  Tensor tensor = points(random, random.one_in(3) ? broadcast : sizes.batches, count, sizes.d);
  tensor.layout = random.input_layout();
  return tensor;
}

// Variance and noise are multiples of 1/64, so their sum on the diagonal is exact.
Tensor varied_parameters(Random& random, const CovarianceSizes& sizes) {
  const int64_t batch = sizes.batches > 1 && random.one_in(2) ? sizes.batches : 1;
  const int64_t count = 2 + (sizes.d > 1 && random.one_in(2) ? sizes.d : 1);
  Tensor parameters = random.uniform({batch, count}, 0.5, 2);
  for (int64_t b = 0; b < batch; ++b) {
    parameters.values[b * count] = static_cast<double>(random.integer(32, 200)) / 64;
    parameters.values[b * count + 1] = static_cast<double>(random.integer(0, 32)) / 64;
  }
  return parameters;
}

}  // namespace

Tensor shared_parameters(double variance, double noise, double lengthscale) {
  return {{1, 3}, {variance, noise, lengthscale}};
}

CovarianceProblem plain_covariance(Random& random, const CovarianceSizes& sizes) {
  CovarianceProblem problem;
  problem.parameters = shared_parameters(1, 0, 1);
  problem.x1 = points(random, sizes.batches, sizes.n, sizes.d);
  if (sizes.m != kOneSet) problem.x2 = points(random, sizes.batches, sizes.m, sizes.d);
  problem.k = filled(matrix_shape(sizes), kNaN);
  return problem;
}

CovarianceProblem varied_covariance(Random& random, const CovarianceSizes& sizes) {
  CovarianceProblem problem;
  problem.parameters = varied_parameters(random, sizes);
  problem.x1 = varied_points(random, sizes, sizes.n);
  if (sizes.m != kOneSet) problem.x2 = varied_points(random, sizes, sizes.m);
  problem.update = random.pick<rdl_update>({RDL_SET, RDL_SET, RDL_ADD, RDL_MULTIPLY});
  problem.k = random.output(matrix_shape(sizes), problem.update);
  return problem;
}

void move_points(CovarianceProblem& problem,
                 const std::function<double(int64_t, int64_t, double)>& change) {
  const auto move = [&](Tensor& set) {
    const int64_t dimensions = set.shape.back();
    for (int64_t i = 0; i < length(set.values); ++i) {
      set.values[i] = change(i / dimensions, i % dimensions, set.values[i]);
    }
  };
  move(problem.x1);
  if (problem.x2) move(*problem.x2);
}

std::vector<CovarianceProblem> in_every_layout(Random& random) {
  std::vector<CovarianceProblem> problems;
  for (const CovarianceSizes& sizes : {CovarianceSizes{37, 132, 4, 2}, {20, 36, 24}}) {
    for (const Layout layout : input_layouts()) {
      CovarianceProblem& problem = problems.emplace_back(plain_covariance(random, sizes));
      problem.x1.layout = problem.x2.value().layout = layout;
    }
    for (const Layout layout : output_layouts()) {
      problems.emplace_back(plain_covariance(random, sizes)).k.layout = layout;
    }
  }
  return problems;
}
