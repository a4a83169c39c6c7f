// Arguments that share an allocation.
#include "aggregate/graphs.hpp"
#include "covariance/call.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("buffer");

namespace {

constexpr int64_t kSide = 8;

// The three operators, on blocks of one matrix of sixes.
class SharedMatrix {
 public:
  explicit SharedMatrix(const Target& target)
      : target_(target),
        matrix_(Array::output(target, filled({kSide, kSide}, 6))),
        kernel_(make_kernel(target, shared_parameters(2, 0, 1))),
        basis_(make_basis(target, 2, 5)),
        graph_(make_graph(target, {{0, 2, 4}, {0, 1, 0, 1}, 2})) {}

  Buffer block(int64_t row, int64_t column, const Shape& strides = {kSide, 1}) const {
    return window(target_, matrix_.buffer(), row * kSide + column, Shape(strides.size(), 2),
                  strides);
  }

  // `out` must be refused beside inputs that lie in block (0, 0).
  void check_refused_as_output(const Buffer& out) const {
    const Buffer in = block(0, 0);
    const Buffer elsewhere = block(6, 6);
    const Buffer row = block(1, 0, {1});
    CHECK_REFUSED("k", rdl_covariance(kernel_.get(), in.get(), nullptr, RDL_SET, out.get()));
    CHECK_REFUSED("k",
                  rdl_covariance(kernel_.get(), elsewhere.get(), in.get(), RDL_ADD, out.get()));
    CHECK_REFUSED("features", rdl_expand(basis_.get(), row.get(), out.get(), nullptr));
    CHECK_REFUSED("derivatives", rdl_expand(basis_.get(), row.get(), elsewhere.get(), out.get()));
    CHECK_REFUSED("derivatives",
                  rdl_expand(basis_.get(), block(6, 6, {1}).get(), in.get(), out.get()));
    CHECK_REFUSED("out",
                  rdl_aggregate(graph_.get(), RDL_SUM, nullptr, in.get(), RDL_SET, out.get()));
    CHECK(matrix_.untouched());
  }

  void check_accepted_as_output(const Buffer& out) const {
    const Buffer in = block(0, 0);
    REQUIRE_OK(rdl_covariance(kernel_.get(), in.get(), nullptr, RDL_SET, out.get()));
    CHECK(download(out) == Values(4, 2));
    REQUIRE_OK(rdl_expand(basis_.get(), block(1, 0, {1}).get(), out.get(), nullptr));
    CHECK(download(out) == Values(4, 0));
    REQUIRE_OK(rdl_aggregate(graph_.get(), RDL_SUM, nullptr, in.get(), RDL_SET, out.get()));
    CHECK(download(out) == Values(4, 12));
    CHECK(download(in) == Values(4, 6));
  }

 private:
  const Target& target_;
  Array matrix_;
  Kernel kernel_;
  Basis basis_;
  Graph graph_;
};

}  // namespace

BACKEND_CASE("an output that overlaps an input or another output is refused") {
  const SharedMatrix matrix(target);
  matrix.check_refused_as_output(matrix.block(0, 0));
  matrix.check_refused_as_output(matrix.block(1, 1));
  matrix.check_refused_as_output(matrix.block(0, 1, {1, kSide}));
  matrix.check_refused_as_output(matrix.block(2, 2, {-kSide, -1}));
}

BACKEND_CASE("an output that overlaps itself is refused") {
  const SharedMatrix matrix(target);
  for (const Shape& strides : {Shape{0, 1}, {kSide, 0}, {1, 1}, {-1, 1}}) {
    const Buffer out = matrix.block(4, 2, strides);
    CHECK_REFUSED("buffer", rdl_buffer_fill(out.get(), 1));
    matrix.check_refused_as_output(out);
  }
}

BACKEND_CASE("disjoint blocks of one matrix are fine") {
  const SharedMatrix matrix(target);
  matrix.check_accepted_as_output(matrix.block(0, 2));
  matrix.check_accepted_as_output(matrix.block(2, 0));
  matrix.check_accepted_as_output(matrix.block(0, 6, {1, kSide}));
  matrix.check_accepted_as_output(matrix.block(1, 3, {-kSide, -1}));
}

TEST_SUITE_END();
