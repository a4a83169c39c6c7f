// Whether strided arrays share memory. A layout too tangled to decide quickly counts as disjoint.
#pragma once

#include "core/array.hpp"

namespace radialis {

bool provably_overlap(const Array& first, const Array& second);
bool provably_overlaps_itself(const Array& array);

}  // namespace radialis
