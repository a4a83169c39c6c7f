// From a tile's inner products to its covariances. |x|^2 - 2 x.y + |y|^2 cancels for close points
// far from the centre, so each entry's error is bounded, and those that miss the promise are done
// again by differences.
#pragma once

#include "covariance/product/multiply.cuh"

namespace radialis::cuda {

// The leading 32 bits. For numbers that are not negative, they order as the numbers do, and
// comparing them keeps the f64 unit free.
__device__ inline int leading_bits(float value) {
  return __float_as_int(value);
}
__device__ inline int leading_bits(double value) {
  return __double2hiint(value);
}
template <class T>
__device__ T from_leading_bits(int bits) {
  return sizeof(T) == sizeof(float) ? __int_as_float(bits) : __hiloint2double(bits, 0);
}

// Rounding may leave a distance below 0; its magnitude is no further from the truth.
__device__ inline float unsigned_part(float value) {
  return fabsf(value);
}
__device__ inline double unsigned_part(double value) {
  return __hiloint2double(__double2hiint(value) & 0x7fffffff, __double2loint(value));
}

// To global or shared memory; in the cache, first to leave.
__device__ inline void store_pair(float first, float second, float& to) {
  asm volatile("st.cs.v2.f32 [%0], {%1,%2};" ::"l"(&to), "f"(first), "f"(second) : "memory");
}
__device__ inline void store_pair(double first, double second, double& to) {
  asm volatile("st.cs.v2.f64 [%0], {%1,%2};" ::"l"(&to), "d"(first), "d"(second) : "memory");
}

struct Misses {
  // With more, the whole tile is faster by differences.
  static constexpr int most = 512;
  int count;
  uchar2 places[most];  // Column and row.
};

template <class Family, class T>
struct TileEvaluation {
  using Part = WarpPart<T>;

  const T* squared_norms;
  T variance;
  // Where the values go: straight to the output, or to shared memory first.
  T* corner;
  int64_t stride;

  __device__ void put_values(typename Part::Entries& products, int chained_steps,
                             Misses& misses) const {
    constexpr T factor = -2 / (TensorCore<T>::magnification * TensorCore<T>::magnification);
    const Part part;
    auto& distances = products;
    int nearest = leading_bits(T{INFINITY});
    int largest_row = 0;
    int largest_column = 0;
#pragma unroll
    for (int entry = 0; entry < Part::entries; ++entry) {
      distances[entry] = fma(products[entry], factor, norms(part, entry));
      nearest = min(nearest, leading_bits(distances[entry]));
      if (Part::column_offset(entry) == 0) {
        largest_row = max(largest_row, leading_bits(row_norm(part, entry)));
      }
      if (Part::row_offset(entry) == 0) {
        largest_column = max(largest_column, leading_bits(column_norm(part, entry)));
      }
    }
#pragma unroll
    for (int pair = 0; pair < Part::entries; pair += 2) {
      store_pair(covariance(unsigned_part(distances[pair])),
                 covariance(unsigned_part(distances[pair + 1])), value(part, pair));
    }
    list_misses(from_leading_bits<T>(max(nearest, 0)),
                from_leading_bits<T>(largest_row + 1) + from_leading_bits<T>(largest_column + 1),
                TensorCore<T>::relative_error(chained_steps), misses);
  }

  // The whole block calls it, once every thread has put in its values.
  __device__ void redo(const Misses& misses, const CovarianceJob<T>& job,
                       const ProductTile<T>& tile, DifferenceStage<T> (&stages)[2]) const {
    if (misses.count > Misses::most) {
      constexpr int across = tile_columns<T> / direct_tile_side;
#pragma unroll 1
      for (int square = 0; square < tile_rows / direct_tile_side * across; ++square) {
        const int top = square / across * direct_tile_side;
        const int left = square % across * direct_tile_side;
        tile_distances<Family>(job, tile.batch, tile.top + top, tile.left + left, stages,
                               [&](int row, int column, T distance) {
                                 corner[(top + row) * stride + left + column] =
                                     covariance(distance);
                               });
      }
      return;
    }
    constexpr int lanes = 8;
    for (int first = 0; first < misses.count; first += tile_threads / lanes) {
      const int miss = first + threadIdx.x / lanes;
      const auto [column, row] = misses.places[min(miss, misses.count - 1)];
      // A miss in the padding is never written out, but its points must not be read.
      const T distance = pair_distance<Family>(job, tile.batch, min(tile.top + row, job.rows() - 1),
                                               min(tile.left + column, job.columns() - 1), lanes);
      if (miss < misses.count && threadIdx.x % lanes == 0) {
        corner[row * stride + column] = covariance(distance);
      }
    }
  }

 private:
  __device__ T covariance(T distance) const { return math::entry<Family>(variance, distance); }
  __device__ T row_norm(const Part& part, int entry) const {
    return squared_norms[part.row(entry)];
  }
  __device__ T column_norm(const Part& part, int entry) const {
    return squared_norms[tile_rows + part.column(entry)];
  }
  __device__ T norms(const Part& part, int entry) const {
    return row_norm(part, entry) + column_norm(part, entry);
  }
  __device__ T& value(const Part& part, int entry) const {
    T* line = corner + part.row(entry) * stride + part.column(0);
    asm("" : "+l"(line));  // Keeps the columns as constant offsets from one address.
    return line[Part::column_offset(entry)];
  }

  // `nearest` and `largest_norms` are bounds over this thread's entries.
  __device__ void list_misses(T nearest, T largest_norms, T relative_error, Misses& misses) const {
    const auto is_accurate = [&](T entry_value, T entry_norms) {
      return Family::sensitivity(nearest, entry_value) * (entry_norms * relative_error) <=
             TensorCore<T>::error_budget * variance;
    };
    // One test usually clears them all.
    if (is_accurate(covariance(nearest), largest_norms)) return;

    const Part part;
    uint64_t missed = 0;
#pragma unroll
    for (int entry = 0; entry < Part::entries; ++entry) {
      if (!is_accurate(value(part, entry), norms(part, entry))) missed |= uint64_t{1} << entry;
    }
    int place = missed != 0 ? atomicAdd(&misses.count, __popcll(missed)) : 0;
    for (; missed != 0 && place < Misses::most; missed &= missed - 1) {
      const int entry = __ffsll(static_cast<int64_t>(missed)) - 1;
      misses.places[place++] = make_uchar2(part.column(entry), part.row(entry));
    }
  }
};

}  // namespace radialis::cuda
