#include "runtime/capture.hpp"

#include <atomic>
#include <utility>

#include "runtime/status.hpp"

namespace radialis::cuda {
namespace {

struct Share {
  Memory memory;
  Share* next = nullptr;
};

std::atomic<Share*> finished{nullptr};

void queue_release(void* object) {
  auto* const share = static_cast<Share*>(object);
  share->next = finished.load();
  while (!finished.compare_exchange_weak(share->next, share)) {
  }
}

}  // namespace

Capture capture_of(cudaStream_t stream) {
  Capture capture;
  cudaStreamCaptureStatus captured = cudaStreamCaptureStatusNone;
  const cudaError_t status =
      cudaStreamGetCaptureInfo(stream, &captured, &capture.id, &capture.graph);
  if (status == cudaErrorStreamCaptureImplicit) {
    (void)cudaGetLastError();
    return {Capture::blocked};
  }
  check(status, "query the stream");
  if (captured == cudaStreamCaptureStatusNone) return {};
  if (captured != cudaStreamCaptureStatusActive)
    check(cudaErrorStreamCaptureInvalidated, "use the stream");
  capture.state = Capture::open;
  return capture;
}

void CaptureOwnership::share(const Capture& capture, const Memory& memory) {
  if (capture.id != id_) shared_.clear();
  id_ = capture.id;
  if (shared_.count(memory.get()) != 0) return;

  auto share = std::make_unique<Share>(Share{memory});
  cudaUserObject_t object = nullptr;
  check(
      cudaUserObjectCreate(&object, share.get(), queue_release, 1, cudaUserObjectNoDestructorSync),
      "make an owner for captured memory");
  [[maybe_unused]] const Share* const now_the_objects = share.release();
  const cudaError_t status =
      cudaGraphRetainUserObject(capture.graph, object, 1, cudaGraphUserObjectMove);
  if (status != cudaSuccess) (void)cudaUserObjectRelease(object);
  check(status, "give captured memory to its graph");
  shared_.insert(memory.get());
}

void release_finished_captures() noexcept {
  for (Share* share = finished.exchange(nullptr); share != nullptr;) {
    delete std::exchange(share, share->next);
  }
}

}  // namespace radialis::cuda
