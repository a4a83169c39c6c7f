#include "core/covariance.hpp"
#include "cpu/levels.hpp"
#include "cpu/team.hpp"
#include "math/long_sum.hpp"

namespace radialis::cpu {

template <Level, class T>
void run(const AggregateJob<T>& job, const Resources& resources) {
  const Graph& graph = job.graph;
  Team(resources.threads, graph.rows, 2.0 * graph.edges * job.out.shape[1])
      .run([&](int64_t i, int) {
        for (int64_t f = 0; f < job.out.shape[1]; ++f) {
          math::LongSum<T> sum;
          for (int64_t e = graph.row_starts[i]; e < graph.row_starts[i + 1]; ++e) {
            sum.block +=
                (job.weights != nullptr ? job.weights[e] : 1) * job.x(graph.edge_columns[e], f);
            if (e % 32 == 31) sum.carry();
          }
          job.out(i, f) = updated(job.update, job.out(i, f), sum.value());
        }
      });
}

template void run<Level::RADIALIS_LEVEL>(const AggregateJob<float>&, const Resources&);
template void run<Level::RADIALIS_LEVEL>(const AggregateJob<double>&, const Resources&);

}  // namespace radialis::cpu
