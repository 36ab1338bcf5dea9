#pragma once

#include <weft/backends/kokkos/kernel/factors.hpp>

#include <array>
#include <cstddef>
#include <utility>

// Prefetching for sparse products.

namespace weft::detail::kokkos {

/// An operand of up to this size stays near the core, whatever the order of its gathers.
inline constexpr std::size_t cached_bytes = std::size_t{1} << 20;

/// Whether most of a sample of these columns fall on cache lines that the sample has not just touched.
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

/// For a matrix's columns, and its values if they lie in order. The hardware stops at each page's end.
template <class Factors>
void prefetch_entries([[maybe_unused]] const Factors& factors, [[maybe_unused]] int64_t entry) {
    if constexpr (!Factors::shifted) {
        constexpr std::size_t entries_ahead = 512;
        prefetch_cache_line(factors.columns + entry, entries_ahead * sizeof *factors.columns);
        if constexpr (std::is_pointer_v<decltype(Factors::stored)>)
            prefetch_cache_line(factors.stored + entry, entries_ahead * sizeof *factors.stored);
    }
}

/// What a block of a matrix-vector product gathers: elements of the operand, and values that are stored out
/// of order. Asking for what the processor already has slows a stencil by half, so each block decides for
/// itself.
template <class Factors>
class upcoming_gathers {
public:
    static constexpr int64_t batch = 4;

    upcoming_gathers(const Factors& factors, int64_t cols, int64_t first_row, int64_t last_row) {
        constexpr std::size_t bytes = sizeof(typename Factors::value_type);
        const int64_t first = factors.offsets[first_row];
        const int64_t count = factors.offsets[last_row] - first;
        of_operand_ = static_cast<std::size_t>(cols) > cached_bytes / bytes &&
                      are_scattered(factors.columns + first, count, bytes);
        of_values_ = gathers_values && count > followed_streams * (last_row - first_row);
        last_batch_ = first + count - batch;
    }

    [[nodiscard]] bool are_worth_fetching() const { return of_operand_ || of_values_; }

    /// Asks for a batch that lies some way past `entry`.
    template <class Line>
    void fetch(const Factors& factors, const Line& operand, int64_t entry) const {
        const int64_t later = entry + distance;
        if (later > last_batch_) return;
        for (int64_t i = 0; of_operand_ && i < batch; ++i) operand.prefetch(factors.columns[later + i], 1);
        if constexpr (gathers_values) {
            fault_note ignored;
            const auto stored = open_line(factors.stored, per_axis<1>{}, ignored);
            for (int64_t i = 0; of_values_ && i < batch; ++i) stored.prefetch(later + i, 1);
        }
    }

private:
    static constexpr bool gathers_values = !std::is_pointer_v<decltype(Factors::stored)>;
    static constexpr int64_t distance = 128;

    /// Each entry of a transposed matrix's row has its value in another stream.
    static constexpr int64_t followed_streams = 12;

    int64_t last_batch_;
    bool of_operand_;
    bool of_values_;
};

}  // namespace weft::detail::kokkos
