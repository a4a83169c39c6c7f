// The one place where exceptions become a status and a message.
#pragma once

#include "core/error.hpp"
#include "core/floating_point.hpp"
#include "core/handles.hpp"

namespace radialis::api {

// Call it while handling an exception.
rdl_status record_failure(const char* call) noexcept;

template <class Body>
rdl_status guarded(const char* call, Body&& body) noexcept {
  const DefaultFloatingPoint environment;
  try {
    body();
    return RDL_OK;
  } catch (...) {
    return record_failure(call);
  }
}

template <class T>
T& not_null(T* pointer, const char* name) {
  if (pointer == nullptr) fail(RDL_INVALID, name, " is null; this call needs it");
  return *pointer;
}

class EnteredBackend {
 public:
  explicit EnteredBackend(Backend& backend) : backend_(backend) { backend.enter(); }
  EnteredBackend(const EnteredBackend&) = delete;
  EnteredBackend& operator=(const EnteredBackend&) = delete;
  ~EnteredBackend() {
    backend_.scratch().end_call();
    backend_.leave();
  }

 private:
  Backend& backend_;
};

// Runs `body(backend)` on the back end of `handle`, the argument called `name`.
template <class Handle, class Body>
rdl_status on_backend(const char* call, Handle* handle, const char* name, Body&& body) noexcept {
  return guarded(call, [&] {
    Backend& backend = *not_null(handle, name).backend;
    const EnteredBackend entered(backend);
    body(backend);
  });
}

// A getter: *out = read(*handle).
template <class Handle, class Value, class Read>
rdl_status get(const char* call, const Handle* handle, const char* name, Value* out,
               Read&& read) noexcept {
  return guarded(call, [&] {
    const Handle& checked = not_null(handle, name);
    not_null(out, "out") = read(checked);
  });
}

}  // namespace radialis::api
