// How a search ended. A back end finds this out where it runs, and the host may learn it later.
#pragma once

#include <cstdint>

#include "core/memory.hpp"
#include "math/portability.hpp"

namespace radialis {

// A cause and the system or point that has it, as one number. Of several faults the largest is
// reported, which is the cause latest in this list, at the lowest index. 0 is none.
struct SearchFault {
  enum Cause : uint8_t {
    none,
    too_many_pairs,
    query_too_far,
    query_not_finite,
    position_too_far,
    position_not_finite,
    cell_too_small,
    cell_too_large,
    cell_singular,
    cell_not_finite,
    system_invalid,
  };
  static constexpr int index_bits = 48;
  static constexpr uint64_t index_mask = (uint64_t{1} << index_bits) - 1;

  uint64_t code;

  static RDL_INLINE SearchFault at(Cause cause, int64_t index) {
    return {cause == none ? 0 : uint64_t{cause} << index_bits | (index_mask - index)};
  }
  RDL_INLINE Cause cause() const { return static_cast<Cause>(code >> index_bits); }
  RDL_INLINE int64_t index() const {
    return static_cast<int64_t>(index_mask - (code & index_mask));
  }
  RDL_INLINE explicit operator bool() const { return code != 0; }
};

struct SearchOutcome {
  SearchFault fault;
  int64_t edges;  // Meaningless after a fault.

  RDL_INLINE bool fits(int64_t capacity) const { return !fault && edges <= capacity; }
};

// What has gone wrong in a context's reserved updates since it was last reported.
struct DeferredFault {
  SearchFault fault;
  int64_t needed;
  int64_t capacity;

  // Keeps the first fault or the largest overflow, whichever came first: the NaN from one makes
  // a simulation's later positions NaN too. `outcome` does not fit.
  RDL_INLINE void note(const SearchOutcome& outcome, int64_t reserved) {
    if (outcome.fault) {
      if (!fault && needed == 0) fault = outcome.fault;
    } else if (outcome.edges > needed) {
      needed = outcome.edges;
      capacity = reserved;
    }
  }
};

// `preface` opens the message.
[[noreturn]] void refuse(SearchFault fault, const char* preface = "");

// A context's DeferredFault, in memory that its kernels and the host both reach.
class DeferredFaults {
 public:
  // For work that is about to be queued.
  DeferredFault* record(Backend& backend);
  // If there may be one, waits for queued work; if there is, throws it and forgets it. For an
  // overflow, it first writes the capacity needed to `needed`, unless that is null.
  void report(Backend& backend, int64_t* needed = nullptr);

 private:
  Memory record_;
};

}  // namespace radialis
