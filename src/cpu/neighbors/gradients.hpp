// From gradients by edge to those by point and by strain.
#pragma once

#include "cpu/levels.hpp"
#include "cpu/neighbors/jobs.hpp"

namespace radialis::cpu {

void sum_gradients(Level level, const Resources& resources, const Neighborhood& neighborhood,
                   const Graph& graph, const NeighborGradients& gradients);

// Makes every output NaN.
void spoil_gradients(Backend& backend, const NeighborGradients& gradients);

}  // namespace radialis::cpu
