// Covariance: a task is one block of each of some batches.
#include "core/covariance.hpp"

#include "cpu/levels.hpp"
#include "cpu/simd/covariance_block.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {
namespace {

// Whether every subnormal number is negligible beside every variance.
template <class T>
bool may_flush(const CovarianceJob<T>& job) {
  constexpr T least_variance = math::is_single<T> ? 1e-30 : 1e-290;
  const int64_t batches = job.parameters.batch_stride == 0 ? 1 : job.k.shape[0];
  for (int64_t batch = 0; batch < batches; ++batch) {
    if (job.parameters.template batch<T>(batch).variance() < least_variance) return false;
  }
  return true;
}

template <class T, class Family>
void covariance_of_family(const CovarianceJob<T>& job, const Resources& resources) {
  const int64_t batches = job.k.shape[0];
  const int64_t rows = job.k.shape[1];
  const Blocking<T> blocking(job);
  const int64_t down = ceil_div(rows, blocking.height);
  const int64_t across = ceil_div(job.k.shape[2], blocking.width);
  const Team team(resources.threads, ceil_div(batches, blocking.batches) * across * down,
                  blocking.cycles);
  Workspace<T>* spaces =
      take_workspaces(resources.scratch, team.workers(), blocking, job.x1.shape[2]);
  const Writer<T> writer(job.update, batches * rows * job.k.shape[2]);
  const bool flushes = may_flush(job);

  team.run([&](int64_t task, int worker) {
    const int64_t top = task % down * blocking.height;
    const int64_t left = task / down % across * blocking.width;
    const int64_t first = task / down / across * blocking.batches;
    if (blocking.mirrors && top > left) return;
    const FlushToZero flush(flushes);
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
