#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/cpu/element_bins.hpp>
#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/detail/core/backend.hpp>
#include <weft/detail/core/statistics.hpp>

#include <limits>
#include <memory>

namespace weft::detail::kokkos {

/// A scatter of `count` items to an array of `length`, which may go through bins: see element_bins.hpp.
struct binned_scatter {
    std::byte* origin;
    int64_t length;
    int64_t item_bytes;
    int64_t count;
    function_ref<void(element_bins&, int64_t first, int64_t count)> deal;
    function_ref<void(const std::byte* entries, int64_t count)> put;

    /// False, with nothing done, unless bins pay.
    [[nodiscard]] bool ran() const {
        if (length > std::numeric_limits<element_bins::place>::max() || count < block_size ||
            static_cast<std::size_t>(length * item_bytes) <= caches().last_cache_bytes ||
            count < length * item_bytes / cache_line)
            return false;

        const auto parts = smaller<int64_t>(worker_count(), count / block_size);
        element_bins::layout sizes{.origin = origin,
                                   .shift = 0,
                                   .bins = length,
                                   .entry_bytes = item_bytes + int64_t{sizeof(element_bins::place)},
                                   .most_entries = 0};
        while (sizes.bins > element_bins::most_bins) sizes.bins = ((length - 1) >> ++sizes.shift) + 1;
        // The entries of a round take about twice the target's bytes at most.
        const int64_t rounds =
            divide_up(count, larger(least_shared_scatter, 2 * length * item_bytes / sizes.entry_bytes));
        sizes.most_entries = divide_up(count, rounds * parts);
        constexpr int64_t head = divide_up(int64_t{sizeof(element_bins)}, cache_line) * cache_line;
        const int64_t pitch = head + sizes.bytes();
        buffer room;
        try {
            room = buffer(host_memory::memory(), static_cast<std::size_t>(parts * pitch));
        } catch (const memory_error&) {
            return false;  // a `fuse` counts on a scatter's needing no memory
        }
        const auto bins_of = [&](int64_t part) {
            return reinterpret_cast<element_bins*>(static_cast<std::byte*>(room.handle()) + part * pitch);
        };
        const auto emptied = [&](int64_t part) {
            return std::construct_at(bins_of(part), sizes,
                                     reinterpret_cast<std::byte*>(bins_of(part)) + head);
        };
        if (!fills_many(*emptied(0))) return false;

        for (int64_t round = 0; round != rounds; ++round) {
            counters<backend::cpu>().launches += 2;
            run_blocks("weft::scatter", parts, [&](int64_t part) {
                const int64_t first = (round * parts + part) * sizes.most_entries;
                element_bins& own = *emptied(part);
                if (first < count) deal(own, first, smaller(sizes.most_entries, count - first));
            });
            run_blocks("weft::empty_bins", sizes.bins, [&](int64_t bin) {
                int64_t entries = 0;
                for (int64_t part = 0; part != parts; ++part) entries += bins_of(part)->entries_in(bin);
                // Cache lines come from memory much faster in order.
                const int64_t bytes = item_bytes << sizes.shift;
                const bool is_full = entries >= bytes / larger(cache_line, 2 * item_bytes);
                for (int64_t byte = 0; is_full && byte < bytes; byte += cache_line)
                    prefetch_cache_line(origin, static_cast<std::size_t>(bin * bytes + byte));
                for (int64_t part = 0; part != parts; ++part) bins_of(part)->for_entries(bin, put);
            });
        }
        return true;
    }

private:
    /// Whether a sample of the items goes to many bins. Otherwise the hardware follows them.
    bool fills_many(element_bins& bins) const {
        constexpr int64_t sample = 256;
        deal(bins, (count - sample) / 2, sample);
        return bins.used() > followed_streams;
    }
};

}  // namespace weft::detail::kokkos
