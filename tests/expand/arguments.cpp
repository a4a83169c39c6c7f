#include "support/array.hpp"
#include "support/harness.hpp"

TEST_SUITE_BEGIN("expand");

BACKEND_CASE("a basis refuses bad arguments") {
  rdl_context* context = target.context();
  rdl_basis* made = nullptr;
  CHECK_REFUSED("context", rdl_basis_create(nullptr, RDL_GAUSSIAN, 8, 5, &made));
  CHECK_REFUSED("kind", rdl_basis_create(context, 99, 8, 5, &made));
  CHECK_REFUSED("out", rdl_basis_create(context, RDL_GAUSSIAN, 8, 5, nullptr));
  for (const int64_t count : {-1, 0, 1'048'577}) {
    CHECK_REFUSED("count", rdl_basis_create(context, RDL_GAUSSIAN, count, 5, &made));
  }
  for (const double cutoff : {-5.0, 0.0, 1e-31, 1e31, kInf, kNaN}) {
    CHECK_REFUSED("cutoff", rdl_basis_create(context, RDL_GAUSSIAN, 8, cutoff, &made));
  }
  CHECK(made == nullptr);
}

BACKEND_CASE("expand refuses bad arguments and leaves its outputs alone") {
  const Basis owner = make_basis(target, 8, 5);
  const rdl_basis* basis = owner.get();
  const Array distances = Array::input(target, filled({3}, 6));
  const Array out = Array::output(target, filled({3, 8}, kNaN));

  CHECK_REFUSED("basis", rdl_expand(nullptr, distances.get(), out.get(), nullptr));
  CHECK_REFUSED("distances", rdl_expand(basis, nullptr, out.get(), nullptr));
  CHECK_REFUSED("features", rdl_expand(basis, distances.get(), nullptr, out.get()));
  for (const Buffer& bad : misfits(target, {3}, {{4}, {3, 1}, Shape(RDL_MAX_RANK, 1)})) {
    CHECK_REFUSED("distances", rdl_expand(basis, bad.get(), out.get(), nullptr));
  }
  for (const Buffer& bad : misfits(target, {3, 8}, {{24}, {3, 7}, {8, 3}, {1, 3, 8}})) {
    CHECK_REFUSED("features", rdl_expand(basis, distances.get(), bad.get(), out.get()));
    CHECK_REFUSED("derivatives", rdl_expand(basis, distances.get(), out.get(), bad.get()));
  }

  CHECK(out.untouched());
  REQUIRE_OK(rdl_expand(basis, distances.get(), out.get(), nullptr));
  CHECK(out.read() == Values(24, 0));
}

TEST_SUITE_END();
