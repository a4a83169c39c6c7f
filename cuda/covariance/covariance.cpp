// Chooses the cheapest way to compute a covariance matrix.
#include <algorithm>
#include <limits>

#include "core/view.hpp"
#include "covariance/paths.hpp"
#include "operators.hpp"

namespace radialis::cuda {
namespace {

// Times, in units of one dimension of one entry in a direct tile; the ratios were measured in f32.
struct Costs {
  double pairs;
  double tiles;
  double products;
};

Costs estimate_costs(const Device& device, const CovarianceCall& call) {
  const int64_t batches = call.k.shape[0];
  const int64_t rows = call.k.shape[1];
  const int64_t columns = call.k.shape[2];
  const auto dimensions = static_cast<double>(call.x1.shape[2]);
  // A tile costs the same however little of it is used, and so does an idle multiprocessor.
  const auto tiled_entries = [&](int64_t side) {
    const int64_t tiles = batches * ceil_div(rows, side) * ceil_div(columns, side);
    return static_cast<double>(std::max<int64_t>(tiles, device.multiprocessors()) * side * side);
  };
  const auto points =
      static_cast<double>(batches * (round_up(rows, tile_rows) + round_up(columns, tile_rows)));
  constexpr double two_launches = 3e7;
  return {
      static_cast<double>(call.k.shape.elements()) * (100 + 10 * dimensions),
      tiled_entries(direct_tile_side) * (8 + dimensions),
      tiled_entries(tile_rows) * (10 + dimensions / 8) + 20 * points * dimensions + two_launches};
}

}  // namespace

void covariance(Device& device, const CovarianceCall& call) {
  if (call.x1.shape[2] <= most_register_dimensions) return covariance_in_registers(device, call);
  Costs costs = estimate_costs(device, call);
  if (call.family == plain_distance) costs.products = std::numeric_limits<double>::infinity();
  if (costs.pairs < std::min(costs.tiles, costs.products)) return covariance_by_pairs(device, call);
  costs.tiles < costs.products ? covariance_by_tiles(device, call)
                               : covariance_by_products(device, call);
}

}  // namespace radialis::cuda
