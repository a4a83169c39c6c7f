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

// Where part `index` of `parts` nearly equal ones starts. They are cut between cache lines.
template <class T>
int64_t part_start(int64_t features, int64_t parts, int64_t index) {
  if (index == 0 || index == parts) return index == 0 ? 0 : features;
  return ceil_div(features, line_elements<T>) * index / parts * line_elements<T>;
}

template <class T>
RowSums<T> part_of(RowSums<T> sums, int64_t parts, int64_t index) {
  const int64_t first = part_start<T>(sums.features, parts, index);
  sums.features = part_start<T>(sums.features, parts, index + 1) - first;
  if (sums.x != nullptr) sums.x += first;
  sums.out += first;
  return sums;
}

template <class T>
bool has_whole_lines(const View<T, 2>& matrix) {
  return starts_line(matrix.data) && (matrix.strides[0] | matrix.shape[1]) % line_elements<T> == 0;
}

template <class T>
RowSums<T> whole_graph(const AggregateJob<T>& job) {
  static constexpr T one = 1;
  const Graph& graph = job.graph;
  const bool weighted = job.weights != nullptr;
  const int64_t row_bytes = job.out.shape[1] * static_cast<int64_t>(sizeof(T));
  Fetch fetch = has_whole_lines(job.x) ? Fetch::ahead : Fetch::ahead_unaligned;
  if (graph.columns * row_bytes <= most_bytes_without_prefetch) fetch = Fetch::on_use;
  Put put = has_whole_lines(job.out) && outgrows_cache((graph.rows + graph.columns) * row_bytes)
                ? Put::stream
                : Put::store;
  if (job.update == RDL_ADD) put = Put::add;
  return {graph.row_starts,
          graph.rows,
          job.out.shape[1],
          graph.edge_columns,
          weighted ? job.weights : &one,
          weighted ? 1 : 0,
          job.x.data,
          job.x.strides[0],
          fetch,
          job.out.data,
          job.out.strides[0],
          put};
}

template <class T>
RowSums<T> piece_of(RowSums<T> sums, const Piece& piece, T* partials) {
  if (piece.partial == Piece::whole_rows) {
    sums.rows = piece.rows;
    sums.starts += piece.first_row;
    sums.out += piece.first_row * sums.out_stride;
  } else {
    sums.rows = 1;
    sums.starts = piece.edges;
    sums.out = partials + piece.partial * sums.features;
    sums.put = Put::store;
  }
  return sums;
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
  const auto cycles_per_edge = static_cast<double>(2 + ceil_div(features, lanes<T>));

  const Team summing(resources.threads, job.piece_count * slabs,
                     cycles_per_edge * static_cast<double>(job.graph.edges + 4 * job.graph.rows));
  const RowSums<T> all = whole_graph(job);
  summing.run([&](int64_t task, int /*worker*/) {
    const Piece& piece = job.pieces[task % job.piece_count];
    const RowSums<T> slab = part_of(piece_of(all, piece, partials), slabs, task / job.piece_count);
    const int64_t blocks = ceil_div(slab.features, most_row_vectors * lanes<T>);
    for (int64_t block = 0; block < blocks; ++block) sum_rows(part_of(slab, blocks, block));
    if (slab.put == Put::stream) finish_streaming();
  });
  const Team joining(resources.threads, job.split_row_count,
                     4 * cycles_per_edge * static_cast<double>(job.partials));
  joining.run(
      [&](int64_t task, int /*worker*/) { join_partials(job, job.split_rows[task], partials); });
}

}  // namespace
}  // namespace radialis::cpu::RADIALIS_LEVEL

RDL_DEFINE_RUN(AggregateJob, aggregate)
