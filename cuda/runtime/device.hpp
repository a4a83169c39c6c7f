// The half of the CUDA back end that holds no kernels: a GPU, its stream and its memory.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "core/backend.hpp"
#include "runtime/capture.hpp"
#include "runtime/driver.hpp"

namespace radialis::cuda {

class Device : public Backend {
 public:
  // -1 is the thread's current device.
  explicit Device(int32_t number);
  ~Device() override;

  rdl_backend kind() const final { return RDL_CUDA; }
  int32_t device() const final { return number_; }
  const std::string& device_name() const final { return name_; }

  void enter() final;
  void leave() noexcept final;

  void set_stream(void* stream) final;
  void set_threads(int32_t /*threads*/) final {}
  void synchronize() final;
  void refuse_capture() final;

  Memory allocate(int64_t bytes) final;
  Memory allocate_shared(int64_t bytes) final;
  int64_t memory_bytes() const final { return memory_bytes_; }
  void use(const Memory& memory) final;
  void* reach(void* data) final;
  void upload(const void* host, int64_t bytes, void* data) final;
  void download(const void* data, int64_t bytes, void* host) final;

  cudaStream_t stream() const { return stream_; }
  int multiprocessors() const { return multiprocessors_; }
  int64_t cache_bytes() const { return cache_bytes_; }
  // Whether a kernel may start while the one before it finishes; see runtime/launch.cuh.
  bool overlaps_launches() const { return overlaps_launches_; }

 private:
  const Capture& capture();
  void transfer(const void* from, int64_t bytes, void* to);

  int32_t number_;
  std::string name_;
  int multiprocessors_ = 0;
  int64_t cache_bytes_ = 0;
  int64_t memory_bytes_ = 0;
  bool overlaps_launches_ = false;
  CUcontext primary_ = nullptr;
  CUcontext callers_ = nullptr;
  cudaStream_t stream_ = nullptr;
  std::optional<Capture> capture_;  // Of the stream, asked for at most once a call.
  CaptureOwnership ownership_;
};

// The compute capability, as in 90, of the source from which this device's kernels were built.
// Throws if the library holds none that it can run.
int kernel_code_version();

}  // namespace radialis::cuda
