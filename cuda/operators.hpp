// The host functions that launch each operator's kernels; core/backend.hpp has their contracts.
#pragma once

#include "runtime/device.hpp"

namespace radialis::cuda {

void fill(Device& device, const void* element, const Array& to);
void copy(Device& device, const Array& from, rdl_update update, const Array& to);
void covariance(Device& device, const CovarianceCall& call);
void expand(Device& device, const ExpandCall& call);
IndexFaults load_graph(Device& device, const GraphSource& source, Graph& graph);
void allocate_graph(Device& device, Graph& graph);
std::unique_ptr<NeighborSearch> make_search(Device& device);
void aggregate(Device& device, const AggregateCall& call);

}  // namespace radialis::cuda
