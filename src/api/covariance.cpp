#include <algorithm>

#include "api/checks.hpp"

using namespace radialis;
using namespace radialis::api;

namespace {

constexpr int64_t most_parameters = int64_t{1} << 31;
constexpr int64_t most_dimensions = int64_t{1} << 31;

void check_parameters(const double* parameters, int64_t batch, int64_t count) {
  not_null(parameters, "parameters");
  require(batch >= 1, "batch is ", batch, ", but it must be at least 1");
  require(count > Kernel::lengthscales_at, "count is ", count,
          ", but it must be at least 3: variance, noise variance and a lengthscale");
  require(count <= most_parameters / batch, "batch ", batch, " times count ", count,
          " is past the limit of 2^31 parameters");
  for (int64_t i = 0; i < batch * count; ++i) {
    constexpr std::array roles{"the variance", "the noise variance", "a lengthscale"};
    const int64_t role = std::min(i % count, Kernel::lengthscales_at);
    constexpr std::array lowest{"0, or from 1e-100", "from 0", "from 1e-100"};
    require(Kernel::f64_range.holds(parameters[i], i % count), "parameters[", i, "], ",
            roles.at(role), ", is ", parameters[i], ", but it must be ", lowest.at(role),
            " to 1e100");
  }
}

// The points as (B, count, D).
Array batched_points(const Array& points, const char* name, const char* matrix_name,
                     int64_t batch) {
  require_rank(points, name, 2, 3, "(points, D) or (B, points, D)");
  require(points.shape[points.rank() - 1] <= most_dimensions, name, " has shape ", points.shape,
          ", which is past the limit of 2^31 dimensions");
  if (points.rank() == 2) return points.with_axis(0, batch, 0);
  if (points.shape[0] == 1) return points.without_axis(0).with_axis(0, batch, 0);
  require(points.shape[0] == batch, name, " has ", points.shape[0], " batches, but ", matrix_name,
          " has ", batch, "; give ", name, " as many as ", matrix_name, ", or one");
  return points;
}

// Two sets of points and their matrix, each with a batch axis.
struct PairMatrix {
  Array rows;
  Array columns;
  bool one_set;
  Array entries;

  const Array* second_set() const { return one_set ? nullptr : &columns; }
};

PairMatrix checked_pair_matrix(Backend& backend, const rdl_buffer* x1, const rdl_buffer* x2,
                               const rdl_buffer* matrix, const char* name) {
  Operands operands(backend);
  const Array& first = operands.real_input(x1, "x1");
  const Array& second = x2 != nullptr ? operands.real_input(x2, "x2") : first;
  const Array& out = operands.real_output(matrix, name);

  require_rank(out, name, 2, 3, "(N, M) or (B, N, M)");
  const bool batched = out.rank() == 3;
  const int64_t batch = batched ? out.shape[0] : 1;
  const Array rows = batched_points(first, "x1", name, batch);
  const Array columns = batched_points(second, "x2", name, batch);
  require(rows.shape[2] == columns.shape[2], "x2 has ", columns.shape[2],
          " dimensions, but x1 has ", rows.shape[2], "; give them the same last extent");
  const int64_t n = rows.shape[1];
  const int64_t m = columns.shape[1];
  require_shape(out, name, batched ? Shape{batch, n, m} : Shape{n, m},
                batched ? "(B, N, M)" : "(N, M)");
  return {rows, columns, x2 == nullptr, batched ? out : out.with_axis(0, 1, 0)};
}

void check_kernel_fits(const Kernel& kernel, const Array& points) {
  require(kernel.batch() == 1 || kernel.batch() == points.shape[0], "kernel has parameters for ",
          kernel.batch(), " batches, but k has ", points.shape[0],
          "; give it as many as k, or one");
  require(kernel.lengthscales() == 1 || kernel.lengthscales() == points.shape[2], "kernel has ",
          kernel.lengthscales(), " lengthscales, but x1 has ", points.shape[2],
          " dimensions; give it one for each, or one for all");
  require(points.dtype == RDL_F64 || kernel.fits_f32(), "kernel has a parameter above ",
          Kernel::f32_range.largest, " or a variance or lengthscale below ",
          Kernel::f32_range.smallest, "; rescale the problem or use RDL_F64");
}

}  // namespace

rdl_status rdl_kernel_create(rdl_context* context, rdl_family family, const double* parameters,
                             int64_t batch, int64_t count, rdl_kernel** out) {
  return on_backend(__func__, context, "context", [&](Backend& backend) {
    require(family == RDL_SQUARED_EXPONENTIAL, "family is ", family,
            ", but it must be RDL_SQUARED_EXPONENTIAL");
    check_parameters(parameters, batch, count);
    rdl_kernel*& result = not_null(out, "out");
    Kernel kernel(family);
    kernel.set_parameters(backend, parameters, batch, count);
    result = new rdl_kernel{context->backend, std::move(kernel)};
  });
}

void rdl_kernel_destroy(rdl_kernel* kernel) {
  delete kernel;
}

rdl_status rdl_kernel_set_parameters(rdl_kernel* kernel, const double* parameters, int64_t batch,
                                     int64_t count) {
  return on_backend(__func__, kernel, "kernel", [&](Backend& backend) {
    check_parameters(parameters, batch, count);
    kernel->kernel.set_parameters(backend, parameters, batch, count);
  });
}

rdl_status rdl_covariance(const rdl_kernel* kernel, const rdl_buffer* x1, const rdl_buffer* x2,
                          rdl_update update, rdl_buffer* k) {
  return on_backend(__func__, kernel, "kernel", [&](Backend& backend) {
    require(update >= RDL_SET && update <= RDL_MULTIPLY, "update is ", update,
            ", but it must be RDL_SET, RDL_ADD or RDL_MULTIPLY");
    const PairMatrix matrix = checked_pair_matrix(backend, x1, x2, k, "k");
    check_kernel_fits(kernel->kernel, matrix.rows);
    covariance(backend, kernel->kernel, matrix.rows, matrix.second_set(), update, matrix.entries);
  });
}

rdl_status rdl_distances(const rdl_buffer* x1, const rdl_buffer* x2, rdl_buffer* out) {
  return on_backend(__func__, x1, "x1", [&](Backend& backend) {
    const PairMatrix matrix = checked_pair_matrix(backend, x1, x2, out, "out");
    distances(backend, matrix.rows, matrix.second_set(), matrix.entries);
  });
}
