// The caller's side of CUDA: a stream of its own, and graphs captured on it.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

#include "support/handles.hpp"

void require_cuda(cudaError_t error, const char* call);

#define REQUIRE_CUDA(...) require_cuda(__VA_ARGS__, #__VA_ARGS__)

// The context's stream for as long as it lives. It does not synchronise with the default stream,
// so work that strays there is out of order.
class CallerStream {
 public:
  explicit CallerStream(const Target& target);
  CallerStream(const CallerStream&) = delete;
  CallerStream& operator=(const CallerStream&) = delete;
  ~CallerStream();

  cudaStream_t get() const { return stream_; }

  // Holds the stream up for a moment, so that the work that follows piles up behind it.
  void stall() const;

 private:
  rdl_context* context_;
  cudaStream_t stream_ = nullptr;
};

// What `work` queues on the stream, captured in CUDA's strictest mode.
class CapturedGraph {
 public:
  CapturedGraph(const CallerStream& stream, const std::function<void()>& work);
  CapturedGraph(const CapturedGraph&) = delete;
  CapturedGraph& operator=(const CapturedGraph&) = delete;
  ~CapturedGraph() { cudaGraphExecDestroy(executable_); }

  void replay() const { REQUIRE_CUDA(cudaGraphLaunch(executable_, stream_)); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t executable_ = nullptr;
};
