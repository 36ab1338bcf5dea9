#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

#include <array>
#include <cstddef>
#include <utility>

// Software prefetching for SpMV and SpMM.

namespace weft::detail::kokkos {

/// Whether gathers at these columns have poor locality: most of a sample miss a tiny simulated cache.
template <class Index>
[[gnu::noinline]] bool are_scattered(const Index* columns, int64_t count, std::size_t element_bytes) {
    constexpr int64_t sample = 128;
    if (count < 8 * sample) return false;
    std::array<std::size_t, 61> recent{};  // a prime, since strides are often powers of two
    int64_t misses = 0;
    for (int64_t i = count / 2; i < count / 2 + sample; ++i) {
        const std::size_t line = static_cast<std::size_t>(columns[i]) * element_bytes / 64;
        if (std::exchange(recent[line % recent.size()], line) != line) ++misses;
    }
    return 2 * misses > sample;
}

/// Whether gathers at these columns are worth prefetching, in an operand with `extent` elements of that size.
template <class Index>
bool are_far_apart(const Index* columns, int64_t count, int64_t extent, std::size_t element_bytes) {
    return static_cast<std::size_t>(extent) > caches().cached_bytes / element_bytes &&
           are_scattered(columns, count, element_bytes);
}

/// Whether a matrix is too large for the last-level cache. `steps` is its entries plus its rows.
template <class Factors>
bool comes_from_memory(int64_t steps) {
    return static_cast<std::size_t>(steps) >
           caches().last_cache_bytes /
               (sizeof(typename Factors::index_type) + sizeof(typename Factors::stored_type));
}

/// For an array that is read in order: the hardware prefetcher stops at each page boundary.
template <class T>
void prefetch_in_order(const T* place) {
    constexpr std::size_t elements_ahead = 512;
    prefetch_cache_line(place, elements_ahead * sizeof(T));
}

/// For a matrix's columns, and its values if they lie in order.
template <class Factors>
void prefetch_entries([[maybe_unused]] const Factors& factors, [[maybe_unused]] int64_t entry) {
    if constexpr (!Factors::shifted) {
        prefetch_in_order(factors.columns + entry);
        if constexpr (!Factors::gathers_values) prefetch_in_order(factors.stored + entry);
    }
}

/// Prefetches what a block of an SpMV gathers: elements of the vector, and values that are stored out of
/// order. Prefetching what is already cached slows a stencil by half, so each block decides for itself.
template <class Factors>
class upcoming_gathers {
public:
    static constexpr int64_t batch = 4;

    upcoming_gathers() = default;

    upcoming_gathers(const Factors& factors, int64_t cols, int64_t first_row, int64_t last_row) {
        const int64_t first = factors.offsets[first_row];
        const int64_t count = factors.offsets[last_row] - first;
        of_operand_ =
            are_far_apart(factors.columns + first, count, cols, sizeof(typename Factors::value_type));
        of_values_ = Factors::gathers_values && count > followed_streams * (last_row - first_row);
        last_batch_ = first + count - batch;
    }

    [[nodiscard]] bool are_worth_fetching() const { return of_operand_ || of_values_; }

    /// Prefetches for a batch of entries, `gathers_ahead` past `entry`.
    template <class Line>
    void fetch(const Factors& factors, const Line& operand, int64_t entry) const {
        const int64_t later = entry + gathers_ahead;
        if (later > last_batch_) return;
        for (int64_t i = 0; of_operand_ && i < batch; ++i) operand.prefetch(factors.columns[later + i], 1);
        if constexpr (Factors::gathers_values) {
            fault_note ignored;
            const auto stored = open_line(factors.stored, per_axis<1>{}, ignored);
            for (int64_t i = 0; of_values_ && i < batch; ++i) stored.prefetch(later + i, 1);
        }
    }

private:
    /// About how many streams the hardware prefetcher follows. In a row of a transposed matrix, each value
    /// comes from a different stream.
    static constexpr int64_t followed_streams = 12;

    int64_t last_batch_ = 0;
    bool of_operand_ = false;
    bool of_values_ = false;
};

}  // namespace weft::detail::kokkos
