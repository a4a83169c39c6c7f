// Covariance: a task is one block of each of some batches.
#include "core/covariance.hpp"

#include "cpu/levels.hpp"
#include "cpu/simd/covariance_block.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {
namespace {

template <class T, class Family>
void covariance_of_family(const CovarianceJob<T>& job, const Resources& resources) {
  const int64_t batches = job.batches();
  const int64_t rows = job.rows();
  const Blocking<T> blocking(job);
  const int64_t down = ceil_div(rows, blocking.height);
  const int64_t across = ceil_div(job.columns(), blocking.width);
  const Team team(resources.threads, ceil_div(batches, blocking.batches) * across * down,
                  blocking.cycles);
  Workspace<T>* spaces =
      take_workspaces(resources.scratch, team.workers(), blocking, job.dimensions());
  const Writer<T> writer(job.update, batches * rows * job.columns());

  team.run([&](int64_t task, int worker) {
    const int64_t top = task % down * blocking.height;
    const int64_t left = task / down % across * blocking.width;
    const int64_t first = task / down / across * blocking.batches;
    if (blocking.mirrors && top > left) return;
    // Subnormal numbers are negligible beside any variance that the API allows, but not as
    // distances.
    const FlushToZero flush(Family::is_kernel);
    for (int64_t batch = first; batch < smaller(first + blocking.batches, batches); ++batch) {
      CovarianceBlock<T, Family>(job, blocking, writer, spaces[worker], batch, left)
          .compute(top, smaller(top + blocking.height, rows));
    }
    writer.finish();
  });
}

template <class T>
void covariance(const CovarianceJob<T>& job, const Resources& resources) {
  with_family(job.family,
              [&](auto family) { covariance_of_family<T, decltype(family)>(job, resources); });
}

}  // namespace
}  // namespace radialis::cpu::RADIALIS_LEVEL

RDL_DEFINE_RUN(CovarianceJob, covariance)
