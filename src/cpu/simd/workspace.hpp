// One worker's memory for a covariance call.
#pragma once

#include "cpu/memory.hpp"
#include "cpu/simd/blocking.hpp"
#include "cpu/simd/product_form.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

template <class T>
struct alignas(line_bytes) Workspace {
  // Which columns the panels hold, since a worker's next task mostly needs the same.
  int64_t packed_batch = -1;
  int64_t packed_column = -1;
  Panels<T> panels{};
  CentredColumns<T> centred{};
  T* strip = nullptr;
  Stage<T> stage{};
  Stage<T> transposed{};
  T* diagonal = nullptr;

  // Points the arrays into `memory`, which may be null, and gives the elements that they take.
  int64_t lay_out(const Blocking<T>& blocking, int64_t dimensions, T* memory) {
    int64_t used = 0;
    const auto take = [&](int64_t count) {
      T* start = memory != nullptr ? memory + used : nullptr;
      used += round_up(count, line_elements<T>);
      return start;
    };
    const int64_t columns = round_up(blocking.width, lanes<T>);
    const int64_t padded = round_up(dimensions, lanes<T>);
    // Squares for transposing, and vectors that start near a row's end, reach further.
    const int64_t rows = round_up(blocking.stage_rows, lanes<T>);
    panels = {take(columns * dimensions), dimensions, columns};
    stage = {take(rows * blocking.stage_stride + lanes<T>), blocking.stage_stride};
    diagonal = take(rows);
    if (blocking.uses_product) {
      centred = {{take(padded), take(padded)},
                 {take(columns * dimensions), dimensions, columns},
                 take(columns)};
      strip = take(tile_rows * strip_stride<T>(dimensions));
    }
    if (blocking.mirrors) transposed = {take(lanes<T> * (rows + 1)), rows};
    return used;
  }
};

template <class T>
Workspace<T>* take_workspaces(Scratch& scratch, int workers, const Blocking<T>& blocking,
                              int64_t dimensions) {
  const int64_t elements = Workspace<T>{}.lay_out(blocking, dimensions, nullptr);
  auto* spaces = static_cast<Workspace<T>*>(scratch.take_bytes(
      static_cast<int64_t>(workers * (sizeof(Workspace<T>) + elements * sizeof(T)))));
  T* memory = reinterpret_cast<T*>(spaces + workers);
  for (int worker = 0; worker < workers; ++worker) {
    spaces[worker] = Workspace<T>{};
    spaces[worker].lay_out(blocking, dimensions, memory + worker * elements);
  }
  return spaces;
}

}  // namespace radialis::cpu::RADIALIS_LEVEL
