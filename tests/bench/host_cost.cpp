// Times the operators' calls from compiled code, since ctypes costs more than they do.
// host_cost_X takes a number of calls, then the arguments of rdl_X.
#include <radialis.h>

#include "mean_seconds.hpp"

#pragma GCC visibility push(default)
extern "C" {

double host_cost_covariance(int64_t count, const rdl_kernel* kernel, const rdl_buffer* x1,
                            const rdl_buffer* x2, rdl_update update, rdl_buffer* k) {
  return mean_seconds(count, [&] { return rdl_covariance(kernel, x1, x2, update, k); });
}

double host_cost_expand(int64_t count, const rdl_basis* basis, const rdl_buffer* distances,
                        rdl_buffer* features, rdl_buffer* derivatives) {
  return mean_seconds(count, [&] { return rdl_expand(basis, distances, features, derivatives); });
}

double host_cost_aggregate(int64_t count, const rdl_graph* graph, rdl_reduction reduction,
                           const rdl_buffer* weights, const rdl_buffer* x, rdl_update update,
                           rdl_buffer* out) {
  return mean_seconds(count,
                      [&] { return rdl_aggregate(graph, reduction, weights, x, update, out); });
}

double host_cost_distances(int64_t count, const rdl_buffer* x1, const rdl_buffer* x2,
                           rdl_buffer* out) {
  return mean_seconds(count, [&] { return rdl_distances(x1, x2, out); });
}

double host_cost_neighbors_backward(int64_t count, const rdl_neighbors* neighbors,
                                    const rdl_buffer* grad_distances,
                                    const rdl_buffer* grad_vectors, rdl_update update,
                                    rdl_buffer* grad_positions, rdl_buffer* grad_queries,
                                    rdl_buffer* grad_strain) {
  return mean_seconds(count, [&] {
    return rdl_neighbors_backward(neighbors, grad_distances, grad_vectors, update, grad_positions,
                                  grad_queries, grad_strain);
  });
}
}
#pragma GCC visibility pop
