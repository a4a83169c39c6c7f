// Sizes and offsets that do not fit 32 bits, and the widest and longest rows.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>

#include "aggregate/call.hpp"
#include "covariance/call.hpp"
#include "expand/call.hpp"
#include "neighbors/backward.hpp"
#include "neighbors/structures.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("huge");

namespace {

constexpr int64_t kTwoTo31 = int64_t{1} << 31;

// Linux grants more memory than it has, and kills the process that then uses it.
bool host_has_room(int64_t bytes) {
  std::ifstream meminfo("/proc/meminfo");
  int64_t kibibytes = 0;
  for (std::string word; meminfo >> word;) {
    if (word == "MemAvailable:" && meminfo >> kibibytes) break;
  }
  return kibibytes * 1024 > bytes + bytes / 8;
}

Buffer huge_buffer(const Target& target, int64_t rows, int64_t columns) {
  const Shape shape = {rows, columns};
  rdl_buffer* buffer = nullptr;
  const bool fits = target.backend == RDL_CUDA || host_has_room(rows * columns * 4);
  const rdl_status status =
      fits ? rdl_buffer_create(target.context(), RDL_F32, 2, shape.data(), &buffer)
           : RDL_OUT_OF_MEMORY;
  if (status == RDL_OUT_OF_MEMORY) skip_case("less than 10 GB of memory is free");
  REQUIRE_OK(status);
  return Buffer(buffer);
}

// The first row, the last, and those around entry 2^31 and byte 2^31 and 2^32.
Indices telling_rows(int64_t rows, int64_t columns) {
  return {0, kTwoTo31 / 4 / columns, kTwoTo31 / 2 / columns, kTwoTo31 / columns, rows - 1};
}

Tensor read_row(const Target& target, const Buffer& matrix, int64_t row) {
  const int64_t columns = shape_of(matrix)[1];
  return vector_of(download(window(target, matrix, row * columns, {columns})));
}

// Summing the rows finds a NaN anywhere, without a copy of the matrix on the host.
bool holds_nan(const Target& target, const Buffer& matrix) {
  const Shape shape = shape_of(matrix);
  Csr every_row = {{0, shape[0]}, Indices(shape[0]), shape[0]};
  std::iota(every_row.col_idx.begin(), every_row.col_idx.end(), 0);
  const Array sums = Array::output(target, filled({1, shape[1]}, kNaN));
  REQUIRE_OK(rdl_aggregate(make_graph(target, every_row).get(), RDL_SUM, nullptr, matrix.get(),
                           RDL_SET, sums.get()));
  const Values values = sums.read();
  return std::any_of(values.begin(), values.end(), [](double sum) { return std::isnan(sum); });
}

void check_repeatable(const Target& target, const AggregateProblem& problem) {
  const AggregateCall call(target, problem);
  const Values first = call.verified_results();
  call.reset_outputs();
  REQUIRE_OK(call.run());
  CHECK(same_bits(call.results(), first));
}

}  // namespace

BACKEND_CASE_F32("a covariance matrix of more than 2^31 entries") {
  const int64_t n = 46'342;
  const Buffer k = huge_buffer(target, n, n);
  const Kernel kernel = make_kernel(target, shared_parameters(1, 0, 1));
  // The further dimensions hold zeros: the answer is the same, but not the path to it.
  for (const int64_t dimensions : {1, 24}) {
    CAPTURE(dimensions);
    Tensor line = filled({n, dimensions}, 0);
    for (int64_t i = 0; i < n; ++i) line.values[i * dimensions] = static_cast<double>(i);
    const Array x = Array::input(target, line);
    REQUIRE_OK(rdl_buffer_fill(k.get(), kNaN));
    REQUIRE_OK(rdl_covariance(kernel.get(), x.get(), nullptr, RDL_SET, k.get()));
    for (const int64_t row : telling_rows(n, n)) {
      CAPTURE(row);
      const Reference reference = [&](int64_t j) {
        return Expected{std::exp(-0.5L * (row - j) * (row - j)), 1};
      };
      require_close(read_row(target, k, row), reference, covariance_tolerance(target));
    }
    CHECK_FALSE(holds_nan(target, k));
  }
}

BACKEND_CASE_F32("an expansion of more than 2^31 entries") {
  const int64_t count = 1001;
  const int64_t rows = kTwoTo31 / count + 1000;
  const Buffer features = huge_buffer(target, rows, count);
  const Array distances = Array::input(target, Random(1).uniform({rows}, 0, 4));
  REQUIRE_OK(rdl_buffer_fill(features.get(), kNaN));
  REQUIRE_OK(
      rdl_expand(make_basis(target, count, 5).get(), distances.get(), features.get(), nullptr));
  const ReferenceBasis reference(target, count, 5);
  for (const int64_t row : telling_rows(rows, count)) {
    CAPTURE(row);
    reference.require_features({distances.initial().values[row]}, read_row(target, features, row));
  }
  CHECK_FALSE(holds_nan(target, features));
}

BACKEND_CASE_F32("offsets past 2^31, in inputs and in outputs") {
  const int64_t stride = kTwoTo31 / 2;
  const Buffer memory = huge_buffer(target, 1, 2 * stride + 16);
  const auto column = [&](int64_t j) { return window(target, memory, j, {3, 1}, {stride, 1}); };
  const auto at = [&](int64_t i, int64_t j) { return window(target, memory, i * stride + j, {}); };
  for (int64_t i = 0; i < 3; ++i) {
    upload(at(i, 0), {static_cast<double>(i + 1)});
    for (const int64_t j : {4, 8, 12}) upload(at(i, j), {kNaN});
  }
  const Buffer x = column(0);
  CHECK(download(x) == Values{1, 2, 3});

  const Graph graph = make_graph(target, {{0, 0, 0, 1}, {2}, 3});
  const Array weights = Array::input(target, vector_of({2}));
  const Array packed = Array::output(target, filled({3, 1}, kNaN));
  REQUIRE_OK(rdl_aggregate(graph.get(), RDL_SUM, weights.get(), x.get(), RDL_SET, packed.get()));
  CHECK(packed.read() == Values{0, 0, 6});
  REQUIRE_OK(rdl_aggregate(graph.get(), RDL_SUM, nullptr, packed.get(), RDL_SET, column(4).get()));
  CHECK(download(at(2, 4)) == Values{6});

  const Kernel kernel = make_kernel(target, shared_parameters(7, 0, 1));
  const Array three = Array::input(target, filled({1, 1}, 3));
  REQUIRE_OK(rdl_covariance(kernel.get(), x.get(), three.get(), RDL_SET, packed.get()));
  CHECK(packed.read()[2] == 7);
  const Array points = Array::input(target, {{3, 1}, {1, 2, 3}});
  REQUIRE_OK(rdl_covariance(kernel.get(), points.get(), three.get(), RDL_SET, column(8).get()));
  CHECK(download(at(2, 8)) == Values{7});

  const Array distances = Array::input(target, vector_of({2, 1, 0}));
  REQUIRE_OK(
      rdl_expand(make_basis(target, 1, 5).get(), distances.get(), column(12).get(), nullptr));
  ReferenceBasis(target, 1, 5).require_features({0}, vector_of(download(at(2, 12))));
}

CUDA_CASE_F32("a neighbour list of more than 2^31 edges") {
  // A ring, in which each point has `reach` neighbours on either side.
  const int64_t reach = 512;
  const int64_t points = kTwoTo31 / (2 * reach) + 1000;
  NeighborProblem ring = grid({points}, reach + 0.5);
  ring.vectors = ring.shifts = false;
  const List list(target, ring);
  const auto require_room = [](rdl_status status) {
    if (status == RDL_OUT_OF_MEMORY)
      skip_case(std::string("too little memory: ") + rdl_last_error());
    REQUIRE_OK(status);
  };
  require_room(list.update());
  REQUIRE(list.edge_count() == points * 2 * reach);

  const Buffer distances = list.field(RDL_DISTANCES);
  const Buffer columns = list.field(RDL_COLUMNS);
  const Values starts = download(list.field(RDL_ROW_STARTS));
  for (const int64_t row : telling_rows(points, 2 * reach)) {
    CAPTURE(row);
    const int64_t start = row * 2 * reach;
    REQUIRE(starts[row] == start);
    const Values found = download(window(target, columns, start, {2 * reach}));
    const Values lengths = download(window(target, distances, start, {2 * reach}));
    for (const Edge& edge : reference_row(ring, 0, system_extents(ring)[0], row)) {
      const int64_t at = std::find(found.begin(), found.end(), edge.pair.column) - found.begin();
      REQUIRE_MESSAGE((at < 2 * reach && lengths[at] == edge.distance), describe(edge.pair));
    }
  }

  // Whole numbers this small add up exactly, in any order.
  const Array ones = Array::input(target, filled({points, 1}, 1));
  const Array sums = Array::output(target, filled({points, 1}, kNaN));
  require_room(
      rdl_aggregate(list.graph().get(), RDL_SUM, distances.get(), ones.get(), RDL_SET, sums.get()));
  CHECK(first_difference(sums.read(), Values(points, reach * (reach + 1))) == kNoDifference);

  const Array strain = Array::output(target, filled({1, 1}, kNaN));
  require_room(rdl_neighbors_backward(list.get(), distances.get(), nullptr, RDL_SET, nullptr,
                                      nullptr, strain.get()));
  const int64_t squares = points * (reach * (reach + 1) * (2 * reach + 1) / 3);
  require_gradient(target, "grad_strain", strain.read(), {static_cast<long double>(squares)});
}

BACKEND_CASE("1,048,561 features") {
  Random random(2);
  check_repeatable(target, plain_aggregate(random, {{0, 3, 3}, {1, 0, 1}, 2}, 1'048'561));
}

BACKEND_CASE("one row of a million edges") {
  Random random(3);
  const Csr graph = graph_of_degrees(random, {1'000'000}, 1000);
  check_repeatable(target, plain_aggregate(random, graph, 12));
  check_repeatable(target, aggregate_of(graph, std::nullopt, filled({1000, 1}, 0.1)));
}

TEST_SUITE_END();
