// Covariance and distance problems, and their references.
#pragma once

#include "support/call.hpp"
#include "support/random.hpp"

struct CovarianceProblem {
  Tensor parameters;  // (batch, count)
  Tensor x1;
  std::optional<Tensor> x2;
  rdl_update update = RDL_SET;
  Tensor k;
  // Roughly the multiplications that the reference may spend; beyond that it takes a sample.
  int64_t effort = 2'000'000;
};

constexpr int64_t kOneSet = -1;
constexpr int64_t kUnbatched = -1;

struct CovarianceSizes {
  int64_t n = 0;
  int64_t m = kOneSet;
  int64_t d = 0;
  int64_t batches = kUnbatched;
};

Tensor shared_parameters(double variance, double noise, double lengthscale);

// Packed points a lengthscale or two apart, with variance and lengthscale 1.
CovarianceProblem plain_covariance(Random& random, const CovarianceSizes& sizes);
// One problem for each layout of the points, and one for each layout of the matrix.
std::vector<CovarianceProblem> in_every_layout(Random& random);

// The same with random layouts, update, parameters and broadcasting.
CovarianceProblem varied_covariance(Random& random, const CovarianceSizes& sizes);

// Applies `change(point, dimension, coordinate)` to every coordinate of both sets.
void move_points(CovarianceProblem& problem,
                 const std::function<double(int64_t, int64_t, double)>& change);

inline double covariance_tolerance(const Target& target) {
  return target.is_f32() ? 2e-6 : 1e-13;
}

class CovarianceCall : public Call {
 public:
  CovarianceCall(const Target& target, const CovarianceProblem& problem);

  rdl_status run() const override;
  void verify() const override;
  std::string description() const override;

  void set_parameters(const Tensor& parameters);

 private:
  Expected expected(int64_t entry) const;

  Tensor parameters_;
  Kernel kernel_;
  Array x1_;
  std::optional<Array> x2_;
  rdl_update update_;
  rdl_dtype real_;
  double tolerance_;
  int64_t effort_;
};

// The distances between a problem's points. Its parameters and its update are not used.
class DistancesCall : public Call {
 public:
  DistancesCall(const Target& target, const CovarianceProblem& problem);

  rdl_status run() const override;
  void verify() const override;
  std::string description() const override;

 private:
  Expected expected(int64_t entry) const;

  Array x1_;
  std::optional<Array> x2_;
  rdl_dtype real_;
  double tolerance_;
  int64_t effort_;
};

inline void check(const Target& target, const CovarianceProblem& problem) {
  CovarianceCall(target, problem).run_and_verify();
}
