#include "operators.hpp"

namespace radialis {
namespace {

class CudaBackend final : public cuda::Device {
 public:
  using Device::Device;

  void fill(const void* element, const Array& to) override { cuda::fill(*this, element, to); }
  void copy(const Array& from, rdl_update update, const Array& to) override {
    cuda::copy(*this, from, update, to);
  }
  void covariance(const CovarianceCall& call) override { cuda::covariance(*this, call); }
  void expand(const ExpandCall& call) override { cuda::expand(*this, call); }
  IndexFaults load_graph(const GraphSource& source, Graph& graph) override {
    return cuda::load_graph(*this, source, graph);
  }
  void allocate_graph(Graph& graph) override { cuda::allocate_graph(*this, graph); }
  std::unique_ptr<NeighborSearch> make_search() override { return cuda::make_search(*this); }
  void aggregate(const AggregateCall& call) override { cuda::aggregate(*this, call); }
};

}  // namespace

std::shared_ptr<Backend> make_cuda_backend(int32_t device) {
  return cuda::machine_has_gpu() ? std::make_shared<CudaBackend>(device) : nullptr;
}

}  // namespace radialis
