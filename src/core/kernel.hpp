// A covariance function's parameters, kept in the back end's memory.
#pragma once

#include "core/memory.hpp"
#include "math/portability.hpp"
#include "radialis.h"

namespace radialis {

// One batch's parameters, as kernels read them.
template <class T>
struct KernelParameters {
  static constexpr int64_t variance_at = 0, noise_at = 1, lengthscales_at = 2;

  const T* values;  // As the caller orders them, but with the lengthscales inverted.
  bool isotropic;

  RDL_INLINE T variance() const { return values[variance_at]; }
  RDL_INLINE T noise() const { return values[noise_at]; }
  RDL_INLINE const T& inverse_lengthscale(int64_t dimension) const {
    return values[lengthscales_at + (isotropic ? 0 : dimension)];
  }

  // Whether squared differences may be summed first and scaled once, which saves a third of the
  // arithmetic. At an extreme lengthscale the squares would leave T's range.
  RDL_INLINE bool scales_after_sum() const {
    const T inverse = inverse_lengthscale(0);
    return isotropic && inverse > T(1e-12) && inverse < T(1e12);
  }
};

struct KernelTable {
  const void* values;    // In the call's dtype.
  int64_t batch_stride;  // 0 where all batches share them.
  bool isotropic;

  template <class T>
  RDL_INLINE KernelParameters<T> batch(int64_t index) const {
    return {static_cast<const T*>(values) + index * batch_stride, isotropic};
  }
};

class Kernel {
 public:
  static constexpr int64_t lengthscales_at = KernelParameters<double>::lengthscales_at;
  struct Range {
    double smallest;  // Of a lengthscale, and of a variance that is not 0.
    double largest;

    // `position` is the value's among one batch's parameters.
    bool holds(double value, int64_t position) const {
      if (value >= smallest) return value <= largest;
      return position == KernelParameters<double>::noise_at
                 ? value >= 0
                 : position < lengthscales_at && value == 0;
    }
  };
  static constexpr Range f64_range{1e-100, 1e100}, f32_range{1e-30, 1e30};

  explicit Kernel(rdl_family family) : family_(family) {}

  void set_parameters(Backend& backend, const double* parameters, int64_t batch, int64_t count);
  KernelTable table(Backend& backend, rdl_dtype dtype) const;

  rdl_family family() const { return family_; }
  int64_t batch() const { return batch_; }
  int64_t lengthscales() const { return count_ - lengthscales_at; }
  bool fits_f32() const { return fits_f32_; }

 private:
  rdl_family family_;
  int64_t batch_ = 0;
  int64_t count_ = 0;
  bool fits_f32_ = false;
  Memory tables_;  // The f64 table, then the f32 one.
};

}  // namespace radialis
