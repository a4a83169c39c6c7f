// What the benchmark needs from the CUDA runtime and PyTorch does not offer.
// A negative result means that CUDA reported an error.
#include <cuda_runtime.h>

#include <vector>

#include "mean_seconds.hpp"

namespace {
__global__ void empty_kernel() {}
}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// Returns the host's time for one launch.
double probe_launch_empty(int64_t count, cudaStream_t stream) {
  return mean_seconds(count, [&] {
    empty_kernel<<<1, 1, 0, stream>>>();
    return cudaGetLastError();
  });
}

double probe_memset(void* data, int64_t bytes, cudaStream_t stream) {
  return mean_seconds(1,
                      [&] { return cudaMemsetAsync(data, 1, static_cast<size_t>(bytes), stream); });
}

double probe_kernel_nodes(cudaGraph_t graph) {
  size_t count = 0;
  if (cudaGraphGetNodes(graph, nullptr, &count) != cudaSuccess) return -1;
  std::vector<cudaGraphNode_t> nodes(count);
  if (cudaGraphGetNodes(graph, nodes.data(), &count) != cudaSuccess) return -1;
  int kernels = 0;
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    if (cudaGraphNodeGetType(node, &type) != cudaSuccess) return -1;
    if (type == cudaGraphNodeTypeKernel) ++kernels;
  }
  return kernels;
}
}
#pragma GCC visibility pop
