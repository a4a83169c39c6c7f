#include "core/kernel.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "core/backend.hpp"

namespace radialis {

void Kernel::set_parameters(Backend& backend, const double* parameters, int64_t batch,
                            int64_t count) {
  const int64_t size = batch * count;
  std::vector<double> wide(parameters, parameters + size);
  bool fits = true;
  for (int64_t i = 0; i < size; ++i) {
    fits = fits && f32_range.holds(wide[i], i % count);
    if (i % count >= lengthscales_at) wide[i] = 1 / wide[i];
  }
  // A replayed graph cannot be refused, so it gets NaN for parameters that f32 cannot hold.
  std::vector<float> narrow(size, std::numeric_limits<float>::quiet_NaN());
  if (fits) std::copy(wide.begin(), wide.end(), narrow.begin());

  std::vector<char> tables(size * (sizeof(double) + sizeof(float)));
  std::memcpy(tables.data(), wide.data(), size * sizeof(double));
  std::memcpy(tables.data() + size * sizeof(double), narrow.data(), size * sizeof(float));
  const auto bytes = static_cast<int64_t>(tables.size());

  if (batch == batch_ && count == count_) {
    backend.upload(tables.data(), bytes, tables_.get());
  } else {
    Memory memory = backend.allocate(bytes);
    backend.upload(tables.data(), bytes, memory.get());
    tables_ = std::move(memory);
  }
  batch_ = batch;
  count_ = count;
  fits_f32_ = fits;
}

KernelTable Kernel::table(Backend& backend, rdl_dtype dtype) const {
  backend.use(tables_);
  const auto* wide = static_cast<const double*>(tables_.get());
  return {dtype == RDL_F64 ? wide : wide + batch_ * count_, batch_ == 1 ? 0 : count_,
          lengthscales() == 1};
}

}  // namespace radialis
