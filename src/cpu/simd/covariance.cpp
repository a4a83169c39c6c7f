#include "core/covariance.hpp"
#include "cpu/levels.hpp"
#include "cpu/team.hpp"
#include "math/long_sum.hpp"

namespace radialis::cpu {

template <Level, class T>
void run(const CovarianceJob<T>& job, const Resources& resources) {
  const int64_t n = job.k.shape[1], m = job.k.shape[2], rows = job.k.shape[0] * n;
  Team(resources.threads, rows, 20.0 * rows * m).run([&](int64_t task, int) {
    const int64_t b = task / n, i = task % n;
    const auto parameters = job.parameters.template batch<T>(b);
    for (int64_t j = 0; j < m; ++j) {
      math::LongSum<T> sum;
      for (int64_t d = 0; d < job.x1.shape[2]; ++d) {
        const T step = (job.x1(b, i, d) - job.x2(b, j, d)) * parameters.inverse_lengthscale(d);
        sum.block += step * step;
        if (d % 32 == 31) sum.carry();
      }
      T value = parameters.variance() * math::SquaredExponential::correlation(sum.value());
      if (job.with_noise && i == j) value += parameters.noise();
      job.k(b, i, j) = updated(job.update, job.k(b, i, j), value);
    }
  });
}

template void run<Level::RADIALIS_LEVEL>(const CovarianceJob<float>&, const Resources&);
template void run<Level::RADIALIS_LEVEL>(const CovarianceJob<double>&, const Resources&);

}  // namespace radialis::cpu
