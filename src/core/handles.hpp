// What stands behind the opaque handles. Each keeps its back end alive, so any can go first.
#pragma once

#include "core/backend.hpp"
#include "core/lease.hpp"
#include "core/neighbors/list.hpp"

struct rdl_context {
  std::shared_ptr<radialis::Backend> backend;
};

struct rdl_buffer {
  std::shared_ptr<radialis::Backend> backend;
  radialis::Array array;
  radialis::Memory memory;  // Null for the caller's own.
  radialis::Lease lease;
};

struct rdl_kernel {
  std::shared_ptr<radialis::Backend> backend;
  radialis::Kernel kernel;
};

struct rdl_basis {
  std::shared_ptr<radialis::Backend> backend;
  radialis::Basis basis;
};

struct rdl_graph {
  std::shared_ptr<radialis::Backend> backend;
  std::shared_ptr<const radialis::Graph> graph;
  radialis::Lease lease;
};

struct rdl_neighbors {
  std::shared_ptr<radialis::Backend> backend;
  radialis::NeighborList list;
};
