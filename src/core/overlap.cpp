#include "core/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace radialis {
namespace {

// The sums of step * n over some terms, each with 0 <= n <= most.
class BoundedSums {
 public:
  void add(int64_t step, int64_t most) {
    if (step == 0 || most <= 0) return;
    largest_ += step * most;
    int place = 0;
    while (place < count_ && terms_[place].step > step) ++place;
    if (place < count_ && terms_[place].step == step) {
      terms_[place].most += most;
      return;
    }
    for (int moved = count_++; moved > place; --moved) terms_[moved] = terms_[moved - 1];
    terms_[place] = {step, most};
  }

  int64_t largest() const { return largest_; }

  bool provably_reaches(int64_t target) const {
    int budget = 256;
    return search(0, target, largest_, budget);
  }

 private:
  struct Term {
    int64_t step;
    int64_t most;
  };

  // Largest step first: with nested strides that leaves one or two candidates a term.
  // NOLINTNEXTLINE(misc-no-recursion): at most one level a term.
  bool search(int first, int64_t target, int64_t reach, int& budget) const {
    if (target < 0 || target > reach) return false;
    if (first == count_) return true;
    const auto [step, most] = terms_[first];
    const int64_t rest = reach - step * most;
    for (int64_t n = std::min(most, target / step); n >= 0 && target - n * step <= rest; --n) {
      if (--budget < 0) return false;
      if (search(first + 1, target - n * step, rest, budget)) return true;
    }
    return false;
  }

  std::array<Term, 2 * RDL_MAX_RANK + 1> terms_{};
  int count_ = 0;
  int64_t largest_ = 0;
};

// Adds the offsets, in bytes, of an array's elements from its lowest one, and returns that address.
int64_t add_offsets(const Array& array, BoundedSums& offsets) {
  auto lowest = static_cast<int64_t>(reinterpret_cast<intptr_t>(array.data));
  for (int axis = 0; axis < array.rank(); ++axis) {
    const int64_t step = array.strides[axis] * element_bytes(array.dtype);
    offsets.add(std::abs(step), array.shape[axis] - 1);
    if (step < 0) lowest += step * (array.shape[axis] - 1);
  }
  return lowest;
}

}  // namespace

bool provably_overlap(const Array& first, const Array& second) {
  if (first.empty() || second.empty()) return false;
  // A byte counted up from the start of `first` meets one counted down from the end of `second`.
  constexpr int64_t word = 4;
  BoundedSums offsets;
  const int64_t second_start = add_offsets(second, offsets);
  const int64_t second_end = second_start + offsets.largest() + element_bytes(second.dtype) - word;
  const int64_t first_start = add_offsets(first, offsets);
  offsets.add(word, (element_bytes(first.dtype) + element_bytes(second.dtype)) / word - 2);
  return offsets.provably_reaches(second_end - first_start);
}

bool provably_overlaps_itself(const Array& array) {
  if (array.empty()) return false;
  // Two elements meet if a step or more along one axis is undone by steps along later axes.
  BoundedSums later;
  for (int axis = array.rank() - 1; axis >= 0; --axis) {
    const int64_t step = std::abs(array.strides[axis]);
    const int64_t most = array.shape[axis] - 1;
    if (most == 0) continue;
    BoundedSums both = later;
    both.add(step, most - 1);
    if (both.provably_reaches(later.largest() / 2 - step)) return true;
    later.add(step, 2 * most);
  }
  return false;
}

}  // namespace radialis
