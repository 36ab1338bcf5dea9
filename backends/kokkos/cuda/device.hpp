#pragma once

#include <weft/backends/kokkos/runtime.hpp>

#if defined(KOKKOS_ENABLE_CUDA)

#include <weft/backends/gpu/segment_grid.hpp>
#include <weft/backends/gpu/step.hpp>
#include <weft/backends/kokkos/cuda/multiprocessor.hpp>
#include <weft/backends/kokkos/cuda/turn.hpp>
#include <weft/detail/core/backend.hpp>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

// Launches this folder's skeletons on a GPU, through Kokkos.

namespace weft::detail::kokkos {

struct cuda_team {
    const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& member;

    WEFT_KERNEL_FUNCTION int64_t number() const { return member.league_rank(); }
    WEFT_KERNEL_FUNCTION int count() const { return member.league_size(); }
    WEFT_KERNEL_FUNCTION int thread() const { return member.team_rank(); }
    WEFT_KERNEL_FUNCTION int threads() const { return member.team_size(); }

    /// team_barrier() would first ask at run time whether the team is a whole block.
    WEFT_KERNEL_FUNCTION void barrier() const { KOKKOS_IF_ON_DEVICE((__syncthreads();)) }

    /// The value of the thread of this warp whose number differs in these bits. All of them must call this.
    template <class T>
    WEFT_KERNEL_FUNCTION T from_lane(T value, int bits) const {
        return shuffled<false>(value, bits);
    }

    /// Likewise of the thread that is `back` places before this one, or its own if the warp has none there.
    template <class T>
    WEFT_KERNEL_FUNCTION T from_earlier_lane(T value, int back) const {
        return shuffled<true>(value, back);
    }

    template <bool Up, class T>
    WEFT_KERNEL_FUNCTION static T shuffled(T value, [[maybe_unused]] int by) {
#if defined(__CUDA_ARCH__)
        unsigned words[divide_up(sizeof(T), sizeof(unsigned))] = {};
        memcpy(words, &value, sizeof value);
        WEFT_UNROLL
        for (unsigned& word : words)
            word = Up ? __shfl_up_sync(~0U, word, static_cast<unsigned>(by)) : __shfl_xor_sync(~0U, word, by);
        memcpy(&value, words, sizeof value);
#endif
        return value;
    }

    /// All threads of this warp must call this.
    WEFT_KERNEL_FUNCTION bool any_in_warp(bool flag) const {
#if defined(__CUDA_ARCH__)
        flag = __any_sync(~0U, flag);
#endif
        return flag;
    }

    WEFT_KERNEL_FUNCTION unsigned next_ticket(unsigned* counter) const {
        return Kokkos::atomic_fetch_add(counter, 1U);
    }

    /// Atomically counts this team as one of `teams`, and returns whether it is the last. The last sees what
    /// the others wrote before they arrived, and resets the counter to 0.
    WEFT_KERNEL_FUNCTION bool arrives_last([[maybe_unused]] unsigned* counter,
                                           [[maybe_unused]] int teams) const {
        bool is_last = false;
#if defined(__CUDA_ARCH__)
        const auto others = static_cast<unsigned>(teams - 1);
#if __CUDA_ARCH__ >= 700
        // Two whole fences would take a tenth of a small reduction's time.
        unsigned before = 0;
        asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                     : "=r"(before)
                     : "l"(counter), "r"(others)
                     : "memory");
        is_last = before == others;
#else
        __threadfence();
        is_last = atomicInc(counter, others) == others;
        if (is_last) __threadfence();
#endif
#endif
        return is_last;
    }
};

/// Kokkos calls a functor in a loop, in case the grid is smaller than the work. It never is, and the loop
/// would cost a short kernel a third of its instructions, and others the registers for what is hoisted out of
/// it.
[[noreturn]] __device__ __forceinline__ void end_thread() {
    asm volatile("exit;" : : : "memory");
    __builtin_unreachable();
}

/// From Hopper on, a replay starts a kernel as the teams of the one before it end. This waits until all have
/// ended and their stores can be seen. In a plain launch it does nothing. An earlier start is slower.
__device__ __forceinline__ void await_earlier_launch() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" : : : "memory");
#endif
}

/// Kokkos gives each team a block of its own, so the block's static shared memory is the team's.
template <class Skeleton>
struct cuda_functor {
    Skeleton skeleton;

    __device__ void operator()(const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& member) const {
        __shared__ typename Skeleton::shared_memory shared;
        if (gridDim.x < static_cast<unsigned>(member.league_size())) __trap();
        await_earlier_launch();
        skeleton(cuda_team{member}, shared);
        end_thread();
    }
};

/// Stands in for the team in a skeleton that uses no barriers or shared memory.
struct lone_thread {
    std::uint64_t place;

    WEFT_KERNEL_FUNCTION int64_t number() const { return static_cast<int64_t>(place / team_size); }
    WEFT_KERNEL_FUNCTION int thread() const { return static_cast<int>(place % team_size); }
};

template <class Skeleton>
struct lone_functor {
    Skeleton skeleton;
    unsigned teams;

    __device__ void operator()(int64_t place) const {
        typename Skeleton::shared_memory unused{};
        if (gridDim.x < teams) __trap();
        await_earlier_launch();
        skeleton(lone_thread{static_cast<std::uint64_t>(place)}, unused);
        end_thread();
    }
};

/// A team that has a multiprocessor to itself.
struct resident_team {
    __device__ int64_t number() const { return blockIdx.x; }
    __device__ int count() const { return static_cast<int>(gridDim.x); }
    __device__ int thread() const { return static_cast<int>(threadIdx.x); }
    __device__ int threads() const { return resident_team_size; }
    __device__ void barrier() const { __syncthreads(); }

    template <class T>
    __device__ T from_earlier_lane(T value, int back) const {
        return cuda_team::shuffled<true>(value, back);
    }
};

template <class Skeleton>
__global__ __launch_bounds__(resident_team_size, 1) void resident_kernel(const Skeleton skeleton) {
    extern __shared__ uint4 resident_memory[];
    await_earlier_launch();
    skeleton(resident_team{}, *reinterpret_cast<typename Skeleton::shared_memory*>(resident_memory));
}

struct cuda_device {
    static constexpr bool adds_packs = target_multiprocessor.adds_packs;

    static const cudaDeviceProp& properties() {
        static const cudaDeviceProp found = (require_running(), Kokkos::Cuda().cuda_device_prop());
        return found;
    }

    static std::size_t cache_bytes() { return static_cast<std::size_t>(properties().l2CacheSize); }

    template <class Skeleton>
    static void run(const Skeleton& skeleton, const team_step& step) {
        constexpr int resident = target_multiprocessor.resident_teams(
            Skeleton::resident_teams, sizeof(typename Skeleton::shared_memory));
        using bounds = Kokkos::LaunchBounds<team_size, resident>;
        const cuda_turn turn(queued_work::skeleton);
        if constexpr (requires { requires Skeleton::threads_work_alone; }) {
            // Kokkos launches a RangePolicy faster than a TeamPolicy.
            using range = Kokkos::RangePolicy<Kokkos::Cuda, bounds, Kokkos::IndexType<int64_t>>;
            launch(Skeleton::name, range(turn.instance(), 0, step.teams * team_size),
                   lone_functor<Skeleton>{skeleton, static_cast<unsigned>(teams_of<backend::cuda>(step))});
        } else {
            using teams = Kokkos::TeamPolicy<Kokkos::Cuda, bounds>;
            launch(Skeleton::name, teams(turn.instance(), teams_of<backend::cuda>(step), step.threads),
                   cuda_functor<Skeleton>{skeleton});
        }
    }

    static resident_room room_of_residents() {
        return {
            properties().multiProcessorCount,
            static_cast<int64_t>(properties().sharedMemPerMultiprocessor >> 10) * hot_sixteenths / 16 << 10};
    }

    /// Each team has `count` of the skeleton's `shared_memory`. Kokkos would refuse it more than 48 KB.
    template <class Skeleton>
    static void run_resident(const Skeleton& skeleton, const team_step& step, int64_t count) {
        const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(typename Skeleton::shared_memory);
        const cuda_turn turn(queued_work::skeleton);
        const shown_to_tools shown(Skeleton::name);
        with_room([&] {
            check_cuda(cudaFuncSetAttribute(resident_kernel<Skeleton>,
                                            cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            static_cast<int>(room_of_residents().bytes)));
            resident_kernel<Skeleton>
                <<<static_cast<unsigned>(step.teams), resident_team_size, bytes, turn.stream()>>>(skeleton);
            check_cuda(cudaGetLastError());
        });
    }

private:
    /// Without the hint, Kokkos passes larger functors through constant memory, and waits between launches.
    template <class Policy, class Functor>
    static void launch(const char* name, const Policy& policy, const Functor& functor) {
        with_room([&] {
            try {
                Kokkos::parallel_for(name,
                                     Kokkos::Experimental::require(
                                         policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                                     functor);
            } catch (const std::runtime_error& refusal) {
                check_cuda(cudaGetLastError());  // Kokkos's first query about a kernel may load it, and fail
                throw backend_error(text("cuda: ", refusal.what()));
            }
            // Kokkos does not ask whether the kernel started, and no later wait would tell.
            check_cuda(cudaGetLastError());
        });
    }
};

}  // namespace weft::detail::kokkos

#endif
