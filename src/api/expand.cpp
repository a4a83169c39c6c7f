#include "api/checks.hpp"

using namespace radialis;
using namespace radialis::api;

namespace {

constexpr int64_t most_functions = int64_t{1} << 20;

}  // namespace

rdl_status rdl_basis_create(rdl_context* context, rdl_basis_kind kind, int64_t count, double cutoff,
                            rdl_basis** out) {
  return on_backend(__func__, context, "context", [&](Backend& /*backend*/) {
    require(kind == RDL_GAUSSIAN, "kind is ", kind, ", but it must be RDL_GAUSSIAN");
    require(count >= 1 && count <= most_functions, "count is ", count,
            ", but it must be from 1 to ", most_functions);
    require_cutoff(cutoff);
    rdl_basis*& result = not_null(out, "out");
    result = new rdl_basis{context->backend, {count, cutoff}};
  });
}

void rdl_basis_destroy(rdl_basis* basis) {
  delete basis;
}

rdl_status rdl_expand(const rdl_basis* basis, const rdl_buffer* distances, rdl_buffer* features,
                      rdl_buffer* derivatives) {
  return on_backend(__func__, basis, "basis", [&](Backend& backend) {
    Operands operands(backend);
    const Array& lengths = operands.real_input(distances, "distances");
    require(lengths.rank() < RDL_MAX_RANK, "distances has rank ", lengths.rank(),
            ", which leaves no axis for the functions; merge two of its axes");
    const Shape expanded = lengths.with_axis(lengths.rank(), basis->basis.count, 0).shape;
    const auto output = [&](const rdl_buffer* buffer, const char* name) {
      const Array& array = operands.real_output(buffer, name);
      require_shape(array, name, expanded, "(the shape of distances, count)");
      return &array;
    };
    const Array* values = output(features, "features");
    const Array* slopes = derivatives != nullptr ? output(derivatives, "derivatives") : nullptr;
    expand(backend, basis->basis, lengths, *values, slopes);
  });
}
