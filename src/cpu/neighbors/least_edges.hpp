#pragma once

#include "cpu/neighbors/jobs.hpp"

namespace radialis::cpu {

// A quick lower bound, by which a hopeless list is refused without counting billions of pairs.
double least_edges(const Neighborhood& neighborhood, int dimensions);

}  // namespace radialis::cpu
