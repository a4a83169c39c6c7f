#include "core/backend.hpp"

#include <unistd.h>

#include "core/transfer.hpp"
#include "cpu/copy.hpp"
#include "cpu/graph.hpp"
#include "cpu/levels.hpp"
#include "cpu/memory.hpp"
#include "cpu/neighbors/search.hpp"

namespace radialis {
namespace cpu {
namespace {

class CpuBackend final : public Backend {
 public:
  rdl_backend kind() const override { return RDL_CPU; }
  int32_t device() const override { return -1; }
  const std::string& device_name() const override { return name_; }

  void set_stream(void* /*stream*/) override {}
  void set_threads(int32_t threads) override { threads_ = threads; }
  void synchronize() override {}

  Memory allocate(int64_t bytes) override { return allocate_host(bytes); }
  int64_t memory_bytes() const override { return memory_bytes_; }
  void* reach(void* data) override { return data; }
  // The host's array may be the very one that a buffer wraps, hence memmove.
  void upload(const void* host, int64_t bytes, void* data) override {
    std::memmove(data, host, bytes);
  }
  void download(const void* data, int64_t bytes, void* host) override {
    std::memmove(host, data, bytes);
  }

  void fill(const void* element, const Array& to) override {
    copy({const_cast<void*>(element), to.dtype, to.shape, Extents{}}, RDL_SET, to);
  }
  void copy(const Array& from, rdl_update update, const Array& to) override {
    copy_strided(threads_, from, update, to);
  }

  void covariance(const CovarianceCall& call) override {
    with_real_type(call.k.dtype, [&](auto zero) { start(CovarianceJob<decltype(zero)>(call)); });
  }

  void expand(const ExpandCall& call) override {
    with_real_type(call.features.dtype, [&](auto zero) {
      using T = decltype(zero);
      const View<T, 2> derivatives(call.derivatives.value_or(call.features));
      start(ExpandJob<T>{{call.basis.count, call.basis.cutoff},
                         View<const T, 1>(call.distances),
                         View<T, 2>(call.features),
                         call.derivatives ? &derivatives : nullptr});
    });
  }

  IndexFaults load_graph(const GraphSource& source, Graph& graph) override {
    return load_pieces(threads_, source, graph);
  }

  void aggregate(const AggregateCall& call) override {
    const auto& plan = static_cast<const Pieces&>(*call.graph.plan);
    if (plan.failed)
      return radialis::fill(*this, std::numeric_limits<double>::quiet_NaN(), call.out);
    with_real_type(call.out.dtype, [&](auto zero) {
      using T = decltype(zero);
      start(AggregateJob<T>{call.graph, plan.pieces.data(),
                            static_cast<int64_t>(plan.pieces.size()), plan.split_rows.data(),
                            static_cast<int64_t>(plan.split_rows.size()), plan.partials,
                            static_cast<const T*>(call.weights), View<const T, 2>(call.x),
                            call.update, View<T, 2>(call.out)});
    });
  }

  void allocate_graph(Graph& graph) override { allocate_pieces(graph); }
  std::unique_ptr<NeighborSearch> make_search() override {
    return cpu::make_search(*this, level_, threads_);
  }

 private:
  template <class Job>
  void start(const Job& job) {
    run_at(level_, job, {threads_, scratch()});
  }

  Level level_ = choose_level();
  std::string name_ = std::string("CPU (") + level_name(level_) + ")";
  int64_t memory_bytes_ = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  int32_t threads_ = 0;
};

}  // namespace
}  // namespace cpu

std::shared_ptr<Backend> make_cpu_backend() {
  return std::make_shared<cpu::CpuBackend>();
}

}  // namespace radialis
