#pragma once

#include "math/portability.hpp"

namespace radialis::math {

// A sum whose error does not grow with its length. Add a few dozen terms to `block`, then carry.
template <class V>
struct LongSum {
  V block{};
  V total{};

  // What the total cannot take stays in the block (Dekker's fast two-sum).
  RDL_INLINE void carry() {
    const V sum = total + block;
    const V remainder = block - (sum - total);
    // An infinite sum would leave a remainder that turns it into NaN.
    block = sum * Scalar<V>(0) == 0 ? remainder : V{};
    total = sum;
  }

  RDL_INLINE void add_and_carry(V terms) {
    block += terms;
    carry();
  }

  RDL_INLINE V value() const { return total + block; }
};

}  // namespace radialis::math
