#include "neighbors/consumers.hpp"

#include <doctest/doctest.h>

#include "expand/call.hpp"
#include "support/status.hpp"

namespace {

constexpr int64_t kFunctions = 2;

}  // namespace

Consumers::Consumers(const List& list, int64_t features)
    : target_(&list.target()),
      cutoff_(list.problem().cutoff),
      graph_(list.graph()),
      distances_(list.field(RDL_DISTANCES)),
      basis_(make_basis(*target_, kFunctions, cutoff_)),
      x_(Array::input(*target_, Random(1).uniform({list.problem().points(), features}, 0, 1))),
      expansion_(Array::output(*target_, filled({list.capacity(), kFunctions}, -1))),
      weighted_sums_(Array::output(*target_, filled({list.problem().rows(), features}, -1))),
      plain_sums_(Array::output(*target_, weighted_sums_.initial())) {}

void Consumers::run() const {
  REQUIRE_OK(rdl_expand(basis_.get(), distances_.get(), expansion_.get(), nullptr));
  REQUIRE_OK(rdl_aggregate(graph_.get(), RDL_SUM, distances_.get(), x_.get(), RDL_SET,
                           weighted_sums_.get()));
  REQUIRE_OK(rdl_aggregate(graph_.get(), RDL_SUM, nullptr, x_.get(), RDL_SET, plain_sums_.get()));
}

// No term is negative, so a sum is its own scale.
void Consumers::require_sums(const Array& sums, const Csr& graph, const Values& weights) const {
  const int64_t features = x_.shape()[1];
  const Reference reference = [&](int64_t entry) {
    const int64_t row = entry / features;
    long double sum = 0;
    for (int64_t at = graph.row_ptr[row]; at < graph.row_ptr[row + 1]; ++at) {
      const long double x = x_.initial().values[graph.col_idx[at] * features + entry % features];
      sum += weights[at] * x;
    }
    return Expected{sum, sum};
  };
  require_close({sums.shape(), sums.read()}, reference, target_->is_f32() ? 4e-6 : 1e-13);
}

void Consumers::verify(const NeighborResults& results) const {
  INFO("consumers of ", results.graph.edges(), " edges, x ", describe(x_.shape()));
  Values distances = results.distances;
  distances.resize(expansion_.shape()[0], cutoff_);
  ReferenceBasis(*target_, kFunctions, cutoff_)
      .require_features(distances, {expansion_.shape(), expansion_.read()});
  require_sums(weighted_sums_, results.graph, distances);
  require_sums(plain_sums_, results.graph, Values(distances.size(), 1));
}

Values Consumers::outputs() const {
  return joined({expansion_.read(), weighted_sums_.read(), plain_sums_.read()});
}
