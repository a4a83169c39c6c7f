#pragma once

#include "runtime/device.hpp"

namespace radialis::cuda {

// A stable sort of values by key, in scratch. Fill `keys()` and `values()`, run it, and read them
// again: they move. Only the constructor can run out of memory.
class PairSort {
 public:
  PairSort(Device& device, uint32_t count, uint32_t largest_key);

  uint32_t* keys() const { return keys_[current_]; }
  uint32_t* values() const { return values_[current_]; }
  void run();

 private:
  void call_cub();

  Device& device_;
  uint32_t count_;
  int key_bits_ = 1;
  uint32_t* keys_[2]{};
  uint32_t* values_[2]{};
  int current_ = 0;
  void* work_ = nullptr;
  size_t work_bytes_ = 0;
};

}  // namespace radialis::cuda
