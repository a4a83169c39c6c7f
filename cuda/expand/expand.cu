// Expansion is bound by the write, so threads follow the output's order in memory.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "math/bases.hpp"
#include "operators.hpp"
#include "runtime/divisor.cuh"
#include "runtime/packet.cuh"

namespace radialis::cuda {
namespace {

constexpr int threads = 256;
constexpr int functions_per_thread = 16;
// Small blocks keep the writes compact in memory, which DRAM rewards; f64 has more set-up to
// spread.
template <class T>
constexpr int packets_per_thread = sizeof(T) == sizeof(float) ? 4 : 8;
constexpr int most_burst_blocks = 8192;
constexpr int most_block_rows = 1024;  // It bounds shared memory.

template <class T>
struct Expansion {
  math::GaussianBasis<T> basis;
  View<const T, 1> distances;
  View<T, 2> features;
  View<T, 2> derivatives;  // Its data is null where none are wanted.
};

// The (E, R) output, in C order, as bands of whole rows that are also whole packets. A thread keeps
// its place from band to band, and so its functions.
struct Bands {
  Divisor functions;
  int rows;          // Of a band.
  int per_block;     // Bands.
  int lead;          // The elements by which bands start early, to be aligned. Fewer than a packet.
  int burst_blocks;  // A power of two.
};

template <class T>
struct alignas(4 * sizeof(T)) SharedSite : math::RadialSite<T> {};

// Reads that trickle in among the writes make DRAM change direction all the time, which costs a
// tenth of its rate. So the first blocks of each burst fetch the whole burst's distances at once.
template <class T>
__device__ void prefetch_in_bursts(const View<const T, 1>& distances, int block_rows,
                                   int burst_blocks) {
  constexpr int line = 128 / sizeof(T);
  constexpr int blocks_ahead = 256;
  const unsigned in_burst = blockIdx.x & (burst_blocks - 1);
  const unsigned offset = (in_burst * blockDim.x + threadIdx.x) * line;
  if (offset >= burst_blocks * block_rows) return;
  const int64_t e = (int64_t{blockIdx.x - in_burst} + blocks_ahead) * block_rows + offset;
  if (e < distances.shape[0]) asm volatile("prefetch.global.L2 [%0];" ::"l"(&distances(e)));
}

// A packet of more than one element needs contiguous outputs, and may span several rows.
template <class T, int Width, bool WithDerivatives>
__global__ __launch_bounds__(threads, sizeof(T) == 4 && !WithDerivatives
                                          ? 8
                                          : 5) void expand_by_rows(Expansion<T> job, Bands bands) {
  const auto functions = static_cast<int>(bands.functions.value());
  const int block_rows = bands.rows * bands.per_block;
  const int64_t first_row = int64_t{blockIdx.x} * block_rows;
  const int rows = clamped(job.features.shape[0] - first_row, block_rows);
  const int band_elements = bands.rows * functions;
  // Elements are counted from this block's first row. The last block also ends the last packet.
  const int begin = blockIdx.x == 0 ? 0 : -bands.lead;
  const int end = rows * functions - (blockIdx.x == gridDim.x - 1 ? 0 : bands.lead);

  await_earlier_work();
  prefetch_in_bursts(job.distances, block_rows, bands.burst_blocks);
  auto* const sites = dynamic_shared<SharedSite<T>>() + Width;
  for (int row = threadIdx.x - Width; row < rows + Width; row += blockDim.x) {
    const bool present = first_row + row >= 0 && row < rows;
    sites[row] = {job.basis.site(present ? job.distances(first_row + row) : T{})};
  }
  __syncthreads();

  for (int place = threadIdx.x * Width; place < band_elements; place += blockDim.x * Width) {
    int row[Width];
    int function[Width];
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      const auto [rows_before, index] =
          bands.functions.divide(place - bands.lead + i + Width * functions);
      row[i] = static_cast<int>(rows_before) - Width;
      function[i] = static_cast<int>(index);
    }
    const auto start = [&](const View<T, 2>& out) {
      return kept(Width > 1 ? out.data + first_row * functions + place - bands.lead
                            : &out(first_row + row[0], function[0]));
    };
    T* to_values = start(job.features);
    T* to_slopes = WithDerivatives ? start(job.derivatives) : nullptr;
    const auto advance = [&](const View<T, 2>& out) {
      return Width > 1 ? band_elements : bands.rows * out.strides[0];
    };

    const SharedSite<T>* band = sites;
    const auto write_band = [&](int from, int until) {
      Packet<T, Width> values;
      Packet<T, Width> slopes;
#pragma unroll
      for (int i = 0; i < Width; ++i) {
        const SharedSite<T> site = band[row[i]];
        values.at[i] = job.basis.value(site, static_cast<T>(function[i]));
        if (WithDerivatives) slopes.at[i] = job.basis.derivative(site, static_cast<T>(function[i]));
      }
      store(values, RDL_SET, to_values, from, until);
      to_values += advance(job.features);
      if (WithDerivatives) {
        store(slopes, RDL_SET, to_slopes, from, until);
        to_slopes += advance(job.derivatives);
      }
      band += bands.rows;
    };
    int at = place - bands.lead;
    if (at >= begin) {
#pragma unroll 1
      for (; at + Width <= end; at += band_elements) write_band(0, Width);
    }
#pragma unroll 1
    for (; at < end; at += band_elements) write_band(begin - at, end - at);
  }
}

// For outputs in which neighbouring distances are neighbours in memory.
template <class T>
__global__ __launch_bounds__(threads) void expand_by_columns(Expansion<T> job, unsigned strips) {
  await_earlier_work();
  const int64_t e = int64_t{blockIdx.x % strips} * threads + threadIdx.x;
  if (e >= job.features.shape[0]) return;
  const auto site = job.basis.site(job.distances(e));
  const auto first = static_cast<int>(blockIdx.x / strips) * functions_per_thread;
  const int last = first + clamped(job.features.shape[1] - first, functions_per_thread);
  for (int function = first; function < last; ++function) {
    job.features(e, function) = job.basis.value(site, static_cast<T>(function));
    if (job.derivatives.data != nullptr) {
      job.derivatives(e, function) = job.basis.derivative(site, static_cast<T>(function));
    }
  }
}

template <class T, int Width>
void launch_by_rows(Device& device, const Expansion<T>& job) {
  const int64_t distances = job.features.shape[0];
  const auto functions = static_cast<int>(job.features.shape[1]);
  // A band has about a packet for each thread, and if it can, whole 32-byte sectors.
  const auto fewest_rows = [&](int elements) { return elements / std::gcd(elements, functions); };
  const int sector_rows = fewest_rows(2 * Width);
  const int unit = sector_rows * functions <= threads * Width ? sector_rows : fewest_rows(Width);
  Bands bands{Divisor(functions), unit * std::max(threads * Width / (unit * functions), 1), 1,
              misalignment(job.features.data, Width), 1};
  const int packets = bands.rows * functions / Width;
  const int passes = ceil_div(packets, threads);

  // Enough blocks to fill the device come first.
  const int64_t filling = distances / (int64_t{bands.rows} * 8 * device.multiprocessors());
  const int most_bands = std::min(packets_per_thread<T> / passes, most_block_rows / bands.rows);
  bands.per_block = static_cast<int>(std::max<int64_t>(std::min<int64_t>(filling, most_bands), 1));
  const int block_rows = bands.rows * bands.per_block;
  // A burst must stay in the cache until it is used.
  const int64_t burst_rows = device.cache_bytes() / (12 * int64_t{sizeof(T)});
  while (bands.burst_blocks < most_burst_blocks &&
         2 * bands.burst_blocks * block_rows <= burst_rows) {
    bands.burst_blocks *= 2;
  }
  launch(device,
         job.derivatives.data != nullptr ? expand_by_rows<T, Width, true>
                                         : expand_by_rows<T, Width, false>,
         {ceil_div(distances, block_rows), dim3(round_up(ceil_div(packets, passes), warp_lanes)),
          (block_rows + 2 * Width) * sizeof(SharedSite<T>)},
         job, bands);
}

}  // namespace

void expand(Device& device, const ExpandCall& call) {
  with_real_type(call.features.dtype, [&](auto zero) {
    using T = decltype(zero);
    const Array& features = call.features;
    const Expansion<T> job{{call.basis.count, call.basis.cutoff},
                           View<const T, 1>(call.distances),
                           View<T, 2>(features),
                           View<T, 2>(call.derivatives.value_or(Array{}))};
    const auto takes_packets = [&](const Array& out) {
      return out.is_c_order() && misalignment(static_cast<T*>(out.data), packet_width<T>) ==
                                     misalignment(job.features.data, packet_width<T>);
    };

    if (takes_packets(features) && takes_packets(call.derivatives.value_or(features))) {
      launch_by_rows<T, packet_width<T>>(device, job);
    } else if (std::abs(features.strides[0]) < std::abs(features.strides[1])) {
      const int64_t strips = ceil_div(features.shape[0], threads);
      launch(device, expand_by_columns<T>,
             {strips * ceil_div(features.shape[1], functions_per_thread), threads}, job,
             static_cast<unsigned>(strips));
    } else {
      launch_by_rows<T, 1>(device, job);
    }
  });
}

}  // namespace radialis::cuda
