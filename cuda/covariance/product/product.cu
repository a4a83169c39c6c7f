// Covariance in many dimensions, on the tensor cores.
#include <algorithm>

#include "covariance/product/evaluate.cuh"

namespace radialis::cuda {
namespace {

template <class T>
struct Storage {
  struct Results {
    typename ProductTile<T>::Values values;
    DifferenceStage<T> differences[2];
  };
  union {
    OperandBuffers<T> operands;
    Results results;
  };
  T squared_norms[tile_points<T>];
  Misses misses;
};

// Two blocks share a multiprocessor, so that one multiplies while the other writes. Carrying takes
// the second one's registers, but then there is little writing to hide.
// With `straight_out`, whole tiles go to the output without a stop in shared memory.
template <class Family, class T, bool Carries>
__global__ __launch_bounds__(tile_threads, Carries ? 1 : 2) void product_kernel(
    CovarianceJob<T> job, Operands<T> operands, typename ProductTile<T>::Order order,
    bool straight_out) {
  auto& shared = *dynamic_shared<Storage<T>>();
  auto& values = shared.results.values;
  const ProductTile<T> tile(order);
  await_earlier_work();
  if (tile.is_mirrored(job)) return;
  if (threadIdx.x == 0) shared.misses.count = 0;
  const T variance = job.parameters.template batch<T>(tile.batch).variance();

  typename WarpPart<T>::Entries products{};
  multiply<Carries>(operands, tile, shared.operands, shared.squared_norms, products);

  const bool straight = straight_out && tile.top + tile_rows <= job.rows() &&
                        tile.left + tile_columns<T> <= job.columns();
  const TileEvaluation<Family, T> evaluation{
      shared.squared_norms, variance,
      straight ? &job.k(tile.batch, tile.top, tile.left) : values.at[0],
      straight ? job.k.strides[1] : int64_t{sizeof(values.at[0]) / sizeof(T)}};
  evaluation.put_values(
      products, Carries ? most_chained_steps + 2 : static_cast<int>(operands.steps), shared.misses);
  __syncthreads();
  evaluation.redo(shared.misses, job, tile, shared.results.differences);
  if (!straight) tile.template write<Family>(job, values);
}

template <class T>
CovarianceJob<T> some_batches(CovarianceJob<T> job, int64_t first, int64_t count) {
  job.parameters.values = job.parameters.template batch<T>(first).values;
  job.x1.data = &job.x1(first, 0, 0);
  job.x2.data = &job.x2(first, 0, 0);
  job.k.data = &job.k(first, 0, 0);
  job.k.shape[0] = count;
  return job;
}

template <class Family, class T>
void launch_products(Device& device, Family /*family*/, const CovarianceJob<T>& job) {
  Operands<T> operands{};
  operands.left_points = round_up(job.rows(), tile_rows);
  operands.points = operands.left_points + round_up(job.columns(), tile_columns<T>);
  operands.steps = round_up(ceil_div(job.dimensions(), TensorCore<T>::step_dimensions),
                            TensorCore<T>::stage_steps);

  // Batches that share their points could otherwise need far more scratch than the input takes.
  constexpr int64_t most_words = (int64_t{256} << 20) / sizeof(Word);
  const int64_t batch_words = operands.steps * operands.points * words_per_point;
  const int64_t group = std::clamp<int64_t>(most_words / batch_words, 1, job.batches());
  operands.words = device.scratch().take<Word>(group * batch_words);
  operands.squared_norms = device.scratch().take<T>(group * operands.points);
  operands.centres = device.scratch().take<T>(group * job.dimensions());

  // Lanes can store their own entries where those fill whole 32-byte sectors.
  constexpr int sector = 32 / sizeof(T);
  const bool straight_out = job.update == RDL_SET && !job.symmetric &&
                            misalignment(job.k.data, sector) == 0 &&
                            job.k.strides[0] % sector == 0 && job.k.strides[1] % sector == 0;

  for (int64_t first = 0; first < job.batches(); first += group) {
    const auto part = some_batches(job, first, std::min(group, job.batches() - first));
    prepare_operands(device, part, operands);
    const typename ProductTile<T>::Order order(part);
    const bool carries = operands.steps > most_chained_steps;
    launch(device, carries ? product_kernel<Family, T, true> : product_kernel<Family, T, false>,
           {order.tiles, tile_threads, sizeof(Storage<T>)}, part, operands, order, straight_out);
  }
}

}  // namespace

void covariance_by_products(Device& device, const CovarianceCall& call) {
  with_job(call, [&](auto family, const auto& job) {
    if constexpr (decltype(family)::is_kernel) launch_products(device, family, job);
  });
}

}  // namespace radialis::cuda
