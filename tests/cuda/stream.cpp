#include "cuda/stream.hpp"

#include <doctest/doctest.h>

#include <chrono>
#include <thread>

#include "support/status.hpp"

void require_cuda(cudaError_t error, const char* call) {
  REQUIRE_MESSAGE(error == cudaSuccess, std::string(call), ": ",
                  std::string(cudaGetErrorString(error)));
}

CallerStream::CallerStream(const Target& target) : context_(target.context()) {
  REQUIRE_CUDA(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
  REQUIRE_OK(rdl_context_set_stream(context_, stream_));
}

CallerStream::~CallerStream() {
  // A case that failed during a capture must not leave it open for the next.
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaStreamIsCapturing(stream_, &capture);
  cudaGraph_t abandoned = nullptr;
  if (capture != cudaStreamCaptureStatusNone) cudaStreamEndCapture(stream_, &abandoned);
  CHECK(rdl_context_set_stream(context_, nullptr) == RDL_OK);
  cudaStreamDestroy(stream_);
}

void CallerStream::stall() const {
  const cudaHostFn_t pause = [](void*) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  };
  REQUIRE_CUDA(cudaLaunchHostFunc(stream_, pause, nullptr));
}

CapturedGraph::CapturedGraph(const CallerStream& stream, const std::function<void()>& work)
    : stream_(stream.get()) {
  REQUIRE_CUDA(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
  work();
  cudaGraph_t graph = nullptr;
  REQUIRE_CUDA(cudaStreamEndCapture(stream_, &graph));
  REQUIRE_CUDA(cudaGraphInstantiateWithFlags(&executable_, graph, 0));
  REQUIRE_CUDA(cudaGraphDestroy(graph));
}
