#pragma once

#include <weft/backends/kokkos/runtime.hpp>

#if defined(KOKKOS_ENABLE_CUDA)

#include <weft/backends/kokkos/cuda_turn.hpp>
#include <weft/backends/kokkos/libraries/cublas.hpp>
#include <weft/backends/kokkos/libraries/thrust_scan.hpp>
#include <weft/backends/kokkos/libraries/thrust_sort.hpp>
#include <weft/backends/kokkos/teams/launcher.hpp>
#include <weft/backends/kokkos/teams/routines.hpp>
#include <weft/detail/memory/engine.hpp>
#include <weft/detail/schedule/team_launch.hpp>

#include <cstddef>
#include <exception>

namespace weft::detail {
namespace kokkos {

struct cuda_team {
    const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& member;

    WEFT_KERNEL_FUNCTION int64_t number() const { return member.league_rank(); }
    WEFT_KERNEL_FUNCTION int count() const { return member.league_size(); }
    WEFT_KERNEL_FUNCTION int thread() const { return member.team_rank(); }
    WEFT_KERNEL_FUNCTION int threads() const { return member.team_size(); }

    /// team_barrier() would first ask at run time whether the team is a whole block.
    WEFT_KERNEL_FUNCTION void barrier() const { KOKKOS_IF_ON_DEVICE((__syncthreads();)) }

    /// Counts this team in, as one of `teams`. The last one sees what the others wrote before they were, and
    /// leaves 0 behind.
    WEFT_KERNEL_FUNCTION bool arrives_last([[maybe_unused]] unsigned* counter,
                                           [[maybe_unused]] int teams) const {
        bool is_last = false;
#if defined(__CUDA_ARCH__)
        const auto others = static_cast<unsigned>(teams - 1);
        __threadfence();
        is_last = atomicInc(counter, others) == others;
        if (is_last) __threadfence();
#endif
        return is_last;
    }
};

/// Kokkos gives each team a block of its own, so the block's static shared memory is the team's.
template <class Skeleton>
struct cuda_functor {
    Skeleton skeleton;

    __device__ void operator()(const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& member) const {
        __shared__ typename Skeleton::shared_memory shared;
        skeleton(cuda_team{member}, shared);
    }
};

/// A thread that needs nothing of its team but its place in it.
struct lone_thread {
    std::uint64_t place;

    WEFT_KERNEL_FUNCTION int64_t number() const { return static_cast<int64_t>(place / team_size); }
    WEFT_KERNEL_FUNCTION int thread() const { return static_cast<int>(place % team_size); }
};

template <class Skeleton>
struct lone_functor {
    Skeleton skeleton;

    __device__ void operator()(int64_t place) const {
        typename Skeleton::shared_memory unused{};
        skeleton(lone_thread{static_cast<std::uint64_t>(place)}, unused);
    }
};

struct cuda_device {
    static std::size_t cache_bytes() {
        static const auto bytes = static_cast<std::size_t>(Kokkos::Cuda().cuda_device_prop().l2CacheSize);
        return bytes;
    }

    template <class Skeleton>
    static void run(const Skeleton& skeleton, const team_step& step) {
        using bounds = Kokkos::LaunchBounds<team_size, Skeleton::resident_teams>;
        const cuda_turn turn;
        if constexpr (requires { requires Skeleton::threads_work_alone; }) {
            // Kokkos starts a range in less time than it does teams.
            using range = Kokkos::RangePolicy<Kokkos::Cuda, bounds, Kokkos::IndexType<int64_t>>;
            launch(Skeleton::name, range(turn.instance(), 0, step.teams * team_size),
                   lone_functor<Skeleton>{skeleton});
        } else {
            using teams = Kokkos::TeamPolicy<Kokkos::Cuda, bounds>;
            launch(Skeleton::name, teams(turn.instance(), static_cast<int>(step.teams), step.threads),
                   cuda_functor<Skeleton>{skeleton});
        }
    }

private:
    /// Without the hint, Kokkos passes larger functors through constant memory, and waits between launches.
    template <class Policy, class Functor>
    static void launch(const char* name, const Policy& policy, const Functor& functor) {
        Kokkos::parallel_for(
            name,
            Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
            functor);
    }
};

template <class Kernel>
using cuda_launcher = team_launcher<cuda_device, Kernel>;

}  // namespace kokkos

template <>
struct engine<backend::cuda> : team_sequence<backend::cuda, kokkos::cuda_launcher>,
                               kokkos::team_routines<kokkos::cuda_device>,
                               kokkos::thrust_sorting,
                               kokkos::cublas_products {
    static constexpr bool synchronous = false;

    /// Thrust scans along memory. Across it, a thread for each column keeps the accesses together.
    template <class Kernel>
    static void launch(const Kernel& work) {
        if constexpr (scans<Kernel>) {
            if (const Kernel ordered = arranged(work); Kernel::rank == 1 || source_of(ordered).op.axis == 0) {
                return kokkos::scan_lines_with_thrust(ordered);
            }
        }
        if constexpr (!scans<Kernel> || Kernel::rank > 1) team_sequence::launch(work);
    }

    static pool& memory() {
        // Never destroyed: static arrays may outlive any other static object.
        static pool& blocks = *[] {
            kokkos::require_running();
            auto* created = new pool({"cuda", acquire, release});
            Kokkos::push_finalize_hook([created] { created->close(); });
            return created;
        }();
        return blocks;
    }

    static void clear(const buffer& storage, std::size_t bytes) {
        kokkos::check_cuda(cudaMemsetAsync(storage.handle(), 0, bytes, kokkos::cuda_turn().stream()));
    }

    static void upload(const buffer& to, const void* from, std::size_t bytes) {
        copy(to.handle(), from, bytes);
    }

    static void download(void* to, const buffer& from, std::size_t first_byte, std::size_t bytes) {
        copy(to, static_cast<const std::byte*>(from.handle()) + first_byte, bytes);
    }

    static int64_t capacity() {
        kokkos::require_running();
        return static_cast<int64_t>(Kokkos::Cuda().cuda_device_prop().totalGlobalMem);
    }

    static void wait() { kokkos::check_cuda(cudaStreamSynchronize(stream_to_wait_for())); }

    static void require_usable(const void* borrowed, std::size_t element_bytes) {
        kokkos::require_running();
        cudaPointerAttributes attributes{};
        kokkos::check_cuda(cudaPointerGetAttributes(&attributes, borrowed));
        if (attributes.devicePointer != borrowed)
            throw backend_error(
                "wrap: the GPU cannot reach this memory. Wrap it for backend::cpu, and copy it with "
                "to<backend::cuda>");
        if (reinterpret_cast<std::uintptr_t>(borrowed) % element_bytes != 0)
            throw backend_error(
                text("wrap: the GPU needs these elements aligned to ", element_bytes, " bytes"));
    }

private:
    /// The turn ends here, so that other threads can queue work during the wait.
    static cudaStream_t stream_to_wait_for() { return kokkos::cuda_turn().stream(); }

    static void copy(void* to, const void* from, std::size_t bytes) {
        const cudaStream_t stream = stream_to_wait_for();
        kokkos::check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
        kokkos::check_cuda(cudaStreamSynchronize(stream));
    }

    static void* acquire(std::size_t bytes) {
        try {
            return Kokkos::CudaSpace().allocate("weft", bytes);
        } catch (const std::exception&) {
            return nullptr;
        }
    }

    static void release(void* block, std::size_t bytes) {
        Kokkos::CudaSpace().deallocate("weft", block, bytes);
    }
};

}  // namespace weft::detail

#endif
