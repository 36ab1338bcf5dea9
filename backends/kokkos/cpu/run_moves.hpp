#pragma once

#include <weft/backends/kokkos/cpu/shuffled_copy.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

namespace weft::detail::kokkos {

/// Moves from `Piece` to twice as many bytes, as two pieces that overlap.
template <std::size_t Piece>
void move_both_ends(std::byte* to, const std::byte* from, int64_t bytes) {
    const auto second = bytes - static_cast<int64_t>(Piece);
    std::memcpy(to, from, Piece);
    std::memcpy(to + second, from + second, Piece);
}

/// Of 2 bytes up to a cache line, for which a call would cost more than the move.
inline void move_short_run(std::byte* to, const std::byte* from, int64_t bytes) {
    bytes > 32   ? move_both_ends<32>(to, from, bytes)
    : bytes > 16 ? move_both_ends<16>(to, from, bytes)
    : bytes > 8  ? move_both_ends<8>(to, from, bytes)
    : bytes > 4  ? move_both_ends<4>(to, from, bytes)
                 : move_both_ends<2>(to, from, bytes);
}

/// Moves runs of bytes between a dense row and the offsets in a table.
class run_moves {
public:
    /// The table starts with one `row`'s offsets, and goes on with those of so many `rows`, each `pitch`
    /// further on. If it `gathers`, the dense row is written.
    run_moves(std::span<const std::uint32_t> row, int64_t run, int64_t pitch, int64_t rows, bool gathers)
        : table_(row.data()), run_(run), loop_(gathers ? loop_for<true>(run) : loop_for<false>(run)) {
        const int64_t bytes = std::ssize(row) * run;
        if (shuffled_copy::exists && gathers && rows > 1 && run < shuffled_copy::width &&
            bytes <= int64_t{shuffled_copy::longest_pattern})
            plan_shuffles(std::ssize(row), pitch, rows);
    }

    /// Takes `count` entries from `first` on.
    void run(std::byte* dense, std::byte* base, int64_t first, int64_t count) const {
        const int64_t done = count == all_ ? shuffled_ : 0;
        if (done > 0) shuffles_->run(dense, base);  // NOLINT(*-unchecked-optional-access)
        loop_(dense + done * run_, base, table_ + first + done, count - done, run_);
    }

private:
    using loop = void (*)(std::byte* dense, std::byte* base, const std::uint32_t* offsets, int64_t count,
                          int64_t run);

    void plan_shuffles(int64_t entries, int64_t pitch, int64_t rows) {
        const int64_t bytes = entries * run_;
        std::array<int64_t, shuffled_copy::longest_pattern> sources;  // NOLINT(*-member-init)
        for (int64_t byte = 0; byte != bytes; ++byte)
            sources[static_cast<std::size_t>(byte)] = table_[byte / run_] + byte % run_;
        shuffles_.emplace(std::span(sources).first(static_cast<std::size_t>(bytes)), pitch, rows);
        if (!shuffles_->beats_moves_of(run_)) return;
        all_ = rows * entries;
        shuffled_ = shuffles_->patterns() * entries;
    }

    template <bool Gathers>
    static loop loop_for(int64_t run) {
        return run == 1    ? move<Gathers, 1>
               : run == 2  ? move<Gathers, 2>
               : run == 4  ? move<Gathers, 4>
               : run == 8  ? move<Gathers, 8>
               : run == 16 ? move<Gathers, 16>
                           : move<Gathers, 0>;
    }

    /// A `Size` of 0 is any other.
    template <bool Gathers, std::size_t Size>
    static void move(std::byte* dense, std::byte* base, const std::uint32_t* offsets, int64_t count,
                     int64_t run) {
#if !defined(__CUDACC__)
#pragma GCC unroll 4
#endif
        for (int64_t j = 0; j < count; ++j) {
            std::byte* const own = dense + j * (Size == 0 ? run : int64_t{Size});
            std::byte* const to = Gathers ? own : base + offsets[j];
            const std::byte* const from = Gathers ? base + offsets[j] : own;
            if (Size == 0 && run <= cache_line) {
                move_short_run(to, from, run);
            } else {
                std::memcpy(to, from, Size == 0 ? static_cast<std::size_t>(run) : Size);
            }
        }
    }

    const std::uint32_t* table_;
    int64_t run_;
    loop loop_;
    std::optional<shuffled_copy> shuffles_;
    int64_t all_ = 0;       ///< the entries of a whole table, if it is shuffled
    int64_t shuffled_ = 0;  ///< how many of those are
};

}  // namespace weft::detail::kokkos
