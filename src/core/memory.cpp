#include "core/memory.hpp"

#include <algorithm>

#include "core/backend.hpp"

namespace radialis {

void* GrowingMemory::at_least(Backend& backend, int64_t bytes) {
  if (bytes > bytes_) {
    // Growing by a share bounds the number of allocations.
    const int64_t grown = std::max(bytes, bytes_ + bytes_ / 4);
    memory_ = backend.allocate(grown);
    bytes_ = grown;
  }
  backend.use(memory_);
  return memory_.get();
}

void* Scratch::take_bytes(int64_t bytes) {
  if (taken_ == slots_.size()) slots_.emplace_back();
  return slots_[taken_++].at_least(backend_, bytes);
}

}  // namespace radialis
