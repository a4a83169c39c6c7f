#pragma once

#include "cpu/neighbors/jobs.hpp"

namespace radialis::cpu {

// Checks the systems and their cells. Sets all of `neighborhood` that needs no point to be read.
SearchFault set_systems(int32_t threads, const SearchInput& input, Neighborhood& neighborhood);

}  // namespace radialis::cpu
