// The instruction sets that simd/ is compiled for, and the choice among them at run time.
//
// The linker keeps one copy of each inline function, which might be the one with the widest
// instructions. So code in simd/ calls only what is in its level's namespace, what is RDL_INLINE,
// and what is compiled elsewhere: not even std::min. check_symbols.sh tests this.
#pragma once

#include "cpu/jobs.hpp"

namespace radialis::cpu {

enum class Level : uint8_t { baseline, avx2, avx512 };

// The widest that this processor runs, or the one that RADIALIS_CPU_LEVEL names if it is narrower.
Level choose_level();
const char* level_name(Level level);

template <Level, class Job>
void run(const Job& job, const Resources& resources);

// Makes `function` this level's `run` for a kind of job, in both precisions.
#define RDL_DEFINE_RUN(Job, function)                                                   \
  namespace radialis::cpu {                                                             \
  template <>                                                                           \
  void run<Level::RADIALIS_LEVEL>(const Job<float>& job, const Resources& resources) {  \
    RADIALIS_LEVEL::function(job, resources);                                           \
  }                                                                                     \
  template <>                                                                           \
  void run<Level::RADIALIS_LEVEL>(const Job<double>& job, const Resources& resources) { \
    RADIALIS_LEVEL::function(job, resources);                                           \
  }                                                                                     \
  }

template <class Job>
void run_at([[maybe_unused]] Level level, const Job& job, const Resources& resources) {
#ifdef __x86_64__
  if (level == Level::avx512) return run<Level::avx512>(job, resources);
  if (level == Level::avx2) return run<Level::avx2>(job, resources);
#endif
  run<Level::baseline>(job, resources);
}

}  // namespace radialis::cpu
