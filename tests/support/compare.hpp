// Compares results with a reference, at the accuracy that the library promises.
#pragma once

#include <functional>

#include "support/handles.hpp"

// An entry's error is divided by `scale`. Scale 0 asks for exactly `value`.
struct Expected {
  long double value;
  long double scale;
};

// From an entry's index in C order.
using Reference = std::function<Expected(int64_t)>;

constexpr int64_t kEveryEntry = std::numeric_limits<int64_t>::max();
constexpr int64_t kNoDifference = -1;

// Checks every entry, or where there are more than `sample`, that many of them (favouring the
// edges) and all that are not finite. A miss ends the case, and reports the worst entry.
void require_close(const Tensor& result, const Reference& reference, double tolerance,
                   int64_t sample = kEveryEntry);

// An index at which the bits differ, or kNoDifference.
int64_t first_difference(const Values& a, const Values& b);

inline bool same_bits(const Values& a, const Values& b) {
  return first_difference(a, b) == kNoDifference;
}
