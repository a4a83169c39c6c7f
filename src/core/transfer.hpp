// Moving arrays of any layout: to and from the host, and into the layout that a kernel takes.
#pragma once

#include "core/array.hpp"

namespace radialis {

class Backend;

void upload(Backend& backend, const void* host, const Array& to);
void download(Backend& backend, const Array& from, void* host);
void fill(Backend& backend, double value, Array to);
void copy(Backend& backend, Array from, rdl_update update, Array to);

// An array in C order, in scratch, with the shape and dtype of `model`.
Array scratch_like(Backend& backend, const Array& model);
// A copy in C order, in scratch.
Array pack(Backend& backend, const Array& array);

// Runs `write(out, update)`; for an output whose rows are not contiguous, by way of scratch.
template <class Write>
void write_in_rows(Backend& backend, Array out, rdl_update update, Write&& write) {
  if (const int last = out.rank() - 1; out.has_unit_stride(last)) {
    out.strides[last] = 1;  // A row of one element may have come with any stride.
    return write(out, update);
  }
  const Array stand_in = scratch_like(backend, out);
  write(stand_in, RDL_SET);
  copy(backend, stand_in, update, out);
}

}  // namespace radialis
