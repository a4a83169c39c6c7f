// Ownership of back-end memory.
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

namespace radialis {

class Backend;

// It can be released from any thread, also after its back end is gone.
using Memory = std::shared_ptr<void>;

// A block that only grows, so that a repeated call allocates nothing.
class GrowingMemory {
 public:
  // For work that is about to be queued. Growing loses the contents.
  void* at_least(Backend& backend, int64_t bytes);
  const Memory& memory() const { return memory_; }

 private:
  Memory memory_;
  int64_t bytes_ = 0;
};

// Lays arrays out in one block, since allocating costs more than a small job. `list(place)` calls
// `place(pointer, count)` for each array, and `obtain(bytes)` returns the block.
template <class List, class Obtain>
void lay_out(List list, Obtain obtain) {
  const auto run = [&](char* start) {
    int64_t bytes = 0;
    list([&](auto*& array, int64_t count) {
      if (start != nullptr) array = reinterpret_cast<std::decay_t<decltype(array)>>(start + bytes);
      constexpr int64_t line = 128;
      bytes += (count * static_cast<int64_t>(sizeof(*array)) + line - 1) / line * line;
    });
    return bytes;
  };
  run(static_cast<char*>(obtain(run(nullptr))));
}

// Work space for one call at a time.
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
  std::vector<GrowingMemory> slots_;
  size_t taken_ = 0;
};

}  // namespace radialis
