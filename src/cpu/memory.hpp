// Host memory and its caches.
#pragma once

#include "core/memory.hpp"
#include "math/portability.hpp"

namespace radialis::cpu {

inline constexpr int64_t line_bytes = 64;
template <class T>
inline constexpr int64_t line_elements = line_bytes / sizeof(T);

RDL_INLINE bool starts_line(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % line_bytes == 0;
}

Memory allocate_host(int64_t bytes);

// Whether an output of this size would leave the cache before it is read, and so should bypass it.
bool outgrows_cache(int64_t bytes);

}  // namespace radialis::cpu
