// Sharing numbered tasks among OpenMP threads.
#pragma once

#include <cstdint>

#include "math/portability.hpp"

namespace radialis::cpu {

class Team {
 public:
  // As many of `threads` (0: OpenMP's default) as `tasks` that take about `cycles` in all can use.
  Team(int32_t threads, int64_t tasks, double cycles);

  RDL_INLINE int workers() const { return workers_; }

  // Calls `body(task, worker)` once for each task. A worker mostly gets consecutive ones.
  // `body` must not throw.
  template <class Body>
  RDL_INLINE void run(const Body& body) const {
    run(&body, [](const void* erased, int64_t task, int worker) noexcept {
      (*static_cast<const Body*>(erased))(task, worker);
    });
  }

 private:
  void run(const void* body, void (*call)(const void*, int64_t, int) noexcept) const;

  int64_t tasks_;
  int workers_ = 1;
  int region_threads_ = 1;
};

}  // namespace radialis::cpu
