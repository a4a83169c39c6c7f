#include "core/memory.hpp"

#include <algorithm>

#include "core/backend.hpp"

namespace radialis {

void* ReplaceableMemory::use(Backend& backend) {
  captured_ = captured_ || backend.capturing();
  return current_.get();
}

void ReplaceableMemory::replace(Memory memory, int64_t bytes) {
  if (captured_) retired_.push_back(current_);
  current_ = std::move(memory);
  bytes_ = bytes;
  captured_ = false;
}

void* Scratch::take_bytes(int64_t bytes) {
  if (taken_ == slots_.size()) slots_.emplace_back();
  ReplaceableMemory& slot = slots_[taken_++];
  if (bytes > slot.bytes()) {
    // Growing by a share bounds both the number of allocations and the memory that captures keep.
    const int64_t grown = std::max(bytes, slot.bytes() + slot.bytes() / 4);
    slot.replace(backend_.allocate(grown), grown);
  }
  return slot.use(backend_);
}

}  // namespace radialis
