// What all the paths do with a CovarianceJob.
#pragma once

#include "core/covariance_job.hpp"
#include "runtime/packet.cuh"

namespace radialis::cuda {

// Calls `body(family, job)` with the call's formula and its job in the call's precision.
template <class Body>
void with_job(const CovarianceCall& call, Body&& body) {
  with_family(call.family, [&](auto family) {
    with_real_type(call.k.dtype,
                   [&](auto zero) { body(family, CovarianceJob<decltype(zero)>(call)); });
  });
}

// Stands in for a kernel's parameters where there is no table to read.
template <class T>
struct UnitParameters {
  __device__ T variance() const { return 1; }
  __device__ T noise() const { return 0; }
  __device__ T inverse_lengthscale(int64_t /*dimension*/) const { return 1; }
  __device__ bool scales_after_sum() const { return true; }
};

template <class Family, class T>
__device__ __forceinline__ auto parameters_of(const CovarianceJob<T>& job, int64_t batch) {
  if constexpr (Family::is_kernel) {
    return job.parameters.template batch<T>(batch);
  } else {
    return UnitParameters<T>{};
  }
}

// An entry from its sum of squared differences; `rescue()` gives a distance that the sum cannot.
template <class Family, class T, class Rescue>
__device__ __forceinline__ T entry_or_rescue(T variance, T squared_distance, Rescue rescue) {
  if constexpr (!Family::is_kernel) {
    if (Family::is_out_of_range(squared_distance)) return rescue();
  }
  return math::entry<Family>(variance, squared_distance);
}

// A thread's part in copying `count` points, `step` apart from `first`, into shared memory, for
// `Dimensions` from `first_dimension` on. What lies outside `points` becomes 0.
template <class T, int Dimensions>
class PointStager {
 public:
  __device__ PointStager(const View<const T, 3>& points, int64_t batch, int64_t first, int step,
                         int count, int64_t first_dimension, int threads)
      : from_(kept(&points(batch, first + int64_t{point()} * step, first_dimension + dimension()))),
        advance_(int64_t{threads / lanes * step} * points.strides[1]),
        count_(dimension() < Dimensions ? count : 0),
        step_(step),
        points_at_once_(threads / lanes),
        begin_(clamped(-first, count * step)),
        length_(first_dimension + dimension() < points.shape[2]
                    ? clamped(points.shape[1] - first, count * step) - begin_
                    : 0) {}

  // The d-th of these dimensions of the p-th point goes to `place(p, d)`.
  template <class Place>
  __device__ void start(Place place) const {
    const T* from = from_;
    for (int p = point(); p < count_; p += points_at_once_, from += advance_) {
      start_copy(from, place(p, dimension()), static_cast<unsigned>(p * step_ - begin_) < length_);
    }
  }

 private:
  static constexpr int lanes = Dimensions <= 4 ? 4 : Dimensions <= 8 ? 8 : 16;  // Of one point.
  static_assert(Dimensions <= lanes);
  static __device__ int point() { return threadIdx.x / lanes; }
  static __device__ int dimension() { return threadIdx.x % lanes; }

  const T* from_;
  int64_t advance_;
  int count_;
  int step_;
  int points_at_once_;
  int begin_;
  unsigned length_;
};

// Adds one dimension to a squared distance. Subtracting first keeps it accurate far from the
// origin.
template <bool ScaleEach, class T>
__device__ __forceinline__ T add_squared_difference(T sum, T x, T y, T inverse_lengthscale) {
  const T difference = ScaleEach ? (x - y) * inverse_lengthscale : x - y;
  return fma(difference, difference, sum);
}

}  // namespace radialis::cuda
