// Living with the caller's stream captures.
#pragma once

#include <cuda_runtime_api.h>

#include <unordered_set>

#include "core/memory.hpp"

namespace radialis::cuda {

// While a capture is open anywhere in the process, CUDA forbids allocating and waiting, and ruins
// the capture if asked. This lifts the ban for one thread, for calls that no capture should record.
class OutsideCaptures {
 public:
  OutsideCaptures() { (void)cudaThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCaptures(const OutsideCaptures&) = delete;
  OutsideCaptures& operator=(const OutsideCaptures&) = delete;
  ~OutsideCaptures() { (void)cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

struct Capture {
  enum State : uint8_t {
    none,
    open,
    blocked  // The default stream, while a stream that it would wait for is being captured.
  };
  State state = none;
  unsigned long long id = 0;
  cudaGraph_t graph = nullptr;
};

Capture capture_of(cudaStream_t stream);

// Makes CUDA graphs owners of the memory that they use, so that no replay outlives it.
class CaptureOwnership {
 public:
  void share(const Capture& capture, const Memory& memory);

 private:
  unsigned long long id_ = 0;
  std::unordered_set<const void*> shared_;  // With that capture.
};

// CUDA says that a graph is gone where no CUDA call may be made, so its frees queue up for this.
void release_finished_captures() noexcept;

}  // namespace radialis::cuda
