#include "runtime/status.hpp"

#include "core/error.hpp"

namespace radialis::cuda {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  (void)cudaGetLastError();  // Or a later call would report it again.
  fail(status == cudaErrorMemoryAllocation ? RDL_OUT_OF_MEMORY : RDL_DEVICE, "CUDA could not ",
       action, ": ", cudaGetErrorString(status), " (", cudaGetErrorName(status), ")");
}

}  // namespace radialis::cuda
