#include "neighbors/list.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "support/status.hpp"

namespace {

std::optional<Tensor> initial_of(const std::optional<Array>& array) {
  if (!array) return std::nullopt;
  return array->initial();
}

void overwrite(const Array& array, const Tensor& tensor, Tensor& stored) {
  REQUIRE(tensor.shape == array.shape());
  upload(array.buffer(), tensor.values);
  stored.values = array.read();
}

Indices download_indices(const Buffer& buffer) {
  const Values values = download(buffer);
  return {values.begin(), values.end()};
}

}  // namespace

List::List(const Target& target, const NeighborProblem& problem)
    : target_(&target), stored_(problem), handle_(make_neighbors(target, problem.cutoff)) {
  replace_input(problem);
}

void List::replace_input(const NeighborProblem& problem) {
  REQUIRE(problem.cutoff == stored_.cutoff);
  positions_ = Array::input(*target_, problem.positions);
  queries_ = Array::optional_input(*target_, problem.queries);
  cells_ = Array::optional_input(*target_, problem.cells);
  systems_.reset();
  if (problem.systems) systems_ = Array::indices(*target_, problem.systems_dtype, *problem.systems);
  stored_ = problem;
  stored_.positions = positions_->initial();
  stored_.queries = initial_of(queries_);
  stored_.cells = initial_of(cells_);
  stored_.systems = initial_of(systems_);

  REQUIRE_OK(rdl_neighbors_set_periodic(get(), problem.periodic.data()));
  REQUIRE_OK(rdl_neighbors_set_half(get(), problem.half ? 1 : 0));
  REQUIRE_OK(rdl_neighbors_reserve(get(), problem.reserved));
  if (problem.vectors) REQUIRE_OK(rdl_neighbors_request(get(), RDL_VECTORS));
  if (problem.shifts) REQUIRE_OK(rdl_neighbors_request(get(), RDL_SHIFTS));
}

void List::overwrite_input(const NeighborProblem& problem) {
  overwrite(*positions_, problem.positions, stored_.positions);
  if (queries_) overwrite(*queries_, *problem.queries, *stored_.queries);
  if (cells_) overwrite(*cells_, *problem.cells, *stored_.cells);
  if (systems_) overwrite(*systems_, *problem.systems, *stored_.systems);
}

void List::spoil_input() const {
  for (const std::optional<Array>* array : {&positions_, &queries_, &cells_, &systems_}) {
    if (*array) REQUIRE_OK(rdl_buffer_fill((*array)->get(), array == &systems_ ? -1 : kNaN));
  }
}

rdl_status List::update() const {
  return rdl_neighbors_update(get(), positions_->get(), get_or_null(queries_), get_or_null(cells_),
                              get_or_null(systems_));
}

int64_t List::edge_count() const {
  int64_t count = -1;
  REQUIRE_OK(rdl_neighbors_edge_count(get(), &count));
  return count;
}

Values List::read_edges(rdl_field name, int64_t edges, double spare) const {
  INFO("field ", name, " of ", edges, " edges");
  const bool has_axes = name == RDL_VECTORS || name == RDL_SHIFTS;
  const int64_t width = has_axes ? stored_.dimensions() : 1;
  Shape shape = {std::max(edges, stored_.reserved)};
  if (has_axes) shape.push_back(width);
  const Buffer buffer = field(name);
  REQUIRE(describe(shape_of(buffer)) == describe(shape));
  Values values = download(buffer);
  for (int64_t at = edges * width; at < length(values); ++at) {
    if (values[at] != spare) FAIL("spare edge ", at / width, " holds ", values[at]);
  }
  values.resize(edges * width);
  return values;
}

NeighborResults List::read() const {
  const int64_t edges = edge_count();
  const Values columns = read_edges(RDL_COLUMNS, edges, 0);
  NeighborResults results;
  results.graph = {download_indices(field(RDL_ROW_STARTS)), Indices(columns.begin(), columns.end()),
                   stored_.points()};
  results.dimensions = stored_.dimensions();
  results.distances = read_edges(RDL_DISTANCES, edges, as_stored(stored_.cutoff, target_->real));
  if (stored_.vectors) results.vectors = read_edges(RDL_VECTORS, edges, 0);
  if (stored_.shifts) results.shifts = read_edges(RDL_SHIFTS, edges, 0);

  const Indices& starts = results.graph.row_ptr;
  REQUIRE(results.graph.rows() == stored_.rows());
  REQUIRE(starts.front() == 0);
  REQUIRE(starts.back() == edges);
  REQUIRE(std::is_sorted(starts.begin(), starts.end()));
  for (int64_t at = 0; at < edges; ++at) {
    const int64_t column = results.graph.col_idx[at];
    if (column < 0 || column >= stored_.points()) FAIL("edge ", at, " has column ", column);
  }
  return results;
}

NeighborResults List::verify() const {
  INFO(describe(stored_));
  NeighborResults results = read();
  if (stored_.vectors && stored_.shifts) {
    require_right(stored_, results, distance_tolerance(*target_));
    return results;
  }
  // Only shifts tell a point's images apart, so a list with every field vouches for this one.
  NeighborProblem every_field = stored_;
  every_field.vectors = every_field.shifts = true;
  NeighborResults complete = check(*target_, every_field);
  require_same(results, complete);
  return complete;
}

NeighborResults List::update_and_verify() const {
  {
    INFO(describe(stored_));
    REQUIRE_OK(update());
  }
  return verify();
}
