#include "support/compare.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "support/random.hpp"

namespace {

double scaled_error(double result, const Expected& expected) {
  if (std::isnan(expected.value)) return std::isnan(result) ? 0 : kInf;
  if (result == expected.value) return 0;
  if (!std::isfinite(result) || std::isinf(expected.value)) return kInf;
  return static_cast<double>(std::fabs(result - expected.value) / expected.scale);
}

// Tails and partial tiles lie at the ends of an axis, so those are drawn more often.
int64_t draw_entry(Random& random, const Shape& shape) {
  int64_t entry = 0;
  for (const int64_t extent : shape) {
    int64_t index = random.integer(0, extent - 1);
    if (random.one_in(4)) index = random.one_in(3) ? index % 4 : extent - 1 - index % 8;
    entry = entry * extent + index;
  }
  return entry;
}

Shape position_of(int64_t entry, const Shape& shape) {
  Shape position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; entry /= shape[axis]) {
    position[axis] = entry % shape[axis];
  }
  return position;
}

std::string all_digits(long double value) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.17Lg", value);
  return text.data();
}

uint64_t bits_of(double value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

}  // namespace

void require_close(const Tensor& result, const Reference& reference, double tolerance,
                   int64_t sample) {
  const int64_t count = length(result.values);
  double worst_error = 0;
  int64_t worst_entry = 0;
  int64_t misses = 0;
  const auto check = [&](int64_t entry) {
    const double error = scaled_error(result.values[entry], reference(entry));
    if (error > tolerance) ++misses;
    if (error <= worst_error) return;
    worst_error = error;
    worst_entry = entry;
  };

  const bool sampled = count > sample;
  for (int64_t entry = 0; entry < count; ++entry) {
    const bool is_end = entry == 0 || entry == count - 1;
    if (!sampled || is_end || !std::isfinite(result.values[entry])) check(entry);
  }
  Random random(count);
  for (int64_t i = 0; sampled && i < sample; ++i) check(draw_entry(random, result.shape));

  REQUIRE_MESSAGE(misses == 0, "error ", all_digits(worst_error), " at ",
                  describe(position_of(worst_entry, result.shape)), " of ", describe(result),
                  ": got ", all_digits(result.values[worst_entry]), ", expected ",
                  all_digits(reference(worst_entry).value));
}

int64_t first_difference(const Values& a, const Values& b) {
  const int64_t shared = std::min(length(a), length(b));
  for (int64_t i = 0; i < shared; ++i) {
    if (bits_of(a[i]) != bits_of(b[i])) return i;
  }
  return a.size() == b.size() ? kNoDifference : shared;
}
