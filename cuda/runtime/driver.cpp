#include "runtime/driver.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace radialis::cuda {
namespace {

struct Driver {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);

  template <class Function>
  Function* find(const char* name) const {
    return library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
  }

  decltype(cuInit)* init = find<decltype(cuInit)>("cuInit");
  decltype(cuGetErrorString)* describe = find<decltype(cuGetErrorString)>("cuGetErrorString");
  decltype(cuCtxGetCurrent)* get_context = find<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(cuCtxSetCurrent)* set_context = find<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  CUresult (*get_device)(CUdevice*) = find<CUresult(CUdevice*)>("cuCtxGetDevice");
};

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

}  // namespace

bool machine_has_gpu() {
  if (driver().init == nullptr) return false;
  const CUresult status = driver().init(0);
  if (status == CUDA_ERROR_NO_DEVICE || status == CUDA_ERROR_STUB_LIBRARY) return false;
  if (status == CUDA_SUCCESS) return true;
  const char* reason = nullptr;
  (void)driver().describe(status, &reason);
  fail(RDL_DEVICE, "the NVIDIA driver did not start: ", reason != nullptr ? reason : "error", " (",
       static_cast<int>(status), "); repair it, or ask for RDL_CPU");
}

CUcontext current_context() noexcept {
  CUcontext context = nullptr;
  (void)driver().get_context(&context);
  return context;
}

void make_current(CUcontext context) noexcept {
  (void)driver().set_context(context);
}

int current_device() noexcept {
  CUdevice device = 0;  // With no context, as in the runtime.
  if (current_context() != nullptr) (void)driver().get_device(&device);
  return device;
}

}  // namespace radialis::cuda
