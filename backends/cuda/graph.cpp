// A chain of launches as a CUDA graph. It is built node by node, because capturing a stream would make other threads'
// calls of cudaDeviceSynchronize fail.
#include "graph.hpp"

#include <cuda_runtime_api.h>

namespace suri::detail::cuda {
namespace {

class Graph final : public gpu::LaunchGraph {
public:
    Graph() : status_(cudaGraphCreate(&graph_, 0)) {}
    Graph(Graph const&) = delete;
    Graph& operator=(Graph const&) = delete;

    ~Graph() {
        if (status_ == cudaSuccess)
            cudaGraphDestroy(graph_);
    }

    gpu::StatusCode add(void const* entry, Vec<3, unsigned> blocks, Vec<3, unsigned> threads, std::size_t shared_bytes,
                        void** arguments) override {
        cudaKernelNodeParams const launch{.func = const_cast<void*>(entry),
                                          .gridDim = {blocks[0], blocks[1], blocks[2]},
                                          .blockDim = {threads[0], threads[1], threads[2]},
                                          .sharedMemBytes = static_cast<unsigned>(shared_bytes),
                                          .kernelParams = arguments,
                                          .extra = nullptr};
        cudaGraphNode_t before = last_;
        return status_ != cudaSuccess
                   ? status_
                   : cudaGraphAddKernelNode(&last_, graph_, &before, before != nullptr ? 1 : 0, &launch);
    }

    gpu::StatusCode replay(void* stream, Index count) override {
        cudaGraphExec_t ready = nullptr;
        auto status = status_ != cudaSuccess ? status_ : cudaGraphInstantiateWithFlags(&ready, graph_, 0);
        for (; count > 0 && status == cudaSuccess; --count)
            status = cudaGraphLaunch(ready, static_cast<cudaStream_t>(stream));
        if (ready != nullptr)
            cudaGraphExecDestroy(ready);
        return status;
    }

private:
    cudaGraph_t graph_ = nullptr;
    cudaError_t status_;
    cudaGraphNode_t last_ = nullptr;
};

} // namespace

Shared<gpu::LaunchGraph> make_launch_graph() {
    return Shared<Graph>(std::in_place);
}

} // namespace suri::detail::cuda
