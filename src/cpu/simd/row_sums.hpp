// Weighted sums of rows of x, with a block of the features in registers.
#pragma once

#include "cpu/jobs.hpp"
#include "cpu/memory.hpp"
#include "cpu/simd/vector.hpp"
#include "math/long_sum.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

// Some consecutive rows of a graph, and some consecutive features.
template <class T>
struct RowSums {
  const int64_t* starts;  // rows + 1
  int64_t rows;
  const int32_t* columns;
  const T* weights;
  int64_t weight_step;  // 0 where they are all the same.
  const T* x;
  int64_t x_stride;
  int64_t features;
  bool prefetches;
  bool adds;
  T* out;
  int64_t out_stride;
};

inline constexpr int most_row_vectors = 8;
// Even at worst, a chain this long keeps the promised accuracy in f32.
inline constexpr int64_t edges_per_chain = 56;

// `Count` vectors of `Width` lanes cover the features. The last overlaps the one before it as far
// as needed, so nothing is masked.
template <class T, int Width, int Count>
class RowSummer {
 public:
  static void run(const RowSums<T>& sums) {
    const RowSummer summer(sums);
    for (int64_t row = 0; row < sums.rows; ++row) summer.sum_row(row);
  }

 private:
  using V = Vector<T, Width>;

  RDL_INLINE explicit RowSummer(const RowSums<T>& sums) : job_(sums) {}

  RDL_INLINE int64_t offset(int vector) const {
    return vector > 0 && vector == Count - 1 ? job_.features - Width : int64_t{vector} * Width;
  }

  RDL_INLINE void prefetch(int64_t edge) const {
    const T* row = job_.x + job_.columns[edge] * job_.x_stride;
    constexpr int line = line_bytes / sizeof(T);
    RDL_UNROLL for (int i = 0; i < Count * Width; i += line) __builtin_prefetch(row + i);
    __builtin_prefetch(row + job_.features - 1);
  }

  RDL_INLINE void add_edge(int64_t edge, V (&sums)[Count]) const {
    const T* row = job_.x + job_.columns[edge] * job_.x_stride;
    const T weight = job_.weights[edge * job_.weight_step];
    RDL_UNROLL for (int v = 0; v < Count; ++v) sums[v] += weight * load_as<V>(row + offset(v));
  }

  RDL_INLINE void add_chain(int64_t begin, int64_t end, V (&sums)[Count]) const {
    if (job_.prefetches) {
      for (int64_t edge = begin; edge < end; ++edge) {
        prefetch(edge + Pieces::lookahead);
        add_edge(edge, sums);
      }
    } else {
      for (int64_t edge = begin; edge < end; ++edge) add_edge(edge, sums);
    }
  }

  RDL_INLINE void add_chains(int64_t begin, int64_t end, V (&sums)[Count]) const {
    math::LongSum<V> totals[Count]{};
    for (int64_t edge = begin; edge < end; edge += edges_per_chain) {
      V chain[Count]{};
      add_chain(edge, smaller(edge + edges_per_chain, end), chain);
      RDL_UNROLL for (int v = 0; v < Count; ++v) totals[v].add_and_carry(chain[v]);
    }
    RDL_UNROLL for (int v = 0; v < Count; ++v) sums[v] = totals[v].value();
  }

  RDL_INLINE void sum_row(int64_t row) const {
    const int64_t begin = job_.starts[row];
    const int64_t end = job_.starts[row + 1];
    V sums[Count]{};
    end - begin <= edges_per_chain ? add_chain(begin, end, sums) : add_chains(begin, end, sums);
    T* out = job_.out + row * job_.out_stride;
    if (job_.adds) {
      RDL_UNROLL for (int v = 0; v < Count; ++v) sums[v] += load_as<V>(out + offset(v));
    }
    RDL_UNROLL for (int v = 0; v < Count; ++v) store(out + offset(v), sums[v]);
  }

  const RowSums<T> job_;
};

// For at most `most_row_vectors` whole vectors of features.
template <class T, int Width = lanes<T>, int Count = most_row_vectors>
RDL_INLINE void sum_rows(const RowSums<T>& sums) {
  if constexpr (Count > 1) {
    if (sums.features <= int64_t{Count - 1} * Width) return sum_rows<T, Width, Count - 1>(sums);
  } else if constexpr (Width > 1) {
    if (sums.features < Width) return sum_rows<T, Width / 2, (Width > 2 ? 2 : 1)>(sums);
  }
  RowSummer<T, Width, Count>::run(sums);
}

}  // namespace radialis::cpu::RADIALIS_LEVEL
