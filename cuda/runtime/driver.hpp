// The little of the driver API that the runtime cannot stand in for: any runtime call may bind a
// context to the thread. The driver is loaded on first use, so that the library loads without it.
#pragma once

#include <cuda.h>

namespace radialis::cuda {

// False with no driver or no device; throws if the driver is there and does not start.
bool machine_has_gpu();

// These need a GPU. A null context is the lack of one.
CUcontext current_context() noexcept;
void make_current(CUcontext context) noexcept;
int current_device() noexcept;

// Puts back the thread's context, or its lack of one.
class ContextRestorer {
 public:
  ContextRestorer() : saved_(current_context()) {}
  ContextRestorer(const ContextRestorer&) = delete;
  ContextRestorer& operator=(const ContextRestorer&) = delete;
  ~ContextRestorer() { make_current(saved_); }

 private:
  CUcontext saved_;
};

}  // namespace radialis::cuda
