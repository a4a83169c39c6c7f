#include "cpu/neighbors/gradients.hpp"

#include <algorithm>
#include <numeric>

#include "core/transfer.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu {
namespace {

// Calls `body(i)` for each i below `count`.
template <class Body>
void for_each(int32_t threads, int64_t count, int64_t cycles, const Body& body) {
  constexpr int64_t per_task = 256;
  const Team team(threads, ceil_div(count, per_task), static_cast<double>(cycles));
  team.run([&](int64_t task, int /*worker*/) {
    const Span part = part_of(count, per_task, task);
    for (int64_t i = part.begin; i < part.end; ++i) body(i);
  });
}

template <class T>
void put(rdl_update update, double sum, T& out) {
  out = static_cast<T>(update == RDL_ADD ? out + sum : sum);
}

template <class T, class Sum>
void put_vectors(int32_t threads, rdl_update update, const std::optional<Array>& array,
                 const Sum& sum) {
  if (!array) return;
  const View<T, 2> out(*array);
  for_each(threads, out.shape[0], 8 * out.shape[0], [&](int64_t i) {
    const math::Vector vector = sum(i);
    for (int axis = 0; axis < out.shape[1]; ++axis) put(update, vector[axis], out(i, axis));
  });
}

template <class T>
void put_strains(int32_t threads, rdl_update update, const Array& array, const BinnedPoints& askers,
                 const math::Matrix* by_row) {
  const View<T, 3> out(array);
  for_each(threads, out.shape[0], 8 * askers.slots, [&](int64_t system) {
    const Members& members = askers.systems[system];
    const math::Matrix* first = by_row + members.first;
    const math::Matrix sum = std::accumulate(first, first + members.rows, math::Matrix{});
    for (int a = 0; a < out.shape[1]; ++a) {
      for (int b = 0; b < out.shape[2]; ++b) put(update, sum[a][b], out(system, a, b));
    }
  });
}

template <class Sum>
Sum* zeros(const Resources& resources, int64_t count) {
  Sum* sums = resources.scratch.take<Sum>(count);
  for_each(resources.threads, count, 4 * count, [&](int64_t i) { sums[i] = {}; });
  return sums;
}

template <class T, int Rank>
std::optional<View<const T, Rank>> view_of(const std::optional<Array>& array) {
  if (!array) return std::nullopt;
  return View<const T, Rank>(*array);
}

}  // namespace

void sum_gradients(Level level, const Resources& resources, const Neighborhood& neighborhood,
                   const Graph& graph, const NeighborGradients& gradients) {
  const auto& output = gradients.by_positions ? gradients.by_positions
                       : gradients.by_queries ? gradients.by_queries
                                              : gradients.by_strain;
  if (!output) return;
  const auto dimensions = static_cast<int>(output->shape[1]);
  auto* by_row = zeros<math::Vector>(resources, graph.rows);
  auto* by_column = zeros<math::Vector>(resources, graph.columns);
  auto* strains = gradients.by_strain ? zeros<math::Matrix>(resources, graph.rows) : nullptr;

  with_real_type(gradients.dtype, [&](auto zero) {
    using T = decltype(zero);
    const auto by_distances = view_of<T, 1>(gradients.by_distances);
    const auto by_vectors = view_of<T, 2>(gradients.by_vectors);
    run_at(level,
           EdgeGradientsJob<T>{neighborhood, graph, dimensions,
                               static_cast<const T*>(gradients.vectors),
                               by_distances ? &*by_distances : nullptr,
                               by_vectors ? &*by_vectors : nullptr, by_row, by_column, strains},
           resources);

    const int32_t threads = resources.threads;
    put_vectors<T>(threads, gradients.update, gradients.by_positions, [&](int64_t i) {
      return neighborhood.has_queries ? by_column[i] : by_column[i] - by_row[i];
    });
    put_vectors<T>(threads, gradients.update, gradients.by_queries,
                   [&](int64_t i) { return math::Vector{} - by_row[i]; });
    if (gradients.by_strain) {
      put_strains<T>(threads, gradients.update, *gradients.by_strain, neighborhood.askers(),
                     strains);
    }
  });
}

void spoil_gradients(Backend& backend, const NeighborGradients& gradients) {
  for (const auto& output : {gradients.by_positions, gradients.by_queries, gradients.by_strain}) {
    if (output) fill(backend, std::numeric_limits<double>::quiet_NaN(), *output);
  }
}

}  // namespace radialis::cpu
