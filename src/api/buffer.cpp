#include <algorithm>
#include <cmath>
#include <limits>

#include "api/checks.hpp"
#include "core/transfer.hpp"

using namespace radialis;
using namespace radialis::api;

namespace {

// Far above any memory, and low enough that no product of a size and a small factor overflows.
constexpr int64_t most_elements = int64_t{1} << 48;

Array checked_c_order(rdl_dtype dtype, int32_t rank, const int64_t* extents) {
  require(is_real(dtype) || is_integer(dtype), "dtype is ", dtype,
          ", but it must be RDL_F32, RDL_F64, RDL_I32 or RDL_I64");
  require(rank >= 0 && rank <= RDL_MAX_RANK, "rank is ", rank, ", but it must be from 0 to ",
          int{RDL_MAX_RANK});
  Shape shape;
  shape.rank = rank;
  if (rank > 0) std::copy_n(&not_null(extents, "shape"), rank, shape.extents.begin());
  int64_t room = most_elements;
  for (int axis = 0; axis < rank; ++axis) {
    require(shape[axis] >= 0, "shape is ", shape, ", but no extent may be negative");
    room /= std::max<int64_t>(shape[axis], 1);
  }
  require(room > 0, "shape is ", shape, ", which is past the limit of 2^48 elements");
  return Array::in_c_order(nullptr, dtype, shape);
}

void set_checked_strides(const int64_t* strides, Array& array) {
  for (int axis = 0; axis < array.rank(); ++axis) {
    const int64_t most = most_elements / std::max<int64_t>(array.shape[axis] - 1, 1);
    require(strides[axis] >= -most && strides[axis] <= most, "strides[", axis, "] is ",
            strides[axis], ", which spans more than the limit of 2^48 elements");
    array.strides[axis] = strides[axis];
  }
}

void check_host_memory(const Array& array, const void* host, int64_t bytes) {
  require(bytes == array.packed_bytes(), "bytes is ", bytes, ", but a buffer of shape ",
          array.shape, " and dtype ", dtype_name(array.dtype), " holds ", array.packed_bytes());
  if (bytes > 0) not_null(static_cast<const char*>(host), "host");
}

bool can_hold(rdl_dtype dtype, double value) {
  if (is_real(dtype)) {
    return dtype == RDL_F64 || !std::isfinite(value) ||
           std::abs(value) <= std::numeric_limits<float>::max();
  }
  const double limit = dtype == RDL_I32 ? 0x1p31 : 0x1p63;
  return value >= -limit && value < limit && value == std::trunc(value);
}

void copy_axes(const Array& array, const Extents& numbers, int64_t* out) {
  if (array.rank() > 0) std::copy_n(numbers.begin(), array.rank(), &not_null(out, "out"));
}

}  // namespace

rdl_status rdl_buffer_create(rdl_context* context, rdl_dtype dtype, int32_t rank,
                             const int64_t* shape, rdl_buffer** out) {
  return on_backend(__func__, context, "context", [&](Backend& backend) {
    Array array = checked_c_order(dtype, rank, shape);
    rdl_buffer*& result = not_null(out, "out");
    Memory memory = backend.allocate(array.packed_bytes());
    array.data = memory.get();
    result = new rdl_buffer{context->backend, array, std::move(memory), {}};
  });
}

rdl_status rdl_buffer_wrap(rdl_context* context, rdl_dtype dtype, int32_t rank,
                           const int64_t* shape, const int64_t* strides, void* data,
                           rdl_buffer** out) {
  return on_backend(__func__, context, "context", [&](Backend& backend) {
    Array array = checked_c_order(dtype, rank, shape);
    if (strides != nullptr) set_checked_strides(strides, array);
    rdl_buffer*& result = not_null(out, "out");
    array.data = data;
    if (!array.empty()) {
      require(data != nullptr, "data is null, but the array is not empty");
      require(reinterpret_cast<uintptr_t>(data) % element_bytes(dtype) == 0,
              "data is not aligned to the ", element_bytes(dtype), " bytes of one element");
      array.data = backend.reach(data);
    }
    result = new rdl_buffer{context->backend, array, nullptr, {}};
  });
}

void rdl_buffer_destroy(rdl_buffer* buffer) {
  delete buffer;
}

rdl_status rdl_buffer_upload(rdl_buffer* buffer, const void* host, int64_t bytes) {
  return on_backend(__func__, buffer, "buffer", [&](Backend& backend) {
    check_host_memory(writable_array(buffer, "buffer"), host, bytes);
    backend.deferred_faults().report(backend);
    upload(backend, host, buffer->array);
  });
}

rdl_status rdl_buffer_download(const rdl_buffer* buffer, void* host, int64_t bytes) {
  return on_backend(__func__, buffer, "buffer", [&](Backend& backend) {
    check_host_memory(current_array(buffer, "buffer"), host, bytes);
    backend.deferred_faults().report(backend);
    download(backend, buffer->array, host);
  });
}

rdl_status rdl_buffer_fill(rdl_buffer* buffer, double value) {
  return on_backend(__func__, buffer, "buffer", [&](Backend& backend) {
    const Array& array = writable_array(buffer, "buffer");
    require(can_hold(array.dtype, value), "value is ", value, ", which ", dtype_name(array.dtype),
            " cannot hold");
    backend.use(buffer->memory);
    fill(backend, value, array);
  });
}

rdl_status rdl_buffer_data(const rdl_buffer* buffer, void** out) {
  return get(__func__, buffer, "buffer", out,
             [](auto& b) { return current_array(&b, "buffer").data; });
}

rdl_status rdl_buffer_dtype(const rdl_buffer* buffer, rdl_dtype* out) {
  return get(__func__, buffer, "buffer", out, [](auto& b) { return b.array.dtype; });
}

rdl_status rdl_buffer_rank(const rdl_buffer* buffer, int32_t* out) {
  return get(__func__, buffer, "buffer", out, [](auto& b) { return b.array.rank(); });
}

rdl_status rdl_buffer_shape(const rdl_buffer* buffer, int64_t* out) {
  return guarded(__func__, [&] {
    const Array& array = not_null(buffer, "buffer").array;
    copy_axes(array, array.shape.extents, out);
  });
}

rdl_status rdl_buffer_strides(const rdl_buffer* buffer, int64_t* out) {
  return guarded(__func__, [&] {
    const Array& array = not_null(buffer, "buffer").array;
    copy_axes(array, array.strides, out);
  });
}
