#include "core/expand.hpp"

#include "core/backend.hpp"
#include "core/transfer.hpp"

namespace radialis {
namespace {

// The call with one axis of distances, if the strides allow it.
std::optional<ExpandCall> flattened(const Basis& basis, Array distances, const Array& features,
                                    const Array* derivatives) {
  const int last = distances.rank();
  const Array& second = derivatives != nullptr ? *derivatives : features;
  Array feature_rows = features.without_axis(last);
  Array second_rows = second.without_axis(last);
  coalesce({&feature_rows, &second_rows, &distances});
  if (distances.rank() > 1) return std::nullopt;

  ExpandCall call{basis, distances, feature_rows.with_axis(1, basis.count, features.strides[last]),
                  std::nullopt};
  if (derivatives != nullptr) {
    call.derivatives = second_rows.with_axis(1, basis.count, second.strides[last]);
  }
  return call;
}

}  // namespace

void expand(Backend& backend, const Basis& basis, const Array& distances, const Array& features,
            const Array* derivatives) {
  if (features.empty()) return;
  if (const auto call = flattened(basis, distances, features, derivatives)) {
    return backend.expand(*call);
  }
  // The distances are the small array, so packing them alone is worth a try.
  const Array packed = pack(backend, distances);
  if (const auto call = flattened(basis, packed, features, derivatives)) {
    return backend.expand(*call);
  }

  const bool both = derivatives != nullptr;
  const Array values = scratch_like(backend, features);
  const Array slopes = both ? scratch_like(backend, features) : values;
  if (const auto call = flattened(basis, packed, values, both ? &slopes : nullptr)) {
    backend.expand(*call);  // Arrays in C order always flatten.
  }
  copy(backend, values, RDL_SET, features);
  if (both) copy(backend, slopes, RDL_SET, *derivatives);
}

}  // namespace radialis
