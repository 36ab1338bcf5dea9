#pragma once

#include <weft/backends/gpu/step.hpp>
#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/kernel/routine_arguments.hpp>
#include <weft/backends/kokkos/kernel/writers.hpp>

#include <algorithm>
#include <cstring>

// Runs the routines of detail/sparse/routine.hpp on a GPU, and provides the atomics that they use.

namespace weft::detail::kokkos {

/// Compare-and-swap, which returns the old value. Without a GPU, a team's threads take turns, and nothing
/// need be atomic.
template <class Word>
WEFT_KERNEL_FUNCTION Word exchange_if(Word* address, Word expected, Word desired) {
#if defined(__CUDA_ARCH__)
    if constexpr (sizeof(Word) < sizeof(int)) {
        return Kokkos::atomic_compare_exchange(address, expected, desired);
    } else {
        using bits = std::conditional_t<sizeof(Word) == sizeof(int), unsigned, unsigned long long>;
        return static_cast<Word>(atomicCAS(reinterpret_cast<bits*>(address), static_cast<bits>(expected),
                                           static_cast<bits>(desired)));
    }
#else
    return *address == expected ? std::exchange(*address, desired) : *address;
#endif
}

/// `*address = Combine(*address, value)`, atomically.
template <class Combine, class T>
WEFT_KERNEL_FUNCTION void combine_at(T* address, T value) {
    if constexpr (std::is_same_v<T, bool>) {
        // A combiner of bools is AND or OR, so one value changes nothing and the other decides.
        if (value != identity_of<Combine, bool>()) *address = value;
    } else if constexpr (is_addition<Combine>) {
        add_at(address, value);
    } else {
#if defined(__CUDA_ARCH__)
        using bits = std::conditional_t<sizeof(T) == 8, std::int64_t,
                                        std::conditional_t<sizeof(T) == 4, std::int32_t, T>>;
        bits* word = reinterpret_cast<bits*>(address);
        for (bits seen = *word;;) {
            T held;
            memcpy(&held, &seen, sizeof held);
            held = Combine::apply(held, value);
            bits wanted;
            memcpy(&wanted, &held, sizeof held);
            const bits expected = seen;
            if (wanted == expected || (seen = exchange_if(word, expected, wanted)) == expected) return;
        }
#else
        *address = Combine::apply(*address, value);
#endif
    }
}

/// What a routine may ask of its team. The addresses are in shared memory, except for `add_term`'s, and
/// perhaps `set_bits`'s.
template <class Team, class Semiring>
struct routine_team {
    const Team& threads;

    /// Orders global memory too.
    friend WEFT_KERNEL_FUNCTION void barrier_of(const routine_team& team) { team.threads.barrier(); }

    /// Stores `key` in the slot if that is empty (-1), and returns what it held.
    template <class Word>
    friend WEFT_KERNEL_FUNCTION Word claim(const routine_team& /*team*/, Word* slot, Word key) {
        const Word seen = *static_cast<volatile Word*>(slot);
        return seen != -1 ? seen : exchange_if(slot, Word{-1}, key);
    }

    /// Adds 1, and returns what it held.
    template <class Word>
    friend WEFT_KERNEL_FUNCTION Word count_in(const routine_team& /*team*/, Word* counter) {
#if defined(__CUDA_ARCH__)
        // A 32-bit add serves any Word: the counts are small and the device is little-endian.
        return atomicAdd(reinterpret_cast<int*>(counter), 1);
#else
        return (*counter)++;
#endif
    }

    friend WEFT_KERNEL_FUNCTION void set_bits(const routine_team& /*team*/, int* word, int bits) {
#if defined(__CUDA_ARCH__)
        atomicOr(word, bits);
#else
        *word |= bits;
#endif
    }

    friend WEFT_KERNEL_FUNCTION void lower_to(const routine_team& /*team*/, int* word, int value) {
#if defined(__CUDA_ARCH__)
        atomicMin(word, value);
#else
        *word = smaller(*word, value);
#endif
    }

    friend WEFT_KERNEL_FUNCTION int count_bits(const routine_team& /*team*/, unsigned bits) {
        return count_ones(bits);
    }

    template <class T>
    friend WEFT_KERNEL_FUNCTION void add_term(const routine_team& /*team*/, T* sum, T a, T b) {
        combine_at<typename Semiring::add, T>(sum, Semiring::multiply::apply(a, b));
    }
};

template <class Routine, class Arguments>
struct routine_by_shares {
    static constexpr const char* name = Routine::name;
    static constexpr int resident_teams = 4;
    static constexpr bool threads_work_alone = true;

    struct shared_memory {};

    int64_t items;
    int rounds;  ///< the shares that each thread takes
    Arguments arguments;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& /*shared*/) const {
        constexpr int64_t grain = Routine::grain;
        int64_t number = team.number() * rounds * team_size + team.thread();
        WEFT_NO_UNROLL
        for (int round = 0; round < rounds && number * grain < items; ++round, number += team_size) {
            const share own{number, number * grain,
                            grain == 1 ? number + 1 : smaller(items, (number + 1) * grain)};
            run(own, std::make_index_sequence<Arguments::size>{});
        }
    }

    template <std::size_t... I>
    WEFT_KERNEL_FUNCTION void run(const share& own, std::index_sequence<I...> /*arguments*/) const {
        Routine::run(own, item_of<I>(arguments)...);
    }
};

template <class Routine, class Arguments>
struct routine_by_teams {
    static constexpr const char* name = Routine::name;
    static constexpr int resident_teams = Routine::shared_words < 1024 ? 8 : 6;

    struct shared_memory {
        typename Routine::word words[Routine::shared_words];
    };

    Arguments arguments;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        run(routine_team<Team, typename types_of<Routine>::semiring>{team}, shared,
            std::make_index_sequence<Arguments::size>{});
    }

    template <class Team, std::size_t... I>
    WEFT_KERNEL_FUNCTION void run(const Team& team, shared_memory& shared,
                                  std::index_sequence<I...> /*arguments*/) const {
        Routine::run(team, team.threads.number(), team.threads.thread(), shared.words,
                     item_of<I>(arguments)...);
    }
};

/// The part of an engine that runs routines through `Device::run(skeleton, step)`.
template <class Device>
struct team_routines {
    template <class Routine>
    static constexpr int64_t grain = Routine::grain;

    static bool works_in_teams() { return true; }

    template <class Routine, class... Arguments>
    static void run(int64_t items, const Arguments&... given) {
        const auto arguments = make_bundle(lowered(given)...);
        using bundled = std::remove_const_t<decltype(arguments)>;
        if constexpr (runs_in_teams<Routine>) {
            Device::run(routine_by_teams<Routine, bundled>{arguments}, {.teams = items});
        } else {
            // Threads of a large launch take several shares: starting a team takes longer than copying an
            // element with each of its threads.
            constexpr int64_t ample_teams = 4096;
            const int64_t teams = divide_up(items, Routine::grain * team_size);
            const auto rounds = static_cast<int>(std::clamp<int64_t>(teams / ample_teams, 1, 8));
            Device::run(routine_by_shares<Routine, bundled>{items, rounds, arguments},
                        {.teams = divide_up(teams, rounds)});
        }
    }
};

}  // namespace weft::detail::kokkos
