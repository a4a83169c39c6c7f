#include "aggregate/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("aggregate");

namespace {

// The graph must be refused with a message that names `entry`.
void check_bad_indices(const Target& target, const Csr& csr, const std::string& entry,
                       const std::vector<rdl_dtype>& dtypes = {RDL_I32, RDL_I64}) {
  for (const rdl_dtype dtype : dtypes) {
    for (const int32_t base : {0, 1}) {
      const Array row_ptr = Array::indices(target, dtype, index_tensor(csr.row_ptr, base));
      const Array col_idx = Array::indices(target, dtype, index_tensor(csr.col_idx, base));
      rdl_graph* made = nullptr;
      CHECK_REFUSED(entry, rdl_graph_create(target.context(), row_ptr.get(), col_idx.get(),
                                            csr.columns, base, &made));
      CHECK(made == nullptr);
    }
  }
}

Csr with_column(Csr csr, int64_t edge, int64_t column) {
  csr.col_idx[edge] = column;
  return csr;
}

Csr with_row_start(Csr csr, int64_t row, int64_t start) {
  csr.row_ptr[row] = start;
  return csr;
}

}  // namespace

BACKEND_CASE_F32("a graph refuses a bad index and names it") {
  const Csr small = small_graph();
  check_bad_indices(target, with_column(small, 3, 3), "col_idx[3]");
  check_bad_indices(target, with_column(small, 3, -1), "col_idx[3]");
  check_bad_indices(target, with_row_start(small, 3, 2), "row_ptr[3]");
  check_bad_indices(target, with_row_start(small, 0, -1), "row_ptr[0]");
  check_bad_indices(target, with_row_start(small, 5, 6), "row_ptr[5]");
  check_bad_indices(target, {{0, 1}, {0, 0}, 1}, "row_ptr[1]");

  // These would pass if they were cut to 32 bits first.
  const int64_t wrap_around = int64_t{1} << 32;
  check_bad_indices(target, with_column(small, 1, wrap_around), "col_idx[1]", {RDL_I64});
  check_bad_indices(target, with_row_start(small, 5, wrap_around + 5), "row_ptr[5]", {RDL_I64});

  Random random(1);
  const Csr large = even_graph(random, 20'000, 4, 8);
  check_bad_indices(target, with_column(with_column(large, 70'001, -9), 31'234, 20'000),
                    "col_idx[31234]");
  check_bad_indices(target, with_row_start(large, 15'000, 0), "row_ptr[15000]");
  check(target, plain_aggregate(random, small, 3));
}

BACKEND_CASE_F32("a graph refuses bad arguments") {
  rdl_context* context = target.context();
  const Array row_array = Array::indices(target, RDL_I32, vector_of({0, 1}));
  const Array col_array = Array::indices(target, RDL_I32, vector_of({0}));
  const rdl_buffer* row_ptr = row_array.get();
  const rdl_buffer* col_idx = col_array.get();
  rdl_graph* made = nullptr;
  CHECK_REFUSED("context", rdl_graph_create(nullptr, row_ptr, col_idx, 1, 0, &made));
  CHECK_REFUSED("columns", rdl_graph_create(context, row_ptr, col_idx, -1, 0, &made));
  CHECK_REFUSED("columns", rdl_graph_create(context, row_ptr, col_idx, int64_t{1} << 31, 0, &made));
  CHECK_REFUSED("index_base", rdl_graph_create(context, row_ptr, col_idx, 1, 2, &made));
  CHECK_REFUSED("out", rdl_graph_create(context, row_ptr, col_idx, 1, 0, nullptr));
  for (const Buffer& bad : {Buffer(), make_buffer(target, RDL_F32, {2}),
                            make_buffer(target, RDL_I32, {0}), make_buffer(target, RDL_I32, {2, 1}),
                            make_buffer(make_target(RDL_CPU, RDL_F32), RDL_I32, {2})}) {
    CHECK_REFUSED("row_ptr", rdl_graph_create(context, bad.get(), col_idx, 1, 0, &made));
    CHECK_REFUSED("col_idx", rdl_graph_create(context, row_ptr, bad.get(), 1, 0, &made));
  }
  CHECK(made == nullptr);
}

BACKEND_CASE_F32("a graph reports its sizes and its indices in the caller's order") {
  const Csr csr = small_graph();
  const Graph graph = make_graph(target, csr, {RDL_I64, RDL_I32, 1});
  Indices sizes(3);
  REQUIRE_OK(rdl_graph_sizes(graph.get(), sizes.data(), &sizes[1], nullptr));
  REQUIRE_OK(rdl_graph_sizes(graph.get(), nullptr, nullptr, &sizes[2]));
  CHECK(sizes == Indices{5, 3, 5});

  const Array row_ptr = Array::indices(target, RDL_I32, filled({6}, -1, Layout::kEveryOther));
  const Array col_idx = Array::indices(target, RDL_I64, filled({5}, -1, Layout::kReversed));
  CHECK_REFUSED("graph", rdl_graph_sizes(nullptr, sizes.data(), nullptr, nullptr));
  CHECK_REFUSED("index_base", rdl_graph_indices(graph.get(), 2, row_ptr.get(), col_idx.get()));
  CHECK_REFUSED("row_ptr", rdl_graph_indices(graph.get(), 0, col_idx.get(), nullptr));
  CHECK_REFUSED("col_idx", rdl_graph_indices(graph.get(), 0, nullptr, row_ptr.get()));
  CHECK((row_ptr.untouched() && col_idx.untouched()));
  for (const int32_t base : {0, 1}) {
    REQUIRE_OK(rdl_graph_indices(graph.get(), base, row_ptr.get(), col_idx.get()));
    CHECK(row_ptr.read() == index_tensor(csr.row_ptr, base).values);
    CHECK(col_idx.read() == index_tensor(csr.col_idx, base).values);
  }
}

BACKEND_CASE("aggregate refuses bad arguments and leaves out alone") {
  const Graph owner = make_graph(target, small_graph());
  const rdl_graph* graph = owner.get();
  const Array x = zeros(target, {3, 2});
  const Array out = Array::output(target, filled({5, 2}, kNaN));

  CHECK_REFUSED("graph", rdl_aggregate(nullptr, RDL_SUM, nullptr, x.get(), RDL_SET, out.get()));
  CHECK_REFUSED("reduction", rdl_aggregate(graph, 99, nullptr, x.get(), RDL_SET, out.get()));
  CHECK_REFUSED("x", rdl_aggregate(graph, RDL_SUM, nullptr, nullptr, RDL_SET, out.get()));
  CHECK_REFUSED("update", rdl_aggregate(graph, RDL_SUM, nullptr, x.get(), RDL_MULTIPLY, out.get()));
  CHECK_REFUSED("out", rdl_aggregate(graph, RDL_SUM, nullptr, x.get(), RDL_SET, nullptr));
  for (const Buffer& bad : misfits(target, {5}, {{}, {4}, {5, 1, 1}})) {
    CHECK_REFUSED("weights", rdl_aggregate(graph, RDL_SUM, bad.get(), x.get(), RDL_SET, out.get()));
  }
  for (const Buffer& bad : misfits(target, {3, 2}, {{3}, {4, 2}, {1, 3, 2}})) {
    CHECK_REFUSED("x", rdl_aggregate(graph, RDL_SUM, nullptr, bad.get(), RDL_SET, out.get()));
  }
  for (const Buffer& bad : misfits(target, {5, 2}, {{10}, {4, 2}, {5, 3}})) {
    CHECK_REFUSED("out", rdl_aggregate(graph, RDL_SUM, nullptr, x.get(), RDL_SET, bad.get()));
  }

  CHECK(out.untouched());
  REQUIRE_OK(rdl_aggregate(graph, RDL_SUM, nullptr, x.get(), RDL_SET, out.get()));
  CHECK(out.read() == Values(10, 0));
}

TEST_SUITE_END();
