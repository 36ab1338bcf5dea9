#pragma once

#include <weft/backends/kokkos/cuda/turn.hpp>
#include <weft/backends/kokkos/runtime.hpp>

#include <concepts>
#include <utility>

namespace weft {

/// The execution spaces of `cpu` and `cuda`.
template <class Space>
concept execution_space = std::same_as<Space, Kokkos::DefaultHostExecutionSpace>
#if defined(KOKKOS_ENABLE_CUDA)
                          || std::same_as<Space, Kokkos::Cuda>
#endif
    ;

/// While it lives, the calling thread's work on that space's back end goes to this instance. Scopes nest.
template <execution_space Space>
class run_on {
public:
    [[nodiscard]] explicit run_on(Space instance) : scope_(std::move(instance)) {}

private:
    detail::kokkos::instance_scope<Space> scope_;
};

#if defined(KOKKOS_ENABLE_CUDA)

template <>
class run_on<Kokkos::Cuda> {
public:
    [[nodiscard]] explicit run_on(Kokkos::Cuda instance) : scope_(checked(std::move(instance))) {}

    [[nodiscard]] explicit run_on(cudaStream_t stream)
        : run_on(detail::kokkos::instance_on("run_on", stream)) {}

    ~run_on() { detail::kokkos::cuda_turn::leave(scope_.instance().cuda_stream()); }

private:
    static Kokkos::Cuda checked(Kokkos::Cuda instance) {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
        constexpr bool null_is_per_thread = true;
#else
        constexpr bool null_is_per_thread = false;
#endif
        const cudaStream_t stream = instance.cuda_stream();
        if (stream == cudaStreamPerThread || (null_is_per_thread && stream == nullptr))
            throw backend_error("run_on: other threads cannot wait for cudaStreamPerThread. Create a stream");
        if (const int own = Kokkos::Cuda().cuda_device(); instance.cuda_device() != own) {
            throw backend_error(detail::text("run_on: the stream is on GPU ", instance.cuda_device(),
                                             ", and weft's arrays are on GPU ", own));
        }
        return instance;
    }

    detail::kokkos::instance_scope<Kokkos::Cuda> scope_;
};

run_on(cudaStream_t) -> run_on<Kokkos::Cuda>;

#endif

}  // namespace weft
