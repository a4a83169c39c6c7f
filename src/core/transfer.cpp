#include "core/transfer.hpp"

#include "core/backend.hpp"

namespace radialis {

void upload(Backend& backend, const void* host, const Array& to) {
  if (to.empty()) return;
  if (to.is_c_order()) return backend.upload(host, to.packed_bytes(), to.data);
  // Not scratch, which would stay as large as the largest transfer.
  const Memory staging = backend.allocate(to.packed_bytes());
  backend.upload(host, to.packed_bytes(), staging.get());
  copy(backend, Array::in_c_order(staging.get(), to.dtype, to.shape), RDL_SET, to);
  backend.synchronize();
}

void download(Backend& backend, const Array& from, void* host) {
  if (from.empty()) return;
  if (from.is_c_order()) return backend.download(from.data, from.packed_bytes(), host);
  backend.refuse_capture();  // Before the copy, which a capture would record.
  const Memory staging = backend.allocate(from.packed_bytes());
  copy(backend, from, RDL_SET, Array::in_c_order(staging.get(), from.dtype, from.shape));
  backend.download(staging.get(), from.packed_bytes(), host);
}

void fill(Backend& backend, double value, Array to) {
  if (to.empty()) return;
  coalesce({&to});
  with_type(to.dtype, [&](auto zero) {
    const auto element = static_cast<decltype(zero)>(value);
    backend.fill(&element, to);
  });
}

void copy(Backend& backend, Array from, rdl_update update, Array to) {
  if (to.empty()) return;
  coalesce({&to, &from});
  backend.copy(from, update, to);
}

Array scratch_like(Backend& backend, const Array& model) {
  return Array::in_c_order(backend.scratch().take_bytes(model.packed_bytes()), model.dtype,
                           model.shape);
}

Array pack(Backend& backend, const Array& array) {
  const Array packed = scratch_like(backend, array);
  copy(backend, array, RDL_SET, packed);
  return packed;
}

}  // namespace radialis
