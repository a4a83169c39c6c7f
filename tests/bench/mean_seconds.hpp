#pragma once

#include <chrono>
#include <cstdint>

// The host's mean time for one of `count` calls. `call` returns 0 for success; a failure gives -1.
template <class Call>
double mean_seconds(int64_t count, Call call) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < count; ++i) {
    if (call() != 0) return -1;
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return elapsed.count() / static_cast<double>(count);
}
