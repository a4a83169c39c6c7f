#include <algorithm>
#include <cmath>

#include "expand/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("expand");

namespace {

// The features, then the derivatives.
Values expansion(const Target& target, const ExpandProblem& problem) {
  return ExpandCall(target, problem).verified_results();
}

void check_seed(const Target& target, int64_t seed, const Shape& shape, int64_t count) {
  CAPTURE(seed);
  Random random(seed);
  check(target, varied_expand(random, shape, count));
}

}  // namespace

BACKEND_CASE("from the cutoff on, values and derivatives are exactly 0") {
  for (const int64_t count : {1, 2, 20, 64}) {
    const Values all = expansion(target, {count, 5, vector_of({5, 6, 10, 1e30, kInf})});
    CHECK(all == Values(all.size(), 0));
  }
}

BACKEND_CASE("half way to the cutoff, the middle function is 1/2 and falls by pi / 10") {
  const Values all = expansion(target, {3, 5, vector_of({2.5})});
  CHECK(all[1] == doctest::Approx(0.5));
  CHECK(all[4] == doctest::Approx(-0.3141592653589793));
}

BACKEND_CASE("a NaN distance gives NaN in its row alone") {
  Random random(1);
  for (const int64_t count : {1, 7, 20, 64}) {
    ExpandProblem problem = plain_expand(random, {150}, count);
    problem.distances.values[77] = kNaN;
    const Values all = expansion(target, problem);
    CHECK(std::count_if(all.begin(), all.end(), [](double v) { return std::isnan(v); }) ==
          2 * count);
  }
}

BACKEND_CASE("distances at 0, below 0 and just under the cutoff") {
  const Values distances = {0,    -0.0, 1e-40, 1e-10, -1e-3, -0.4,      -2.5,
                            -4.9, -7.5, -12,   -1e4,  -1e30, 4.9999995, std::nextafter(5.0, 0.0)};
  for (const int64_t count : {1, 2, 3, 50, 128}) check(target, {count, 5, vector_of(distances)});
}

BACKEND_CASE("cutoffs that are extreme, or fall between two floats") {
  Random random(2);
  for (const double cutoff : {1e-30, 1e-12, 0.1, 0.7, 1e12, 1e30}) {
    CAPTURE(cutoff);
    Tensor distances = random.uniform({100}, 0, 1.1 * cutoff);
    distances.values[0] = cutoff;
    for (const int64_t count : {2, 51}) check(target, {count, cutoff, distances});
  }
}

BACKEND_CASE("every count up to 300") {
  Random random(3);
  for (int64_t count = 1; count <= 300; ++count) {
    ExpandProblem problem = plain_expand(random, {random.integer(1, 8 + 1000 / count)}, count);
    if (random.one_in(2)) problem.derivatives.reset();
    check(target, problem);
  }
}

BACKEND_CASE("thousands of functions") {
  for (const int64_t count : {1024, 2051, 4100, 9001}) check_seed(target, count, {3}, count);
  check_seed(target, 1, {150}, 3002);
}

BACKEND_CASE("random shapes of every rank") {
  for (int64_t seed = 0; seed < 120; ++seed) {
    Random random(seed);
    Shape shape(seed % RDL_MAX_RANK);
    for (int64_t& extent : shape)
      extent = random.integer(1, 1 + 60 / length(shape) / length(shape));
    check_seed(target, seed, shape, random.integer(1, 70));
  }
}

BACKEND_CASE("thousands of distances in random layouts") {
  Random random(4);
  for (int64_t seed = 0; seed < 20; ++seed) {
    const Shape shape = {random.integer(1000, 6000)};
    check_seed(target, seed, shape, random.integer(1, 130));
  }
}

BACKEND_CASE("hundreds of thousands of distances") {
  Random random(5);
  for (const int64_t count : {1, 3, 8, 20, 50, 64}) {
    const int64_t distances = std::min<int64_t>(300'007, 2'400'000 / count + 1);
    ExpandProblem problem = plain_expand(random, {distances}, count);
    if (count > 8) problem.derivatives.reset();
    check(target, problem);
  }
}

BACKEND_CASE("every layout of the distances and of the outputs") {
  Random random(6);
  ExpandProblem problem = plain_expand(random, {5, 13}, 20);
  for (const Layout layout : input_layouts()) {
    problem.distances.layout = layout;
    check(target, problem);
  }
  for (const Layout layout : output_layouts()) {
    const Tensor distances = random.uniform({67}, 0, 5);
    check(target, {20, 5, distances, layout, Layout::kPacked});
    check(target, {20, 5, distances, Layout::kPacked, layout});
  }
}

BACKEND_CASE("no distances") {
  for (const Shape& shape : {Shape{0}, Shape{3, 0}, Shape{0, 4, 2}})
    check_seed(target, 1, shape, 8);
}

TEST_SUITE_END();
