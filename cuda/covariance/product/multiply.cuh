// The inner products of one tile, from prepared operands.
#pragma once

#include "covariance/product/operands.cuh"
#include "covariance/tile.cuh"
#include "math/long_sum.hpp"

namespace radialis::cuda {

// A longer plain sum would widen the error bound until ordinary data missed it.
inline constexpr int most_chained_steps = 20;

template <class T>
using ProductTile = Tile<T, tile_rows, tile_columns<T>>;

// Of a tile: its rows' points, then its columns'.
template <class T>
inline constexpr int tile_points = tile_rows + tile_columns<T>;

// A warp's part of the tile, as fragments of 16 x 8 entries, 4 a lane.
template <class T>
struct WarpPart {
  static constexpr int across = 4;
  static constexpr int warps_across = tile_columns<T> / (8 * across);
  static constexpr int down = tile_rows / (16 * (tile_threads / warp_lanes / warps_across));
  static constexpr int entries = down * across * 4;
  using Entries = T[entries];

  int lane = threadIdx.x % warp_lanes;
  int top = threadIdx.x / warp_lanes / warps_across * 16 * down;
  int left = threadIdx.x / warp_lanes % warps_across * 8 * across;

  static __device__ int row_offset(int entry) {
    return entry / 4 / across * 16 + entry % 4 / 2 * 8;
  }
  static __device__ int column_offset(int entry) { return entry / 4 % across * 8 + entry % 2; }
  __device__ int row(int entry) const { return top + lane / 4 + row_offset(entry); }
  __device__ int column(int entry) const { return left + lane % 4 * 2 + column_offset(entry); }

  __device__ void multiply_add(const Word* stage, Entries& products) const {
    const Word* const lefts = stage + top * words_per_point + lane;
    const Word* const rights = stage + (tile_rows + left) * words_per_point + lane;
    Word right[across];
#pragma unroll
    for (int j = 0; j < across; ++j) right[j] = rights[j * warp_lanes];
#pragma unroll
    for (int i = 0; i < down; ++i) {
      const Word first = lefts[2 * i * warp_lanes];
      const Word second = lefts[(2 * i + 1) * warp_lanes];
#pragma unroll
      for (int j = 0; j < across; ++j) {
        TensorCore<T>::multiply_add(first, second, right[j], products + (i * across + j) * 4);
      }
    }
  }
};

// A tile's operands in shared memory, copied a few stages ahead of their use.
template <class T>
struct OperandBuffers {
  static constexpr int stage_steps = TensorCore<T>::stage_steps;
  static constexpr int stages = stage_steps == 1 ? 4 : 3;
  Word words[stages][stage_steps][tile_points<T> * words_per_point];
};

// Also fetches the points' squared norms. With `Carries` the sum may be of any length. The buffers
// are free on return.
template <bool Carries, class T>
__device__ void multiply(const Operands<T>& operands, const ProductTile<T>& tile,
                         OperandBuffers<T>& buffers, T* squared_norms,
                         typename WarpPart<T>::Entries& products) {
  constexpr int stages = OperandBuffers<T>::stages;
  constexpr int stage_steps = OperandBuffers<T>::stage_steps;
  constexpr int left_words = tile_rows * words_per_point;
  const int64_t right_start = operands.left_points + tile.left;
  const Word* lefts = kept(operands.words_at(tile.batch, 0, tile.top) + threadIdx.x);
  const Word* rights = kept(operands.words_at(tile.batch, 0, right_start) + threadIdx.x);
  const int64_t step_words = operands.points * words_per_point;
  const auto rounds = static_cast<int>(operands.steps / stage_steps);
  const auto fetch = [&](int round, int stage) {
    if (round < rounds) {
#pragma unroll
      for (auto& step : buffers.words[stage]) {
#pragma unroll
        for (int word = 0; word < tile_points<T> * words_per_point; word += tile_threads) {
          start_copy(word < left_words ? lefts + word : rights + (word - left_words),
                     step + word + threadIdx.x);
        }
        lefts += step_words;
        rights += step_words;
      }
    }
    end_copy_group();
  };

  if (const int p = threadIdx.x; p < tile_points<T>) {
    const int64_t point = p < tile_rows ? tile.top + p : right_start + p - tile_rows;
    start_copy(operands.squared_norms + tile.batch * operands.points + point, squared_norms + p);
  }
  for (int round = 0; round < stages - 1; ++round) fetch(round, round);

  const WarpPart<T> part;
  typename WarpPart<T>::Entries totals{};
  for (int round = 0, stage = 0, spent = stages - 1; round < rounds; ++round) {
    await_copy_groups<stages - 2>();
#pragma unroll
    for (int step = 0; step < stage_steps; ++step) {
      part.multiply_add(buffers.words[stage][step], products);
      if (step == 0) fetch(round + stages - 1, spent);
    }
    spent = stage;
    stage = stage == stages - 1 ? 0 : stage + 1;
    const bool last = round == rounds - 1;
    if (Carries && ((round + 1) % (most_chained_steps / stage_steps) == 0 || last)) {
#pragma unroll
      for (int entry = 0; entry < WarpPart<T>::entries; ++entry) {
        math::LongSum<T> sum{products[entry], totals[entry]};
        sum.carry();
        totals[entry] = sum.total;
        products[entry] = last ? sum.total : sum.block;
      }
    }
  }
  __syncthreads();
}

}  // namespace radialis::cuda
