#include "cpu/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"

namespace radialis::cpu {
namespace {

constexpr int64_t huge_page_bytes = int64_t{2} << 20;

int64_t usable_cache_bytes() {
  // A server reports the cache of all its cores, of which one job gets a part.
  constexpr int64_t most = int64_t{32} << 20;
#ifdef _SC_LEVEL3_CACHE_SIZE
  if (const int64_t reported = sysconf(_SC_LEVEL3_CACHE_SIZE); reported > 0) {
    return std::min(reported, most);
  }
#endif
  return most;
}

}  // namespace

Memory allocate_host(int64_t bytes) {
  const bool huge = bytes >= 2 * huge_page_bytes;
  void* data = nullptr;
  if (posix_memalign(&data, huge ? huge_page_bytes : line_bytes, std::max<int64_t>(bytes, 1)) !=
      0) {
    fail(RDL_OUT_OF_MEMORY, "the host cannot allocate ", bytes,
         " bytes; free some memory or split the problem");
  }
#ifdef MADV_HUGEPAGE
  if (huge) madvise(data, bytes, MADV_HUGEPAGE);  // Only advice, so a refusal does no harm.
#endif
  return {data, std::free};
}

bool outgrows_cache(int64_t bytes) {
  static const int64_t cache_bytes = usable_cache_bytes();
  return bytes > cache_bytes;
}

}  // namespace radialis::cpu
