// Each thread owns a range of rows and one of columns, and looks through all the edges that may be
// its own. So every sum is taken in the order of the edges, however many threads there are.
#include "cpu/levels.hpp"
#include "cpu/neighbors/jobs.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {
namespace {

constexpr double cycles_per_edge = 15;

RDL_INLINE bool holds(Span span, int64_t index) {
  return static_cast<uint64_t>(index - span.begin) < static_cast<uint64_t>(span.end - span.begin);
}

RDL_INLINE bool meets(Span span, int64_t first, int64_t count) {
  return first < span.end && first + count > span.begin;
}

template <class T>
RDL_INLINE math::Vector read_vector(const T* from, int64_t stride, int dimensions) {
  return {{from[0], dimensions > 1 ? from[stride] : 0, dimensions > 2 ? from[2 * stride] : 0}};
}

template <class T>
RDL_INLINE math::Vector edge_gradient(const EdgeGradientsJob<T>& job, int64_t edge,
                                      const math::Vector& vector) {
  math::Vector gradient{};
  if (job.by_distances != nullptr) {
    gradient = math::through_length((*job.by_distances)(edge), vector, math::length(vector));
  }
  if (job.by_vectors == nullptr) return gradient;
  const View<const T, 2>& by_vectors = *job.by_vectors;
  return gradient + read_vector(&by_vectors(edge, 0), by_vectors.strides[1], job.dimensions);
}

// One loop serves rows of any owner, so that a column's terms are always rounded alike.
template <class T>
__attribute__((noinline)) void sum_row(const EdgeGradientsJob<T>& job, int64_t row, bool owned,
                                       Span columns) {
  math::Vector sum{};
  math::Matrix strain{};
  const bool with_strain = owned && job.strain_by_row != nullptr;
  for (int64_t edge = job.graph.row_starts[row]; edge < job.graph.row_starts[row + 1]; ++edge) {
    const int32_t column = job.graph.edge_columns[edge];
    if (!owned && !holds(columns, column)) continue;
    const math::Vector vector = read_vector(job.vectors + edge * job.dimensions, 1, job.dimensions);
    const math::Vector gradient = edge_gradient(job, edge, vector);
    if (holds(columns, column)) job.by_column[column] = job.by_column[column] + gradient;
    sum = sum + gradient;
    if (!with_strain) continue;
    for (int axis = 0; axis < 3; ++axis) strain[axis] = strain[axis] + gradient * vector[axis];
  }
  if (owned) job.by_row[row] = sum;
  if (with_strain) job.strain_by_row[row] = strain;
}

template <class T>
void sum_edge_gradients(const EdgeGradientsJob<T>& job, const Resources& resources) {
  const Graph& graph = job.graph;
  const Neighborhood& all = job.neighborhood;
  const double cycles = cycles_per_edge * static_cast<double>(graph.row_starts[graph.rows]);
  const int64_t parts = Team(resources.threads, graph.rows, cycles).workers();
  Team(resources.threads, parts, cycles).run([&](int64_t part, int /*worker*/) {
    const auto share = [&](int64_t count) {
      return Span{static_cast<int32_t>(count * part / parts),
                  static_cast<int32_t>(count * (part + 1) / parts)};
    };
    const Span rows = share(graph.rows);
    const Span columns = share(graph.columns);
    for (int64_t system = 0; system < all.points.system_count; ++system) {
      const Members& askers = all.askers().systems[system];
      const Members& points = all.points.systems[system];
      const bool has_columns = meets(columns, points.first, points.count());
      if (!has_columns && !meets(rows, askers.first, askers.rows)) continue;
      for (int64_t row = askers.first; row < askers.first + askers.rows; ++row) {
        if (has_columns || holds(rows, row)) sum_row(job, row, holds(rows, row), columns);
      }
    }
  });
}

}  // namespace
}  // namespace radialis::cpu::RADIALIS_LEVEL

RDL_DEFINE_RUN(EdgeGradientsJob, sum_edge_gradients)
