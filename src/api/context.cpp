#include "api/barrier.hpp"

using namespace radialis;
using namespace radialis::api;

namespace {

constexpr int32_t most_threads = 4096;

std::shared_ptr<Backend> make_backend(rdl_backend kind, [[maybe_unused]] int32_t device) {
  if (kind == RDL_CPU) return make_cpu_backend();
#ifdef RADIALIS_WITH_CUDA
  if (auto cuda = make_cuda_backend(device)) return cuda;
  const char* reason = "this machine has no NVIDIA GPU with a driver";
#else
  const char* reason = "this library was built without CUDA";
#endif
  if (kind == RDL_CUDA) {
    fail(RDL_UNSUPPORTED, "backend is RDL_CUDA, but ", reason, "; use RDL_CPU or RDL_AUTO");
  }
  return make_cpu_backend();
}

}  // namespace

int32_t rdl_version() {
  return RDL_VERSION;
}

rdl_status rdl_context_create(rdl_backend backend, int32_t device, rdl_context** out) {
  return guarded(__func__, [&] {
    require(backend >= RDL_AUTO && backend <= RDL_CUDA, "backend is ", backend,
            ", but it must be RDL_AUTO, RDL_CPU or RDL_CUDA");
    require(device >= -1, "device is ", device,
            ", but it must be a device number, or -1 for the current one");
    rdl_context*& result = not_null(out, "out");
    result = new rdl_context{make_backend(backend, device)};
  });
}

void rdl_context_destroy(rdl_context* context) {
  delete context;
}

rdl_status rdl_context_set_stream(rdl_context* context, void* cuda_stream) {
  return on_backend(__func__, context, "context", [&](Backend& backend) {
    require(backend.kind() == RDL_CUDA || cuda_stream == nullptr,
            "cuda_stream is not null, but this context runs on the CPU, which has no streams");
    backend.set_stream(cuda_stream);
  });
}

rdl_status rdl_context_set_threads(rdl_context* context, int32_t threads) {
  return on_backend(__func__, context, "context", [&](Backend& backend) {
    require(threads >= 0 && threads <= most_threads, "threads is ", threads,
            ", but it must be from 1 to ", most_threads, ", or 0 to follow OpenMP's settings");
    backend.set_threads(threads);
  });
}

rdl_status rdl_context_synchronize(rdl_context* context) {
  return on_backend(__func__, context, "context", [](Backend& backend) {
    backend.synchronize();
    backend.deferred_faults().report(backend);
  });
}

rdl_status rdl_context_backend(const rdl_context* context, rdl_backend* out) {
  return get(__func__, context, "context", out, [](auto& c) { return c.backend->kind(); });
}

rdl_status rdl_context_device(const rdl_context* context, int32_t* out) {
  return get(__func__, context, "context", out, [](auto& c) { return c.backend->device(); });
}

rdl_status rdl_context_device_name(const rdl_context* context, const char** out) {
  return get(__func__, context, "context", out,
             [](auto& c) { return c.backend->device_name().c_str(); });
}
