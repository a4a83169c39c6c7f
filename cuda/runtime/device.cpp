#include "runtime/device.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "runtime/status.hpp"

namespace radialis::cuda {
namespace {

// It touches no stream: the caller may have destroyed that, or be using it on another thread.
struct DeviceFree {
  CUcontext owner;
  decltype(&cudaFree) release;

  void operator()(void* data) const noexcept {
    const ContextRestorer restorer;
    make_current(owner);
    const OutsideCaptures outside;
    (void)release(data);  // It waits for queued work. At exit it fails, harmlessly.
    (void)cudaGetLastError();
  }
};

void wait_for(cudaStream_t stream) {
  const OutsideCaptures outside;
  check(cudaStreamSynchronize(stream), "finish the queued work");
}

void order_after(cudaStream_t earlier, cudaStream_t later) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "make an event");
  const std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> owner(event, cudaEventDestroy);
  check(cudaEventRecord(event, earlier), "mark the previous stream");
  check(cudaStreamWaitEvent(later, event), "order cuda_stream after the previous stream");
}

}  // namespace

Device::Device(int32_t number) : number_(number < 0 ? current_device() : number) {
  const ContextRestorer restorer;
  int count = 0;
  check(cudaGetDeviceCount(&count), "count the devices");
  require(number_ < count, "device is ", number_, ", but this process sees ", count,
          "; they are numbered from 0");
  check(cudaSetDevice(number_), "start the device");
  primary_ = current_context();

  const OutsideCaptures outside;
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, number_), "describe the device");
  name_ = properties.name;
  multiprocessors_ = properties.multiProcessorCount;
  cache_bytes_ = properties.l2CacheSize;
  memory_bytes_ = static_cast<int64_t>(properties.totalGlobalMem);
  overlaps_launches_ = kernel_code_version() >= 90;
}

Device::~Device() {
  release_finished_captures();
}

void Device::enter() {
  capture_.reset();
  callers_ = current_context();
  if (callers_ != primary_) make_current(primary_);
}

void Device::leave() noexcept {
  if (callers_ != primary_) make_current(callers_);
}

void Device::set_stream(void* stream) {
  auto* const next = static_cast<cudaStream_t>(stream);
  if (next == stream_) return;
  const Capture before = capture();
  const Capture after = capture_of(next);
  if (before.state == Capture::blocked) {
    unsigned flags = 0;
    check(cudaStreamGetFlags(next, &flags), "query cuda_stream");
    require((flags & cudaStreamNonBlocking) == 0,
            "cuda_stream cannot be ordered after the default stream while another stream is being "
            "captured; set it before the capture");
  } else if (before.state == after.state && before.id == after.id) {
    order_after(stream_, next);
  } else if (before.state == Capture::none) {
    wait_for(stream_);  // Under a capture, no event can carry the order.
  }
  // Otherwise the earlier work is only being recorded.
  stream_ = next;
}

void Device::synchronize() {
  refuse_capture();
  wait_for(stream_);
  release_finished_captures();
}

const Capture& Device::capture() {
  if (!capture_) capture_ = capture_of(stream_);
  return *capture_;
}

void Device::use(const Memory& memory) {
  if (memory != nullptr && capture().state == Capture::open) ownership_.share(capture(), memory);
}

// CUDA would refuse the wait too, but by ruining the capture.
void Device::refuse_capture() {
  require(capture().state == Capture::none,
          "this call waits for the device, so it cannot be made while the stream is being "
          "captured; make it before the capture or after");
}

Memory Device::allocate(int64_t bytes) {
  release_finished_captures();
  const OutsideCaptures outside;
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, std::max<int64_t>(bytes, 1));
  if (status == cudaErrorMemoryAllocation) {
    (void)cudaGetLastError();
    fail(RDL_OUT_OF_MEMORY, "the device has no room for ", bytes,
         " more bytes; free some memory or ask for less");
  }
  check(status, "allocate memory");
  return {data, DeviceFree{primary_, cudaFree}};
}

Memory Device::allocate_shared(int64_t bytes) {
  const OutsideCaptures outside;
  void* data = nullptr;
  check(cudaHostAlloc(&data, bytes, cudaHostAllocMapped), "allocate pinned memory");
  return {data, DeviceFree{primary_, cudaFreeHost}};
}

void* Device::reach(void* data) {
  cudaPointerAttributes memory{};
  check(cudaPointerGetAttributes(&memory, data), "identify data");
  require(memory.type != cudaMemoryTypeUnregistered && memory.devicePointer != nullptr,
          "data is ordinary host memory, but this context runs on a GPU; give it device, managed "
          "or pinned memory, or use rdl_buffer_create and rdl_buffer_upload");
  require(memory.type != cudaMemoryTypeDevice || memory.device == number_, "data is on device ",
          memory.device, ", but this context runs on device ", number_);
  return memory.devicePointer;
}

void Device::transfer(const void* from, int64_t bytes, void* to) {
  refuse_capture();
  const OutsideCaptures outside;
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copy the data");
  wait_for(stream_);
}

void Device::upload(const void* host, int64_t bytes, void* data) {
  transfer(host, bytes, data);
}

void Device::download(const void* data, int64_t bytes, void* host) {
  transfer(data, bytes, host);
}

}  // namespace radialis::cuda
