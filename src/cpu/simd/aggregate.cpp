// Aggregation: a task is a piece of the graph and a slab of the features.
#include "cpu/levels.hpp"
#include "cpu/simd/instructions.hpp"
#include "cpu/simd/row_sums.hpp"
#include "cpu/team.hpp"

namespace radialis::cpu::RADIALIS_LEVEL {
namespace {

constexpr int64_t features_per_slab = 2048;
// An x this small stays in a core's own cache.
constexpr int64_t most_bytes_without_prefetch = int64_t{1} << 20;

// Part `index` of `parts` nearly equal ones, cut between vectors.
template <class T>
int64_t part_start(int64_t features, int64_t parts, int64_t index) {
  if (index == 0 || index == parts) return index == 0 ? 0 : features;
  return ceil_div(features, lanes<T>) * index / parts * lanes<T>;
}

template <class T>
void sum_in_blocks(const RowSums<T>& slab) {
  const int64_t blocks = ceil_div(slab.features, most_row_vectors * lanes<T>);
  for (int64_t index = 0; index < blocks; ++index) {
    const int64_t first = part_start<T>(slab.features, blocks, index);
    RowSums<T> block = slab;
    block.x += first;
    block.out += first;
    block.features = part_start<T>(slab.features, blocks, index + 1) - first;
    sum_rows(block);
  }
}

template <class T>
void sum_piece(const AggregateJob<T>& job, const Piece& piece, int64_t first, int64_t end,
               T* partials) {
  static constexpr T one = 1;
  const int64_t features = job.out.shape[1];
  const bool whole = piece.partial == Piece::whole_rows;
  const bool weighted = job.weights != nullptr;
  const int64_t x_elements = job.graph.columns * features;
  sum_in_blocks(RowSums<T>{
      whole ? job.graph.row_starts + piece.first_row : piece.edges, piece.rows,
      job.graph.edge_columns, weighted ? job.weights : &one, weighted ? 1 : 0,
      job.x.data + (x_elements > 0 ? first : 0), job.x.strides[0], end - first,
      piece.scattered && x_elements > most_bytes_without_prefetch / static_cast<int64_t>(sizeof(T)),
      whole && job.update == RDL_ADD,
      whole ? &job.out(piece.first_row, first) : partials + piece.partial * features + first,
      job.out.strides[0]});
}

template <class T>
void join_partials(const AggregateJob<T>& job, const SplitRow& split, const T* partials) {
  const int64_t features = job.out.shape[1];
  for (int64_t first = 0; first < features; first += lanes<T>) {
    const int64_t count = smaller(features - first, lanes<T>);
    math::LongSum<Vector<T>> total{};
    for (int64_t i = split.first_partial; i < split.first_partial + split.partials; ++i) {
      total.add_and_carry(load_first(partials + i * features + first, count));
    }
    T* out = &job.out(split.row, first);
    store_first(out, count,
                job.update == RDL_ADD ? load_first(out, count) + total.value() : total.value());
  }
}

template <class T>
void aggregate(const AggregateJob<T>& job, const Resources& resources) {
  const int64_t features = job.out.shape[1];
  const int64_t slabs = ceil_div(features, features_per_slab);
  auto* partials = static_cast<T*>(
      resources.scratch.take_bytes(job.partials * features * static_cast<int64_t>(sizeof(T))));
  const auto cycles_per_edge = static_cast<double>(2 + features / lanes<T>);

  const Team summing(resources.threads, job.piece_count * slabs,
                     cycles_per_edge * static_cast<double>(job.graph.edges + 4 * job.graph.rows));
  summing.run([&](int64_t task, int /*worker*/) {
    const int64_t slab = task / job.piece_count;
    sum_piece(job, job.pieces[task % job.piece_count], part_start<T>(features, slabs, slab),
              part_start<T>(features, slabs, slab + 1), partials);
  });
  const Team joining(resources.threads, job.split_row_count,
                     4 * cycles_per_edge * static_cast<double>(job.partials));
  joining.run(
      [&](int64_t task, int /*worker*/) { join_partials(job, job.split_rows[task], partials); });
}

}  // namespace
}  // namespace radialis::cpu::RADIALIS_LEVEL

RDL_DEFINE_RUN(AggregateJob, aggregate)
