#include "cpu/team.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "core/floating_point.hpp"
#include "cpu/memory.hpp"

namespace radialis::cpu {
namespace {

// With less work than this, waking a thread costs more than it saves.
constexpr double least_cycles_per_worker = 15000;
constexpr int most_shares = 64;

// A worker's consecutive tasks. Others help once their own are done.
struct alignas(line_bytes) Share {
  std::atomic<int64_t> next;
  int64_t end;
};

int available_threads(int32_t threads) {
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  return threads > 0 ? threads : omp_get_max_threads();
}

}  // namespace

Team::Team(int32_t threads, int64_t tasks, double cycles) : tasks_(tasks) {
  const double useful = std::min(static_cast<double>(tasks), cycles / least_cycles_per_worker);
  if (useful < 2) return;
  const int available = available_threads(threads);
  workers_ = static_cast<int>(std::min<double>(useful, available));
  // libgomp ends the threads that a region leaves out, and the next would have to start them again.
  region_threads_ = std::max(workers_, std::min(available, omp_get_max_threads()));
}

void Team::run(const void* body, void (*call)(const void*, int64_t, int) noexcept) const {
  if (workers_ == 1) {
    for (int64_t task = 0; task < tasks_; ++task) call(body, task, 0);
    return;
  }

  const int count = std::min(workers_, most_shares);
  std::array<Share, most_shares> shares;
  for (int i = 0; i < count; ++i) {
    shares[i].next.store(tasks_ * i / count, std::memory_order_relaxed);
    shares[i].end = tasks_ * (i + 1) / count;
  }
#pragma omp parallel num_threads(region_threads_)
  {
    const DefaultFloatingPoint environment;
    const int worker = omp_get_thread_num();
    for (int visit = 0; worker < workers_ && visit < count; ++visit) {
      Share& share = shares[(worker + visit) % count];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const int64_t task = share.next.fetch_add(1, std::memory_order_relaxed);
        if (task < share.end) call(body, task, worker);
      }
    }
  }
}

}  // namespace radialis::cpu
