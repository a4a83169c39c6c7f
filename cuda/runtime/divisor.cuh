#pragma once

#include "math/portability.hpp"

namespace radialis::cuda {

// Division by a number that the host knows, as a multiplication (Granlund and Montgomery, 1994).
// The hardware has no divider, and short blocks would spend much of their time finding their place.
class Divisor {
 public:
  struct Result {
    unsigned quotient;
    unsigned remainder;
  };

  Divisor() = default;
  // A value of 2^31 or more belongs to a grid that no launch accepts.
  explicit Divisor(int64_t value) : value_(static_cast<unsigned>(value)) {
    while (shift_ < 62 && int64_t{1} << (shift_ - 31) < value) ++shift_;
    factor_ = static_cast<unsigned>(((uint64_t{1} << shift_) + value - 1) / value);
  }

  RDL_INLINE unsigned value() const { return value_; }

  // Both numbers are below 2^31.
  RDL_INLINE Result divide(unsigned dividend) const {
    const auto quotient = static_cast<unsigned>(uint64_t{dividend} * factor_ >> shift_);
    return {quotient, dividend - quotient * value_};
  }

 private:
  unsigned value_ = 1;
  unsigned factor_ = 1U << 31;
  unsigned shift_ = 31;
};

}  // namespace radialis::cuda
