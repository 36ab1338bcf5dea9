#pragma once

#include <weft/backends/kokkos/cuda/turn.hpp>

#if defined(KOKKOS_ENABLE_CUDA)

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace weft::detail::kokkos {

/// A recording's launches, as a chain of nodes in a CUDA graph.
///
/// Each turn is captured alone, and then added. While any stream is being captured, CUDA refuses every thread
/// a wait for the device, so a capture must not last while the program's own code runs.
class cuda_graph : public launch_capture {
public:
    cuda_graph() : instance_(capturing_instance()) {
        cudaGraph_t made = nullptr;
        check_cuda(cudaGraphCreate(&made, 0));
        graph_.reset(made);
    }

    /// Makes it ready to launch.
    void finish() {
        check_cuda(status_);
        if (last_ == nullptr) return;
        const cuda_turn turn;  // for the thread's current device
        cudaGraphExec_t made = nullptr;
        with_room([&] { check_cuda(cudaGraphInstantiateWithFlags(&made, graph_.get(), 0)); });
        ready_.reset(made);
    }

    /// Queues it, or adds it to the graph that the thread is recording.
    void launch() const {
        if (ready_ == nullptr) return;
        if (active_recorder != nullptr)
            return check_cuda(static_cast<cuda_graph*>(active_recorder->capture)->add_child(graph_.get()));
        const cuda_turn turn;
        with_room([&] { check_cuda(cudaGraphLaunch(ready_.get(), turn.stream())); });
    }

    [[nodiscard]] const Kokkos::Cuda& instance() const override { return instance_; }

    void begin() override {
        check_cuda(status_);
        check_cuda(cudaStreamBeginCapture(instance_.cuda_stream(), cudaStreamCaptureModeRelaxed));
    }

    void end(queued_work kind) noexcept override {
        cudaGraph_t made = nullptr;
        status_ = cudaStreamEndCapture(instance_.cuda_stream(), &made);
        const owned<cudaGraph_t> piece(made);
        std::size_t nodes = 0;
        if (status_ == cudaSuccess) status_ = cudaGraphGetNodes(made, nullptr, &nodes);
        if (status_ == cudaSuccess && nodes > 0)
            status_ = kind == queued_work::skeleton && nodes == 1 ? add_skeleton(made) : add_child(made);
        if (status_ != cudaSuccess) cudaGetLastError();
    }

private:
    /// CUDA frees a graph once its queued launches are done. At exit it may itself be gone, and says so.
    struct destroy {
        void operator()(cudaGraph_t graph) const {
            if (!kokkos_owner.is_an_ancestor() && cudaGraphDestroy(graph) != cudaSuccess) cudaGetLastError();
        }
        void operator()(cudaGraphExec_t graph) const {
            if (!kokkos_owner.is_an_ancestor() && cudaGraphExecDestroy(graph) != cudaSuccess)
                cudaGetLastError();
        }
    };

    template <class Handle>
    using owned = std::unique_ptr<std::remove_pointer_t<Handle>, destroy>;

    /// Turns never overlap, so all recordings share it. Work on the default stream does not wait for it.
    static const Kokkos::Cuda& capturing_instance() {
        static const Kokkos::Cuda& shared = *[] {
            const cuda_turn turn;  // for the thread's current device
            cudaStream_t stream = nullptr;
            with_room([&] { check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)); });
            auto* const made = new Kokkos::Cuda(instance_on("record", stream));
            Kokkos::push_finalize_hook([made, stream] {
                delete made;
                cudaStreamDestroy(stream);
            });
            return made;
        }();
        return shared;
    }

    cudaError_t add_child(cudaGraph_t child) {
        const cudaGraphNode_t before = last_;
        ends_with_skeleton_ = false;
        return cudaGraphAddChildGraphNode(&last_, graph_.get(), &before, before != nullptr ? 1 : 0, child);
    }

    cudaError_t add_skeleton(cudaGraph_t piece) {
        cudaGraphNode_t captured = nullptr;
        std::size_t count = 1;
        cudaKernelNodeParams call{};
        const cudaGraphNode_t before = last_;
        cudaError_t status = cudaGraphGetNodes(piece, &captured, &count);
        if (status == cudaSuccess) status = cudaGraphKernelNodeGetParams(captured, &call);
        if (status == cudaSuccess) status = cudaGraphAddKernelNode(&last_, graph_.get(), nullptr, 0, &call);
        const bool follows_skeleton = std::exchange(ends_with_skeleton_, true);
        if (status != cudaSuccess || before == nullptr) return status;
        return add_edge(before, follows_skeleton && waits_by_itself(call.func));
    }

    /// See `await_earlier_launch`. What counts is the GPU that the kernel was compiled for.
    static bool waits_by_itself(const void* function) {
        cudaFuncAttributes facts{};
        return cudaFuncGetAttributes(&facts, function) == cudaSuccess && facts.ptxVersion >= 90;
    }

    /// If it `overlaps`, the last node may start before the one `before` it has ended.
    cudaError_t add_edge(cudaGraphNode_t before, [[maybe_unused]] bool overlaps) {
#if CUDART_VERSION < 12030
        return cudaGraphAddDependencies(graph_.get(), &before, &last_, 1);
#else
        cudaGraphEdgeData edge{};
        if (overlaps) {
            edge.from_port = cudaGraphKernelNodePortProgrammatic;
            edge.type = cudaGraphDependencyTypeProgrammatic;
        }
#if CUDART_VERSION < 13000
        return cudaGraphAddDependencies_v2(graph_.get(), &before, &last_, &edge, 1);
#else
        return cudaGraphAddDependencies(graph_.get(), &before, &last_, &edge, 1);
#endif
#endif
    }

    const Kokkos::Cuda& instance_;
    owned<cudaGraph_t> graph_;
    owned<cudaGraphExec_t> ready_;
    cudaGraphNode_t last_ = nullptr;
    bool ends_with_skeleton_ = false;
    cudaError_t status_ = cudaSuccess;  // of the last turn, whose end cannot throw
};

}  // namespace weft::detail::kokkos

#endif
