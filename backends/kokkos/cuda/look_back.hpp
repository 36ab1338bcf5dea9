#pragma once

#include <weft/backends/kokkos/cuda/totals.hpp>

#include <cstdint>
#include <cstring>

// A scan of long lines in one launch (after Merrill and Garland, 2016). Each team publishes its chunk's
// total, and waits for those before it. Totals are also published for each 32 chunks, each 32 of those, and
// so on. A team adds up to 31 from each level in a fixed order, so the result repeats bit for bit.

namespace weft::detail::kokkos {

/// Each word is stored together with a flag, so that neither side needs a fence. It starts as zeros.
template <class T>
struct published_total {
    static constexpr int words = static_cast<int>(divide_up(sizeof(T), sizeof(std::uint32_t)));
    volatile std::uint64_t flagged[words];

    WEFT_KERNEL_FUNCTION void publish(const T& total) {
        std::uint32_t parts[words] = {};
        memcpy(parts, &total, sizeof total);
        WEFT_UNROLL
        for (int i = 0; i < words; ++i) flagged[i] = std::uint64_t{1} << 32 | parts[i];
    }

    WEFT_KERNEL_FUNCTION T awaited() const {
        std::uint32_t parts[words];
        for (std::uint64_t flags = 0; flags == 0;) {
            flags = 1;
            WEFT_UNROLL
            for (int i = 0; i < words; ++i) {
                const std::uint64_t word = flagged[i];
                parts[i] = static_cast<std::uint32_t>(word);
                flags &= word >> 32;
            }
        }
        T total;
        memcpy(&total, parts, sizeof total);
        return total;
    }
};

/// The total of the chunks before this team's, for each of its threads. `line` has two places for each chunk,
/// `own` counts only in thread 0, and `of_levels` has a place for each warp.
template <class Combine, class T, class Team>
WEFT_KERNEL_FUNCTION T looked_back(const Team& team, published_total<T>* line, int64_t chunk, const T& own,
                                   T* of_levels) {
    constexpr int bits = 5;
    static_assert(1 << bits == warp_size);
    // A group's total lies beside that of one of its last chunks.
    const auto place_of = [&](int level, int64_t group) -> published_total<T>& {
        return level == 0 ? line[2 * group] : line[2 * (((group + 1) << (bits * level)) - level) + 1];
    };
    const auto ends_group = [&](int level) {
        return ((chunk + 1) & ((int64_t{1} << (bits * level)) - 1)) == 0;
    };
    const int level = team.thread() / warp_size;
    const int lane = team.thread() % warp_size;
    const int64_t group = chunk >> (bits * level);
    if (team.thread() == 0) place_of(0, chunk).publish(own);
    T before = identity_of<Combine, T>();
    if (lane < group % warp_size) before = place_of(level, group - lane - 1).awaited();
    before = combine_sharers<Combine>(team, of_levels, 0, bits, before);
    // At once, since waiting for the other levels would chain each group to the one before.
    if (team.thread() == 0 && ends_group(1)) place_of(1, chunk >> bits).publish(Combine::apply(before, own));
    if (lane == 0) of_levels[level] = before;
    team.barrier();

    before = of_levels[0];
    WEFT_NO_UNROLL
    for (int next = 1; chunk >> (bits * next) != 0 || ends_group(next); ++next) {
        if (next > 1 && team.thread() == 0 && ends_group(next))
            place_of(next, chunk >> (bits * next)).publish(Combine::apply(before, own));
        before = Combine::apply(before, of_levels[next]);
    }
    return before;
}

}  // namespace weft::detail::kokkos
