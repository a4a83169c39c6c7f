#include "core/neighbors/outcome.hpp"

#include <utility>

#include "core/backend.hpp"
#include "core/error.hpp"

namespace radialis {

void refuse(SearchFault fault, const char* preface) {
  const auto refuse_entry = [&](const char* array, const char* reason) {
    fail(RDL_INVALID, preface, array, "[", fault.index(), "] ", reason);
  };
  const char* not_finite = "has a coordinate that is NaN or infinite";
  const char* too_far =
      "lies more than 2^34 cutoffs or 2^29 cells from the origin; wrap it or move the origin";
  switch (fault.cause()) {
    case SearchFault::system_invalid:
      refuse_entry(
          "systems",
          "is not valid: its points must lie among the positions, after those of the system "
          "before it, and it may not have more rows than it has points or there are queries");
      break;
    case SearchFault::cell_not_finite:
      refuse_entry("cells", "has an entry that is NaN or infinite");
      break;
    case SearchFault::cell_singular:
      refuse_entry("cells", "is singular: its periodic vectors must be independent, and none 0");
      break;
    case SearchFault::cell_too_large:
      refuse_entry("cells", "is more than 2^34 cutoffs wide; make those axes open");
      break;
    case SearchFault::cell_too_small:
      refuse_entry("cells",
                   "is singular or too thin for the cutoff, which would span more than "
                   "2^24 of its images; check the cell and the units");
      break;
    case SearchFault::position_not_finite:
      refuse_entry("positions", not_finite);
      break;
    case SearchFault::position_too_far:
      refuse_entry("positions", too_far);
      break;
    case SearchFault::query_not_finite:
      refuse_entry("queries", not_finite);
      break;
    case SearchFault::query_too_far:
      refuse_entry("queries", too_far);
      break;
    default:
      break;
  }
  fail(RDL_OUT_OF_MEMORY, preface,
       "there are more pairs within the cutoff than fit in memory, or than the limit of 2^32 - 1; "
       "lower the cutoff or check the units");
}

DeferredFault* DeferredFaults::record(Backend& backend) {
  if (record_ == nullptr) {
    record_ = backend.allocate_shared(sizeof(DeferredFault));
    new (record_.get()) DeferredFault{};
  }
  backend.use(record_);
  return static_cast<DeferredFault*>(record_.get());
}

void DeferredFaults::report(Backend& backend, int64_t* needed) {
  if (record_ == nullptr) return;
  backend.synchronize();
  const DeferredFault found = std::exchange(*static_cast<DeferredFault*>(record_.get()), {});
  const char* preface = "the results of an earlier rdl_neighbors_update are NaN, because ";
  if (found.fault) refuse(found.fault, preface);
  if (found.needed > 0) {
    if (needed != nullptr) *needed = found.needed;
    fail(RDL_CAPACITY, preface, "it needs a capacity of ", found.needed, " edges and has ",
         found.capacity, "; reserve at least that many and update again");
  }
}

}  // namespace radialis
