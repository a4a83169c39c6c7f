// Ownership of back-end memory.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace radialis {

class Backend;

// It can be released from any thread, also after its back end is gone.
using Memory = std::shared_ptr<void>;

// Memory that the library may replace while a captured CUDA graph still holds its address.
class ReplaceableMemory {
 public:
  int64_t bytes() const { return bytes_; }
  bool captured() const { return captured_; }

  // The address, for work that is about to be queued.
  void* use(Backend& backend);

  // What a capture used stays allocated until this object goes.
  void replace(Memory memory, int64_t bytes);

 private:
  Memory current_;
  int64_t bytes_ = 0;
  bool captured_ = false;
  std::vector<Memory> retired_;
};

// Work space for one call at a time. It only grows, so a repeated call allocates nothing.
class Scratch {
 public:
  explicit Scratch(Backend& backend) : backend_(backend) {}

  // Valid until the call ends. Take all of it before writing an output, since this can fail.
  void* take_bytes(int64_t bytes);
  template <class T>
  T* take(int64_t count) {
    return static_cast<T*>(take_bytes(count * static_cast<int64_t>(sizeof(T))));
  }

  void end_call() { taken_ = 0; }

 private:
  Backend& backend_;
  std::vector<ReplaceableMemory> slots_;
  size_t taken_ = 0;
};

}  // namespace radialis
