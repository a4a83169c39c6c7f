// Seeded problems whose sizes fall on every side of the back ends' choices of path.
#include "covariance/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("covariance");

namespace {

int64_t few_points(Random& random) {
  return random.pick<int64_t>(
      {1, random.integer(2, 8), random.integer(15, 33), random.integer(120, 140)});
}

int64_t any_dimension(Random& random) {
  return random.pick<int64_t>({random.integer(1, 4), random.integer(5, 16), random.integer(17, 64),
                               random.integer(65, 400)});
}

int64_t few_batches(Random& random) {
  return random.one_in(2) ? kUnbatched : random.integer(1, 4);
}

int64_t or_one_set(Random& random, int64_t m) {
  return random.one_in(3) ? kOneSet : m;
}

void check_seeds(const Target& target, int64_t count, CovarianceSizes (*draw)(Random&, int64_t)) {
  for (int64_t seed = 1; seed <= count; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const CovarianceSizes sizes = draw(random, seed);
    check(target, varied_covariance(random, sizes));
  }
}

}  // namespace

BACKEND_CASE("small random shapes") {
  check_seeds(target, 200, [](Random& random, int64_t) -> CovarianceSizes {
    return {few_points(random), or_one_set(random, few_points(random)), any_dimension(random),
            few_batches(random)};
  });
}

BACKEND_CASE("every dimension up to 66") {
  check_seeds(target, 66, [](Random& random, int64_t seed) -> CovarianceSizes {
    return {random.integer(40, 70), or_one_set(random, random.integer(120, 140)), seed};
  });
}

BACKEND_CASE("tall and wide matrices") {
  check_seeds(target, 40, [](Random& random, int64_t seed) -> CovarianceSizes {
    const int64_t many = random.integer(300, 2100);
    const int64_t few = few_points(random);
    const bool tall = seed % 2 == 0;
    return {tall ? many : few, tall ? few : many, any_dimension(random), few_batches(random)};
  });
}

BACKEND_CASE("matrices of hundreds of rows and columns") {
  check_seeds(target, 24, [](Random& random, int64_t) -> CovarianceSizes {
    return {random.integer(300, 520), or_one_set(random, random.integer(300, 520)),
            any_dimension(random), random.one_in(3) ? 2 : kUnbatched};
  });
}

BACKEND_CASE("large matrices with odd and with aligned rows") {
  Random random(1);
  for (const CovarianceSizes& sizes : {CovarianceSizes{2100, 1027, 3},
                                       {1024, 2048, 8},
                                       {1101, kOneSet, 13},
                                       {1030, 2099, 64},
                                       {1024, 1152, 256},
                                       {512, 128, 8, 16}}) {
    check(target, plain_covariance(random, sizes));
  }
}

BACKEND_CASE("many small batches") {
  check_seeds(target, 16, [](Random& random, int64_t) -> CovarianceSizes {
    return {random.integer(1, 12), or_one_set(random, random.integer(1, 24)), random.integer(1, 40),
            random.integer(100, 900)};
  });
}

BACKEND_CASE("more batches than one axis of a CUDA grid holds") {
  check_seeds(target, 4, [](Random& random, int64_t seed) -> CovarianceSizes {
    return {2, or_one_set(random, 3), seed == 1 ? 17 : seed, random.integer(65'536, 70'000)};
  });
}

BACKEND_CASE("every layout of the points and of the matrix") {
  Random random(2);
  for (const CovarianceProblem& problem : in_every_layout(random)) check(target, problem);
}

BACKEND_CASE("no points, no dimensions or no batches") {
  Random random(3);
  for (const CovarianceSizes& sizes : {CovarianceSizes{0, 5, 3},
                                       {5, 0, 3},
                                       {0, kOneSet, 3},
                                       {4, 5, 0},
                                       {4, kOneSet, 0, 2},
                                       {400, 400, 0},
                                       {4, 5, 3, 0}}) {
    check(target, plain_covariance(random, sizes));
    check(target, varied_covariance(random, sizes));
  }
}

BACKEND_CASE("new parameters, of another count or batch, apply to later calls") {
  Random random(4);
  CovarianceCall call(target, plain_covariance(random, {9, kOneSet, 2, 2}));
  for (const Tensor& parameters :
       {shared_parameters(2, 0.25, 0.5), Tensor{{1, 4}, {3, 0, 0.7, 1.9}},
        Tensor{{2, 3}, {1, 0.5, 2, 4, 0, 0.6}}, shared_parameters(0.5, 0, 3)}) {
    call.set_parameters(parameters);
    call.run_and_verify();
  }
}

TEST_SUITE_END();
