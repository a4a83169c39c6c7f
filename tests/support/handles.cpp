#include "support/handles.hpp"

#include "support/status.hpp"

namespace {

rdl_dtype dtype_of(const Buffer& buffer) {
  rdl_dtype dtype = 0;
  REQUIRE_OK(rdl_buffer_dtype(buffer.get(), &dtype));
  return dtype;
}

// Calls `action` with an empty vector of the buffer's element type.
template <class Action>
auto with_host_vector(const Buffer& buffer, const Action& action) {
  switch (dtype_of(buffer)) {
    case RDL_F32:
      return action(std::vector<float>());
    case RDL_F64:
      return action(std::vector<double>());
    case RDL_I32:
      return action(std::vector<int32_t>());
    default:
      return action(std::vector<int64_t>());
  }
}

template <class T>
int64_t bytes_of(const std::vector<T>& host) {
  return length(host) * static_cast<int64_t>(sizeof(T));
}

int32_t rank_of(const Shape& shape) {
  return static_cast<int32_t>(shape.size());
}

}  // namespace

Target make_target(rdl_backend backend, rdl_dtype real) {
  rdl_context* context = nullptr;
  REQUIRE_OK(rdl_context_create(backend, -1, &context));
  return {Context(context), backend, real};
}

Buffer make_buffer(const Target& target, rdl_dtype dtype, const Shape& shape) {
  rdl_buffer* buffer = nullptr;
  REQUIRE_OK(rdl_buffer_create(target.context(), dtype, rank_of(shape), shape.data(), &buffer));
  return Buffer(buffer);
}

std::vector<Buffer> misfits(const Target& target, const Shape& right,
                            const std::vector<Shape>& wrong) {
  std::vector<Buffer> buffers;
  buffers.push_back(make_buffer(target, target.is_f32() ? RDL_F64 : RDL_F32, right));
  buffers.push_back(make_buffer(target, RDL_I32, right));
  buffers.push_back(make_buffer(make_target(RDL_CPU, target.real), target.real, right));
  for (const Shape& shape : wrong) buffers.push_back(make_buffer(target, target.real, shape));
  return buffers;
}

Buffer wrap(const Target& target, rdl_dtype dtype, void* data, const Shape& shape,
            const Shape& strides) {
  rdl_buffer* buffer = nullptr;
  REQUIRE_OK(rdl_buffer_wrap(target.context(), dtype, rank_of(shape), shape.data(),
                             strides.empty() ? nullptr : strides.data(), data, &buffer));
  return Buffer(buffer);
}

Buffer window(const Target& target, const Buffer& whole, int64_t offset, const Shape& shape,
              const Shape& strides) {
  void* data = nullptr;
  REQUIRE_OK(rdl_buffer_data(whole.get(), &data));
  const rdl_dtype dtype = dtype_of(whole);
  const int64_t element_bytes = dtype == RDL_F32 || dtype == RDL_I32 ? 4 : 8;
  return wrap(target, dtype, static_cast<char*>(data) + offset * element_bytes, shape, strides);
}

Kernel make_kernel(const Target& target, const Tensor& parameters) {
  rdl_kernel* kernel = nullptr;
  REQUIRE_OK(rdl_kernel_create(target.context(), RDL_SQUARED_EXPONENTIAL, parameters.values.data(),
                               parameters.shape[0], parameters.shape[1], &kernel));
  return Kernel(kernel);
}

Basis make_basis(const Target& target, int64_t count, double cutoff) {
  rdl_basis* basis = nullptr;
  REQUIRE_OK(rdl_basis_create(target.context(), RDL_GAUSSIAN, count, cutoff, &basis));
  return Basis(basis);
}

Neighbors make_neighbors(const Target& target, double cutoff) {
  rdl_neighbors* neighbors = nullptr;
  REQUIRE_OK(rdl_neighbors_create(target.context(), cutoff, &neighbors));
  return Neighbors(neighbors);
}

Graph graph_of(const Neighbors& neighbors) {
  rdl_graph* graph = nullptr;
  REQUIRE_OK(rdl_neighbors_graph(neighbors.get(), &graph));
  return Graph(graph);
}

Buffer field_of(const Neighbors& neighbors, rdl_field field) {
  rdl_buffer* buffer = nullptr;
  REQUIRE_OK(rdl_neighbors_field(neighbors.get(), field, &buffer));
  return Buffer(buffer);
}

Shape shape_of(const Buffer& buffer) {
  int32_t rank = 0;
  REQUIRE_OK(rdl_buffer_rank(buffer.get(), &rank));
  Shape shape(RDL_MAX_RANK);
  REQUIRE_OK(rdl_buffer_shape(buffer.get(), shape.data()));
  shape.resize(rank);
  return shape;
}

void upload(const Buffer& buffer, const Values& values) {
  with_host_vector(buffer, [&](auto host) {
    host.assign(values.begin(), values.end());
    REQUIRE_OK(rdl_buffer_upload(buffer.get(), host.data(), bytes_of(host)));
  });
}

Values download(const Buffer& buffer) {
  return with_host_vector(buffer, [&](auto host) {
    host.resize(element_count(shape_of(buffer)));
    REQUIRE_OK(rdl_buffer_download(buffer.get(), host.data(), bytes_of(host)));
    return Values(host.begin(), host.end());
  });
}
