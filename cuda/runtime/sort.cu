#include <cub/device/device_radix_sort.cuh>

#include "runtime/sort.hpp"
#include "runtime/status.hpp"

namespace radialis::cuda {

PairSort::PairSort(Device& device, uint32_t count, uint32_t largest_key)
    : device_(device), count_(count) {
  while (uint64_t{largest_key} >> key_bits_ != 0) ++key_bits_;
  call_cub();  // With no work space, it only says how much it needs.
  char* work = nullptr;
  lay_out(
      [&](auto place) {
        for (uint32_t*& keys : keys_) place(keys, count);
        for (uint32_t*& values : values_) place(values, count);
        place(work, static_cast<int64_t>(work_bytes_));
      },
      [&](int64_t bytes) { return device.scratch().take_bytes(bytes); });
  work_ = work;
}

void PairSort::run() {
  if (count_ > 0) call_cub();
}

void PairSort::call_cub() {
  cub::DoubleBuffer<uint32_t> keys(keys_[0], keys_[1]);
  cub::DoubleBuffer<uint32_t> values(values_[0], values_[1]);
  check(cub::DeviceRadixSort::SortPairs(work_, work_bytes_, keys, values, int64_t{count_}, 0,
                                        key_bits_, device_.stream()),
        "sort");
  if (work_ != nullptr) current_ = keys.selector;
}

}  // namespace radialis::cuda
