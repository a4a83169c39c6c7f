// The ways to compute a covariance matrix. Each is right for any input that it accepts.
#pragma once

#include "runtime/device.hpp"

namespace radialis::cuda {

inline constexpr int most_register_dimensions = 16;
inline constexpr int direct_tile_side = 64;
// Of a tile of products.
inline constexpr int tile_rows = 128;
template <class T>
inline constexpr int tile_columns = 512 / sizeof(T);

// Points in registers, for up to `most_register_dimensions`.
void covariance_in_registers(Device& device, const CovarianceCall& call);
// Differences, a few lanes an entry.
void covariance_by_pairs(Device& device, const CovarianceCall& call);
// Differences, in tiles.
void covariance_by_tiles(Device& device, const CovarianceCall& call);
// Inner products on the tensor cores, and differences wherever those are not accurate enough.
// Not for plain distances.
void covariance_by_products(Device& device, const CovarianceCall& call);

}  // namespace radialis::cuda
