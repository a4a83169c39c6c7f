#include "core/covariance.hpp"
#include "cpu/levels.hpp"
#include "cpu/team.hpp"
#include "math/long_sum.hpp"

namespace radialis::cpu {

template <Level, class T>
void run(const ExpandJob<T>& job, const Resources& resources) {
  const int64_t rows = job.features.shape[0], count = job.features.shape[1];
  Team(resources.threads, rows, 20.0 * rows * count).run([&](int64_t e, int) {
    const auto site = job.basis.site(job.distances(e));
    for (int64_t r = 0; r < count; ++r) {
      job.features(e, r) = job.basis.value(site, static_cast<T>(r));
      if (job.derivatives != nullptr)
        (*job.derivatives)(e, r) = job.basis.derivative(site, static_cast<T>(r));
    }
  });
}

template void run<Level::RADIALIS_LEVEL>(const ExpandJob<float>&, const Resources&);
template void run<Level::RADIALIS_LEVEL>(const ExpandJob<double>&, const Resources&);

}  // namespace radialis::cpu
