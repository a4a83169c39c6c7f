// Owners for the API's handles, and constructors that fail the case on an error.
#pragma once

#include <radialis.h>

#include <memory>

#include "support/tensor.hpp"

struct Destroy {
  void operator()(rdl_context* context) const { rdl_context_destroy(context); }
  void operator()(rdl_buffer* buffer) const { rdl_buffer_destroy(buffer); }
  void operator()(rdl_kernel* kernel) const { rdl_kernel_destroy(kernel); }
  void operator()(rdl_basis* basis) const { rdl_basis_destroy(basis); }
  void operator()(rdl_graph* graph) const { rdl_graph_destroy(graph); }
  void operator()(rdl_neighbors* neighbors) const { rdl_neighbors_destroy(neighbors); }
};

using Context = std::unique_ptr<rdl_context, Destroy>;
using Buffer = std::unique_ptr<rdl_buffer, Destroy>;
using Kernel = std::unique_ptr<rdl_kernel, Destroy>;
using Basis = std::unique_ptr<rdl_basis, Destroy>;
using Graph = std::unique_ptr<rdl_graph, Destroy>;
using Neighbors = std::unique_ptr<rdl_neighbors, Destroy>;

// Where a case runs: a context, and the dtype of its real buffers.
struct Target {
  Context owner;
  rdl_backend backend;
  rdl_dtype real;

  rdl_context* context() const { return owner.get(); }
  bool is_f32() const { return real == RDL_F32; }
};

Target make_target(rdl_backend backend, rdl_dtype real);

Buffer make_buffer(const Target& target, rdl_dtype dtype, const Shape& shape);

// Buffers that cannot stand in for a real one of the `right` shape: of the other precision, of
// integers, of another context, and of each of the `wrong` shapes.
std::vector<Buffer> misfits(const Target& target, const Shape& right,
                            const std::vector<Shape>& wrong);

// No strides means C order.
Buffer wrap(const Target& target, rdl_dtype dtype, void* data, const Shape& shape,
            const Shape& strides = {});

// Another view of the memory of `whole`, starting `offset` elements into it.
Buffer window(const Target& target, const Buffer& whole, int64_t offset, const Shape& shape,
              const Shape& strides = {});

// `parameters` has the shape (batch, count).
Kernel make_kernel(const Target& target, const Tensor& parameters);

Basis make_basis(const Target& target, int64_t count, double cutoff);

Neighbors make_neighbors(const Target& target, double cutoff);
Graph graph_of(const Neighbors& neighbors);
Buffer field_of(const Neighbors& neighbors, rdl_field field);

Shape shape_of(const Buffer& buffer);
void upload(const Buffer& buffer, const Values& values);
Values download(const Buffer& buffer);
