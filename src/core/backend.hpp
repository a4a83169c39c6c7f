// What a back end provides. Its arguments are checked, and no output is empty.
#pragma once

#include <memory>
#include <string>

#include "core/aggregate.hpp"
#include "core/array.hpp"
#include "core/covariance.hpp"
#include "core/expand.hpp"
#include "core/graph.hpp"
#include "core/memory.hpp"
#include "core/neighbors/search.hpp"

namespace radialis {

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual rdl_backend kind() const = 0;
  virtual int32_t device() const = 0;
  virtual const std::string& device_name() const = 0;

  // Every call below lies between these two.
  virtual void enter() {}
  virtual void leave() noexcept {}

  virtual void set_stream(void* stream) = 0;
  virtual void set_threads(int32_t threads) = 0;
  virtual void synchronize() = 0;
  // For a call that must wait: throws if work is being captured.
  virtual void refuse_capture() {}

  // Aligned to 64 bytes or more. `bytes` may be 0.
  virtual Memory allocate(int64_t bytes) = 0;
  // Memory that both kernels and the host reach, at one address.
  virtual Memory allocate_shared(int64_t bytes) { return allocate(bytes); }
  // All that there is, free or not.
  virtual int64_t memory_bytes() const = 0;
  // Says that the work about to be queued uses `memory`, which may be null. If the work is being
  // captured, the CUDA graph then shares in owning it.
  virtual void use(const Memory& /*memory*/) {}
  // The address by which kernels reach the caller's memory; throws if they cannot.
  virtual void* reach(void* data) = 0;
  // Both wait until the copy is done.
  virtual void upload(const void* host, int64_t bytes, void* data) = 0;
  virtual void download(const void* data, int64_t bytes, void* host) = 0;

  // The arrays are coalesced, `to` leading. `element` is one value of its dtype, on the host.
  virtual void fill(const void* element, const Array& to) = 0;
  virtual void copy(const Array& from, rdl_update update, const Array& to) = 0;

  virtual void covariance(const CovarianceCall& call) = 0;
  virtual void expand(const ExpandCall& call) = 0;
  // Checks the indices and fills in the rest of `graph`, whose sizes are set.
  virtual IndexFaults load_graph(const GraphSource& source, Graph& graph) = 0;
  virtual void aggregate(const AggregateCall& call) = 0;
  // Gives `graph`, whose sizes are set, the storage and plan that NeighborSearch::write fills in.
  virtual void allocate_graph(Graph& graph) = 0;
  virtual std::unique_ptr<NeighborSearch> make_search() = 0;

  Scratch& scratch() { return scratch_; }
  DeferredFaults& deferred_faults() { return deferred_faults_; }

 private:
  Scratch scratch_{*this};
  DeferredFaults deferred_faults_;
};

std::shared_ptr<Backend> make_cpu_backend();
// Null where there is no GPU; throws where there is one that does not start.
std::shared_ptr<Backend> make_cuda_backend(int32_t device);

}  // namespace radialis
