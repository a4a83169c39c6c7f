// Expansion problems, and their reference.
#pragma once

#include "support/call.hpp"
#include "support/random.hpp"

struct ExpandProblem {
  int64_t count = 0;
  double cutoff = 0;
  Tensor distances;
  Layout features = Layout::kPacked;
  std::optional<Layout> derivatives = Layout::kPacked;
};

// Packed distances from a little below 0 to a little beyond a cutoff of 5.
ExpandProblem plain_expand(Random& random, const Shape& shape, int64_t count);

// The same with a random cutoff and layouts, with or without derivatives.
ExpandProblem varied_expand(Random& random, const Shape& shape, int64_t count);

// Gaussians under the cosine envelope.
class ReferenceBasis {
 public:
  ReferenceBasis(const Target& target, int64_t count, double cutoff);

  void require_features(const Values& distances, const Tensor& features) const;
  void require_derivatives(const Values& distances, const Tensor& derivatives) const;

 private:
  using Formula = long double (ReferenceBasis::*)(long double, int64_t) const;

  long double feature(long double distance, int64_t r) const;
  long double derivative(long double distance, int64_t r) const;
  long double largest(Formula formula) const;
  void require_formula(Formula formula, const Values& distances, const Tensor& result) const;

  int64_t count_;
  long double cutoff_;
  long double spacing_;
  double tolerance_;
};

class ExpandCall : public Call {
 public:
  ExpandCall(const Target& target, const ExpandProblem& problem);

  rdl_status run() const override;
  void verify() const override;
  std::string description() const override;

 private:
  Basis basis_;
  ReferenceBasis reference_;
  Array distances_;
  double cutoff_;
  bool has_derivatives_;
};

inline void check(const Target& target, const ExpandProblem& problem) {
  ExpandCall(target, problem).run_and_verify();
}
