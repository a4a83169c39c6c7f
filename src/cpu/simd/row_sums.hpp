// Weighted sums of rows of x, with a block of the features in registers.
#pragma once

#include "cpu/jobs.hpp"
#include "cpu/memory.hpp"
#include "cpu/simd/instructions.hpp"
#include "math/long_sum.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {

enum class Fetch : uint8_t { on_use, ahead, ahead_unaligned };
enum class Put : uint8_t { store, add, stream };

// Some consecutive rows of a graph, and some consecutive features.
template <class T>
struct RowSums {
  const int64_t* starts;  // rows + 1
  int64_t rows;
  int64_t features;
  const int32_t* columns;
  const T* weights;
  int64_t weight_step;  // 0 where they are all the same.
  const T* x;
  int64_t x_stride;
  Fetch fetch;
  T* out;
  int64_t out_stride;
  Put put;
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
    if constexpr (Count * sizeof(V) >= line_bytes) {
      if (sums.fetch != Fetch::on_use) return sum_rows<true>(sums);
    }
    sum_rows<false>(sums);
  }

 private:
  using V = Vector<T, Width>;
  // Few vectors would wait for their own last sum, so consecutive edges go to different chains.
  static constexpr int chain_count = Count <= 3 ? 2 : 1;
  static constexpr int64_t block_edges = chain_count * edges_per_chain;
  // Narrow rows pass quickly, so their lines are asked for more edges ahead.
  static constexpr int64_t edges_ahead =
      smaller(larger<int64_t>(12288 / (Count * sizeof(V)), 32), Pieces::lookahead);

  static RDL_INLINE int64_t offset(const RowSums<T>& job, int vector) {
    if (Count == 1) return 0;
    return vector == Count - 1 ? job.features - Width : int64_t{vector} * Width;
  }

  template <bool Prefetches>
  static RDL_INLINE void add_edge(const RowSums<T>& job, int64_t edge, V (&sums)[Count]) {
    const T* row = job.x + job.columns[edge] * job.x_stride;
    const T* later = job.x + job.columns[edge + edges_ahead] * job.x_stride;
    asm("" : "+r"(row));  // A plain base address; on Intel an indexed one costs an extra step.
    const T weight = job.weights[edge * job.weight_step];
    RDL_UNROLL for (int v = 0; v < Count; ++v) {
      sums[v] += weight * load_as<V>(row + offset(job, v));
      if (Prefetches && v * sizeof(V) % line_bytes == 0)
        __builtin_prefetch(later + int64_t{v} * Width);
    }
    if (Prefetches && job.fetch == Fetch::ahead_unaligned)
      __builtin_prefetch(later + job.features - 1);
  }

  template <bool Prefetches>
  static RDL_INLINE void sum_block(const RowSums<T>& job, int64_t edge, int64_t end,
                                   V (&sums)[Count]) {
    V chains[chain_count][Count]{};
    while (edge + chain_count <= end) {
      RDL_UNROLL for (auto& chain : chains) add_edge<Prefetches>(job, edge++, chain);
    }
    if (chain_count == 2 && edge < end) add_edge<Prefetches>(job, edge, chains[0]);
    RDL_UNROLL for (int v = 0; v < Count; ++v) {
      sums[v] = chain_count == 1 ? chains[0][v] : chains[0][v] + chains[chain_count - 1][v];
    }
  }

  template <bool Prefetches>
  static RDL_INLINE void sum_edges(const RowSums<T>& job, int64_t begin, int64_t end,
                                   V (&sums)[Count]) {
    if (end - begin <= block_edges) return sum_block<Prefetches>(job, begin, end, sums);
    math::LongSum<V> totals[Count]{};
    for (int64_t edge = begin; edge < end; edge += block_edges) {
      sum_block<Prefetches>(job, edge, smaller(edge + block_edges, end), sums);
      RDL_UNROLL for (int v = 0; v < Count; ++v) totals[v].add_and_carry(sums[v]);
    }
    RDL_UNROLL for (int v = 0; v < Count; ++v) sums[v] = totals[v].value();
  }

  static RDL_INLINE void put_row(const RowSums<T>& job, T* out, V (&sums)[Count]) {
    if constexpr (Width == lanes<T>) {
      if (job.put == Put::stream) {
        RDL_UNROLL for (int v = 0; v < Count; ++v) stream(out + offset(job, v), sums[v]);
        return;
      }
    }
    if (job.put == Put::add) {
      RDL_UNROLL for (int v = 0; v < Count; ++v) sums[v] += load_as<V>(out + offset(job, v));
    }
    RDL_UNROLL for (int v = 0; v < Count; ++v) store(out + offset(job, v), sums[v]);
  }

  template <bool Prefetches>
  __attribute__((noinline)) static void sum_rows(const RowSums<T> job) {
    for (int64_t row = 0; row < job.rows; ++row) {
      V sums[Count];
      sum_edges<Prefetches>(job, job.starts[row], job.starts[row + 1], sums);
      put_row(job, job.out + row * job.out_stride, sums);
    }
  }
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
