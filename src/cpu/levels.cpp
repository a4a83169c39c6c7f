#include "cpu/levels.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "core/error.hpp"

namespace radialis::cpu {
namespace {

Level widest_level() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool has_avx512 = __builtin_cpu_supports("avx512f") &&
                            __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512vl");
    return has_avx512 ? Level::avx512 : Level::avx2;
  }
#endif
  return Level::baseline;
}

}  // namespace

const char* level_name(Level level) {
  constexpr std::array names{"baseline", "avx2", "avx512"};
  return names.at(static_cast<size_t>(level));
}

Level choose_level() {
  const char* cap = std::getenv("RADIALIS_CPU_LEVEL");
  if (cap == nullptr || *cap == '\0') return widest_level();
  for (const Level level : {Level::baseline, Level::avx2, Level::avx512}) {
    if (std::strcmp(cap, level_name(level)) == 0) return std::min(level, widest_level());
  }
  fail(RDL_INVALID, "the environment variable RADIALIS_CPU_LEVEL is \"", cap,
       "\", but it must be baseline, avx2, avx512 or unset");
}

}  // namespace radialis::cpu
