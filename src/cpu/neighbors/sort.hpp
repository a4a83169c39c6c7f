#pragma once

#include "core/neighbors/input.hpp"
#include "cpu/neighbors/binned.hpp"

namespace radialis::cpu {

// From the systems' ranges and the points' places, fills in the rest of `set`.
void sort_into_bins(int32_t threads, const VectorList& positions, const BinnedPoints& set);

}  // namespace radialis::cpu
