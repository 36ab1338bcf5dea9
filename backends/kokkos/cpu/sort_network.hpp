#pragma once

#include <weft/backends/kokkos/cpu/transpose.hpp>
#include <weft/detail/runtime/memory/engine.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <span>
#include <vector>

namespace weft::detail::kokkos {

/// Sorts several short lines at once, one to a lane, with a bitonic network. Lines are transposed into rows
/// of a register each, so a comparison needs no shuffle and no branch.
template <class B, std::unsigned_integral Word>
class sorting_network {
    static constexpr int side = square_side<sizeof(Word)>;
    static constexpr int64_t in_register = register_bytes / sizeof(Word);

public:
    static constexpr int lines = static_cast<int>(larger<int64_t>(in_register, side));

    /// Of the lines for which it beats a radix sort. Its work for an element grows with their length.
    static constexpr int64_t longest = 4 * in_register * in_register * in_register;

    explicit sorting_network(int64_t length)
        : length_(length),
          columns_(larger<int64_t>(length, side)),
          padded_(static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(larger(columns_, held))))),
          words_(allocate<B, Word>(lines * length + side)),
          rows_(allocate<B, row>(padded_)),
          starts_(zeros_on_host<int64_t>(static_cast<std::size_t>(lines + columns_))) {
        std::fill_n(words(), lines * length + side, Word{});
        std::fill_n(static_cast<Word*>(rows_.handle()), lines * padded_, ~Word{0});
        int64_t* start = starts_.data();
        for (int64_t line = 0; line < lines; ++line) *start++ = line * length * int64_t{sizeof(Word)};
        for (int64_t column = 0; column < columns_; ++column) *start++ = column * int64_t{sizeof(row)};
    }

    /// The lines, one after another.
    [[nodiscard]] Word* words() const { return static_cast<Word*>(words_.handle()); }

    /// Lines that are shorter than a transposed square are read and written with the start of the next.
    void sort() const {
        auto* const as_lines = static_cast<std::byte*>(words_.handle());
        auto* const as_rows = static_cast<std::byte*>(rows_.handle());
        const auto line_starts = std::span(starts_).first(lines);
        const auto row_starts = std::span(starts_).subspan(lines);
        transpose(as_lines, line_starts, as_rows, row_starts);
        std::fill_n(word_in_row(length_), lines * (columns_ - length_), ~Word{0});
        sort_rows(0, padded_);
        transpose(as_rows, row_starts, as_lines, line_starts);
    }

private:
    using row = pack<Word, lines>;

    /// The last squares overlap those before them.
    static void transpose(const std::byte* from, std::span<const int64_t> from_rows, std::byte* to,
                          std::span<const int64_t> to_rows) {
        constexpr int64_t bytes = sizeof(Word);
        for (int64_t down = 0; down < std::ssize(from_rows); down += side) {
            const int64_t i = smaller(down, std::ssize(from_rows) - side);
            for (int64_t across = 0; across < std::ssize(to_rows); across += side) {
                const int64_t j = smaller(across, std::ssize(to_rows) - side);
                transpose_square<sizeof(Word), side>(from + j * bytes, from_rows.data() + i, to + i * bytes,
                                                     to_rows.data() + j);
            }
        }
    }

    /// The rows that stay in registers through three steps.
    static constexpr int64_t held = 8;

    [[nodiscard]] Word* word_in_row(int64_t number) const {
        return static_cast<Word*>(rows_.handle()) + number * lines;
    }

    [[gnu::always_inline]] static void order(row& low, row& high) {
        const row a = low;
        const row b = high;
        if constexpr (!has_registers) {
            for (int lane = 0; lane < lines; ++lane) {
                low[lane] = smaller(a[lane], b[lane]);
                high[lane] = larger(a[lane], b[lane]);
            }
        } else {
            low = b < a ? b : a;
            high = b < a ? a : b;
        }
    }

    /// Compares each row with the one whose number differs in the bits of `Partner`, and then with ever
    /// nearer ones.
    template <int Count, int Partner>
    [[gnu::always_inline]] static void order_from(row* rows) {
        WEFT_UNROLL
        for (int i = 0; i < Count; ++i) {
            if (i < (i ^ Partner)) order(rows[i], rows[i ^ Partner]);
        }
        if constexpr (Partner > 1)
            order_from<Count, static_cast<int>(std::bit_floor(unsigned{Partner}) / 2)>(rows);
    }

    enum class state { bitonic, two_runs, unsorted };

    /// The first steps of sorting `Count * gap` rows, which leave `Count` bitonic parts in order.
    template <int Count, state From>
    static void split(Word* first, int64_t gap) {
        for (int64_t i = 0; i < gap; ++i) {
            const int64_t mirrored = From == state::two_runs ? gap - 1 - i : i;
            const auto place = [&](int j) {
                return first + (j * gap + (2 * j < Count ? i : mirrored)) * lines;
            };
            row rows[Count];
            WEFT_UNROLL
            for (int j = 0; j < Count; ++j) std::memcpy(&rows[j], place(j), sizeof(row));
            if constexpr (From == state::unsorted) {
                order_from<Count, 1>(rows);
                order_from<Count, 3>(rows);
            }
            order_from<Count, From == state::bitonic ? Count / 2 : Count - 1>(rows);
            WEFT_UNROLL
            for (int j = 0; j < Count; ++j) std::memcpy(place(j), &rows[j], sizeof(row));
        }
    }

    /// Padding never moves, so parts that hold nothing else are skipped.
    template <state From>
    void merge_rows(int64_t first, int64_t count) const {
        // The odd steps come first, so that the last ones fill the registers.
        const int odd_steps = std::countr_zero(static_cast<std::uint64_t>(count)) % 3;
        const int64_t gap = count >> (odd_steps == 0 ? 3 : odd_steps);
        if (odd_steps == 0) split<held, From>(word_in_row(first), gap);
        if (odd_steps == 1) split<2, From>(word_in_row(first), gap);
        if (odd_steps == 2) split<4, From>(word_in_row(first), gap);
        if (gap == 1) return;
        for (int64_t part = first; part < smaller(first + count, length_); part += gap) {
            if (gap == held) {
                split<held, state::bitonic>(word_in_row(part), 1);
            } else {
                merge_rows<state::bitonic>(part, gap);
            }
        }
    }

    void sort_rows(int64_t first, int64_t count) const {
        if (count == held) return split<held, state::unsorted>(word_in_row(first), 1);
        sort_rows(first, count / 2);
        if (first + count / 2 >= length_) return;
        sort_rows(first + count / 2, count / 2);
        merge_rows<state::two_runs>(first, count);
    }

    int64_t length_;
    int64_t columns_;
    int64_t padded_;
    buffer words_;
    buffer rows_;
    std::vector<int64_t> starts_;  ///< in bytes: of each line, and then of each row
};

}  // namespace weft::detail::kokkos
