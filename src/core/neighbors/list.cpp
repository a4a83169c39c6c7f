#include "core/neighbors/list.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/backend.hpp"

namespace radialis {
namespace {

int64_t edge_bytes(const NeighborList::Layout& layout) {
  constexpr int64_t index = sizeof(int32_t);
  const int64_t real = element_bytes(layout.dtype);
  return index + real +
         layout.dimensions * ((layout.vectors ? real : 0) + (layout.shifts ? index : 0));
}

double largest_below(double cutoff, rdl_dtype dtype) {
  if (dtype == RDL_F64) return std::nextafter(cutoff, 0.0);
  return std::nextafter(static_cast<float>(cutoff), 0.0F);
}

void write(Backend& backend, NeighborSearch& search, const NeighborList::Results& results,
           DeferredFault* deferred) {
  backend.use(results.graph->storage);
  backend.use(results.storage);
  search.write(results.graph.get(), results.fields, deferred);
}

}  // namespace

bool NeighborList::Layout::operator==(const Layout& other) const {
  const auto members = [](const Layout& of) {
    return std::tie(of.dtype, of.dimensions, of.rows, of.columns, of.vectors, of.shifts,
                    of.reserved, of.has_queries, of.systems, of.half);
  };
  return members(*this) == members(other);
}

NeighborList::Results NeighborList::allocate(Backend& backend, const Layout& layout,
                                             int64_t capacity) const {
  Results results{layout,
                  std::make_shared<Graph>(),
                  nullptr,
                  {layout.dtype, layout.dimensions, capacity, settings.cutoff,
                   largest_below(settings.cutoff, layout.dtype), nullptr, nullptr, nullptr}};
  Graph& graph = *results.graph;
  graph.rows = layout.rows;
  graph.columns = layout.columns;
  graph.edges = capacity;
  graph.live = layout.reserved > 0;
  backend.allocate_graph(graph);

  char* distances = nullptr;
  char* vectors = nullptr;
  lay_out(
      [&](auto place) {
        const int64_t bytes = capacity * element_bytes(layout.dtype);
        place(distances, bytes);
        if (layout.vectors) place(vectors, bytes * layout.dimensions);
        if (layout.shifts) place(results.fields.shifts, capacity * layout.dimensions);
      },
      [&](int64_t bytes) { return (results.storage = backend.allocate(bytes)).get(); });
  results.fields.distances = distances;
  results.fields.vectors = vectors;
  return results;
}

void NeighborList::update(Backend& backend, const Array& positions, const Array* queries,
                          const Array* cells, const Array* systems) {
  SearchInput input{};
  input.cutoff = settings.cutoff;
  input.half = settings.half;
  std::copy(settings.periodic.begin(), settings.periodic.end(), input.periodic);
  input.positions = VectorList(positions);
  input.has_queries = queries != nullptr;
  if (queries != nullptr) input.queries = VectorList(*queries);
  if (cells != nullptr) {
    input.cells = VectorList(*cells);
    input.cell_stride = cells->strides[0];
  }
  input.has_systems = systems != nullptr;
  input.system_count = systems != nullptr ? systems->shape[0] : 1;
  if (systems != nullptr) {
    input.systems = IndexList(*systems);
    input.system_column_stride = systems->strides[1];
  }

  const Layout layout{positions.dtype,       input.positions.dimensions, input.rows(),
                      input.positions.count, settings.vectors,           settings.shifts,
                      settings.reserved,     input.has_queries,          input.system_count,
                      settings.half};
  input.most_edges = std::min(most_edges, backend.memory_bytes() / edge_bytes(layout));
  settings.reserved > 0 ? update_reserved(backend, input, layout)
                        : update_self_sized(backend, input, layout);
}

void NeighborList::update_reserved(Backend& backend, const SearchInput& input,
                                   const Layout& layout) {
  DeferredFault* const deferred = backend.deferred_faults().record(backend);
  if (updated() && results_.layout == layout) {
    search_->find(input);
    return write(backend, *search_, results_, deferred);
  }
  Results results = allocate(backend, layout, layout.reserved);
  // A graph captured earlier keeps the old search, and must not disturb the new one.
  auto search = backend.make_search();
  search->find(input);
  write(backend, *search, results, deferred);
  results_ = std::move(results);
  search_ = std::move(search);
  spare_.reset();
  ++*edition_;
}

void NeighborList::update_self_sized(Backend& backend, const SearchInput& input,
                                     const Layout& layout) {
  backend.refuse_capture();
  if (spare_ == nullptr) spare_ = backend.make_search();
  spare_->find(input);
  // The last update's room is usually enough, and then one wait is all it takes.
  Results results =
      updated() && results_.layout == layout ? results_ : allocate(backend, layout, 0);
  write(backend, *spare_, results, nullptr);
  const SearchOutcome outcome = spare_->outcome();
  if (outcome.fault) refuse(outcome.fault);
  if (!outcome.fits(results.fields.capacity)) {
    results =
        allocate(backend, layout, std::min(outcome.edges + outcome.edges / 16, input.most_edges));
    write(backend, *spare_, results, nullptr);
    backend.synchronize();  // Kernels take a graph that is not live to be complete.
  }
  results.graph->edges = outcome.edges;
  spare_->settle(*results.graph);

  const bool was_reserved = updated() && results_.graph->live;
  results_ = std::move(results);
  std::swap(search_, spare_);
  if (was_reserved) spare_.reset();
  ++*edition_;
}

void NeighborList::backward(Backend& backend, NeighborGradients gradients) const {
  const Graph& graph = *results_.graph;
  backend.use(graph.storage);
  backend.use(results_.storage);
  EdgeFields fields = results_.fields;
  if (fields.vectors == nullptr) {
    fields.distances = nullptr;
    fields.shifts = nullptr;
    fields.vectors =
        backend.scratch().take_bytes(graph.edges * fields.dimensions * element_bytes(fields.dtype));
    search_->write(nullptr, fields, nullptr);
  }
  gradients.dtype = fields.dtype;
  gradients.vectors = fields.vectors;
  search_->backward(graph, gradients);
}

}  // namespace radialis
