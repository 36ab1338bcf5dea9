#pragma once

#include <weft/backends/gpu/tuning.hpp>
#include <weft/detail/core/portability.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <cstddef>
#include <cstdint>

// A kernel that does much with each element, or has few threads, keeps too few loads in flight to fill the
// memory's bandwidth. Where its teams go through an array in order, each asks the second-level cache for the
// share of a later one.

namespace weft::detail::kokkos {

struct read_ahead {
    static constexpr int fraction_bits = 12;
    static constexpr std::uintptr_t sector = 32;

    std::uintptr_t first = 0;
    std::uintptr_t last = 0;  ///< the highest address at which a share may start
    std::uint32_t step = 0;   ///< the bytes from team to team, with `fraction_bits`
    std::uint32_t share = 0;

    /// For the array that is furthest ahead among those that fill all `positions`. It may ask for nothing.
    static read_ahead of(const kernel& work, int64_t positions, int64_t teams, std::size_t cache_bytes) {
        read_ahead best;
        for (const operand& each : work.operands) {
            const int64_t bytes = span_in_order(each, positions) * each.element_bytes();
            if (bytes <= larger(static_cast<int64_t>(cache_bytes), 2 * bytes_read_ahead) ||
                bytes / teams > most_team_bytes_read_ahead)
                continue;
            const auto start = reinterpret_cast<std::uintptr_t>(each.storage->handle()) +
                               static_cast<std::uintptr_t>(each.offset * each.element_bytes());
            const auto own =
                static_cast<std::uint32_t>(divide_up(bytes / teams, int64_t{sector}) + 1) * sector;
            // Wider results take more of the time and of the cache.
            const std::uintptr_t ahead =
                start + bytes_read_ahead * static_cast<std::uintptr_t>(each.element_bytes()) /
                            larger(work.type->widest_element, static_cast<std::size_t>(each.element_bytes()));
            if (ahead > best.first)
                best = {ahead, start + static_cast<std::uintptr_t>(bytes) - own,
                        static_cast<std::uint32_t>((bytes << fraction_bits) / teams),
                        static_cast<std::uint32_t>(own)};
        }
        return best;
    }

    /// Before Hopper, no one instruction asks for a whole share, and this does nothing.
    template <class Team>
    WEFT_KERNEL_FUNCTION void ask([[maybe_unused]] const Team& team) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
        if (team.thread() != 0 || share == 0) return;
        const std::uintptr_t start =
            first + (std::uintptr_t{static_cast<std::uint32_t>(team.number())} * step >> fraction_bits);
        if (start <= last)
            asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(start & -sector), "r"(share));
#endif
    }

private:
    /// 0 unless it is read in the order of memory, with few gaps.
    static int64_t span_in_order(const operand& each, int64_t positions) {
        if (!each.is_load() || each.is(role::target | role::local) || each.type->gathers > 0 ||
            each.elements() != positions)
            return 0;
        int64_t span = 1;
        for (const dimension& along : each.axes()) {
            if (along.extent > 1 && along.stride < span) return 0;
            span += (along.extent - 1) * along.stride;
        }
        return span <= positions + positions / 8 ? span : 0;
    }
};

template <class Skeleton>
struct reading_ahead : Skeleton {
    read_ahead ahead;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, typename Skeleton::shared_memory& shared) const {
        ahead.ask(team);
        Skeleton::operator()(team, shared);
    }
};

}  // namespace weft::detail::kokkos
