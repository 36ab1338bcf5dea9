#pragma once

#include <weft/backends/kokkos/cpu/tile_prefetcher.hpp>
#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/load_store.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

// Transposes a tile in squares with rows of 16 bytes, within which every processor interleaves lanes in one
// instruction. A wider register holds two squares side by side.

namespace weft::detail::kokkos {

inline constexpr int square_bytes = 16;

#if defined(__AVX2__) && !defined(__CUDACC__)
inline constexpr int most_squares = 2;
#else
inline constexpr int most_squares = 1;
#endif

/// Whether the source's rows may have a step of 2. Narrower elements would need shuffles that SSE2 lacks.
constexpr bool takes_steps(int64_t element_bytes) { return element_bytes >= 4 || most_squares > 1; }

template <int Bytes>
using square_lane = std::conditional_t<(Bytes < 4), std::conditional_t<Bytes == 1, std::int8_t, std::int16_t>,
                                       std::conditional_t<Bytes == 4, float, double>>;

#if !defined(__CUDACC__)
/// Interleaves the rows of each square's upper half with those of its lower, until they are its columns.
template <int Side, int Done = 1, class Row, int... Lane>
void interleave_rows(Row* rows, std::integer_sequence<int, Lane...> lanes) {
    constexpr int count = sizeof...(Lane);
    Row mixed[Side];
    WEFT_UNROLL
    for (int i = 0; i < Side / 2; ++i) {
        const Row upper = rows[i];
        const Row lower = rows[i + Side / 2];
        mixed[2 * i] = shuffled<(Lane % 2 * count + Lane / Side * Side + Lane % Side / 2)...>(upper, lower);
        mixed[2 * i + 1] =
            shuffled<(Lane % 2 * count + Lane / Side * Side + (Lane % Side + Side) / 2)...>(upper, lower);
    }
    WEFT_UNROLL
    for (int i = 0; i < Side; ++i) rows[i] = mixed[i];
    if constexpr (2 * Done < Side) interleave_rows<Side, 2 * Done>(rows, lanes);
}
#endif

/// Row `i` of the squares starts `from_rows[i]` bytes after `from`, and takes every other element if
/// `is_stepped`. Likewise for `to`.
template <int Bytes, int Squares>
[[gnu::always_inline]] inline void transpose_squares(const std::byte* from, const int64_t* from_rows,
                                                     bool is_stepped, std::byte* to, const int64_t* to_rows) {
    constexpr int side = square_bytes / Bytes;
    if constexpr (!has_registers || side == 1) {
        const int64_t step = is_stepped ? 2 * Bytes : Bytes;
        for (int64_t j = 0; j < Squares * side; ++j) {
            for (int64_t i = 0; i < side; ++i)
                std::memcpy(to + to_rows[j] + i * Bytes, from + from_rows[i] + j * step, Bytes);
        }
#if !defined(__CUDACC__)
    } else {
        using lane = square_lane<Bytes>;
        constexpr int count = Squares * side;
        constexpr std::make_integer_sequence<int, count> lanes;
        pack<lane, count> rows[side];
        if (takes_steps(Bytes) && is_stepped) {
            if constexpr (takes_steps(Bytes)) {
                WEFT_UNROLL
                for (int i = 0; i < side; ++i)
                    rows[i] =
                        load_every_other<count>(reinterpret_cast<const lane*>(from + from_rows[i]), lanes);
            }
        } else {
            WEFT_UNROLL
            for (int i = 0; i < side; ++i) std::memcpy(&rows[i], from + from_rows[i], sizeof rows[i]);
        }
        interleave_rows<side>(rows, lanes);
        WEFT_UNROLL
        for (int i = 0; i < side; ++i) {
            // As words, GCC takes a half without going through memory.
            const auto words = __builtin_bit_cast(typename vector_of<int64_t, 2 * Squares>::type, rows[i]);
            WEFT_UNROLL
            for (int square = 0; square < Squares; ++square) {
                const vector_of<int64_t, 2>::type half{words[2 * square], words[2 * square + 1]};
                std::memcpy(to + to_rows[square * side + i], &half, sizeof half);
            }
        }
#endif
    }
}

/// Row `i` of the source becomes column `i` of the destination. The rows of either may lie anywhere.
struct transposition {
    std::span<const int64_t> from_rows;  ///< where each starts, in bytes; at least a square's side of them
    std::span<const int64_t> to_rows;    ///< and as many for each square
    int64_t step;                        ///< the bytes from one element of the source's rows to the next
};

/// For sources with long rows, a band of which it reads side by side. The last squares overlap those before
/// them. `next` is how far on the source of the next call lies, or 0 for no prefetching.
template <int Bytes, int Squares>
[[gnu::flatten]] void transpose_wide(std::byte* to, const std::byte* from, const transposition& plane,
                                     int64_t next) {
    constexpr int64_t side = square_bytes / Bytes;
    constexpr int64_t width = Squares * side;
    constexpr int64_t band = larger(side, followed_streams);
    constexpr int64_t group = 2 * cache_line / Bytes;
    const int64_t rows = std::ssize(plane.from_rows);
    const int64_t columns = std::ssize(plane.to_rows);
    const int64_t step = plane.step;
    const int64_t* const from_rows = plane.from_rows.data();
    const int64_t* const to_rows = plane.to_rows.data();
    const int64_t rows_ahead = smaller(rows, larger(band, prefetched_bytes / (columns * step)));
    tile_prefetcher& ahead = tile_prefetcher::of_this_thread();
    for (int64_t first_row = 0; first_row < rows; first_row += band) {
        const int64_t last_row = smaller(rows, first_row + band);
        for (int64_t first_column = 0; first_column < columns; first_column += group) {
            const int64_t last_column = smaller(columns, first_column + group);
            // The rows are too short for the hardware's own prefetcher.
            for (int64_t row = first_row + rows_ahead; next != 0 && row != last_row + rows_ahead; ++row) {
                const int64_t start = row < rows ? from_rows[row] : from_rows[row - rows] + next;
                for (int64_t byte = first_column * step; byte < last_column * step; byte += cache_line)
                    prefetch_cache_line(from, static_cast<std::size_t>(start + byte));
                if (last_column == columns)
                    prefetch_cache_line(from, static_cast<std::size_t>(start + columns * step - 1));
            }
            for (int64_t next_row = first_row; next_row < last_row; next_row += side) {
                const int64_t row = smaller(next_row, rows - side);
                for (int64_t next_column = first_column; next_column < last_column; next_column += width) {
                    const int64_t column = smaller(next_column, columns - width);
                    transpose_squares<Bytes, Squares>(from + column * step, from_rows + row, step != Bytes,
                                                      to + row * Bytes, to_rows + column);
                }
            }
            ahead.passed((last_row - first_row) * (last_column - first_column) * Bytes);
        }
    }
}

#if !defined(__CUDACC__)
template <class Half, int... Lane>
auto joined_halves(const Half& low, const Half& high, std::integer_sequence<int, Lane...> /*lanes*/) {
    return typename vector_of<int64_t, 4>::type{low[Lane]..., high[Lane]...};
}
#endif

/// For sources with short rows, whose squares lie one above the other. Where a row is shorter than a
/// square's, what follows it is read too.
template <int Bytes>
[[gnu::flatten]] void transpose_tall([[maybe_unused]] std::byte* to, [[maybe_unused]] const std::byte* from,
                                     [[maybe_unused]] const transposition& plane,
                                     [[maybe_unused]] int64_t next) {
#if !defined(__CUDACC__)
    constexpr int side = square_bytes / Bytes;
    constexpr int height = most_squares * side;
    constexpr int64_t band = bytes_between_asks / square_bytes;
    using row_type = pack<square_lane<Bytes>, height>;
    const int64_t rows = std::ssize(plane.from_rows);
    const int64_t columns = std::ssize(plane.to_rows);
    const int64_t* const from_rows = plane.from_rows.data();
    tile_prefetcher& ahead = tile_prefetcher::of_this_thread();
    for (int64_t first_row = 0; first_row < rows; first_row += band) {
        const int64_t last_row = smaller(rows, first_row + band);
        for (int64_t row = first_row, asked = -cache_line; next != 0 && row != last_row; ++row) {
            const int64_t wanted = row + smaller(band, rows);
            const int64_t later = wanted < rows ? from_rows[wanted] : from_rows[wanted - rows] + next;
            if (std::abs(later - asked) >= cache_line)
                prefetch_cache_line(from, static_cast<std::size_t>(asked = later));
        }
        for (int64_t next_column = 0; next_column < columns; next_column += side) {
            const auto column = larger<int64_t>(0, smaller(next_column, columns - side));
            // Columns that are not wanted go where the last one then overwrites them.
            std::byte* starts[side];
            for (int i = 0; i < side; ++i)
                starts[i] = to + plane.to_rows[static_cast<std::size_t>(smaller(column + i, columns - 1))];
            for (int64_t next_row = first_row; next_row < last_row; next_row += height) {
                const int64_t row = smaller(next_row, rows - height);
                const auto half = [&](int i) {
                    vector_of<int64_t, 2>::type words;
                    std::memcpy(&words, from + from_rows[row + i] + column * Bytes, sizeof words);
                    return words;
                };
                row_type squares[side];
                WEFT_UNROLL
                for (int i = 0; i < side; ++i) {
                    if constexpr (most_squares == 1) {
                        squares[i] = __builtin_bit_cast(row_type, half(i));
                    } else {
                        squares[i] = __builtin_bit_cast(
                            row_type,
                            joined_halves(half(i), half(side + i), std::make_integer_sequence<int, 2>{}));
                    }
                }
                interleave_rows<side>(squares, std::make_integer_sequence<int, height>{});
                WEFT_UNROLL
                for (int i = side - 1; i >= 0; --i)
                    std::memcpy(starts[i] + row * Bytes, &squares[i], sizeof squares[i]);
            }
        }
        ahead.passed((last_row - first_row) * columns * Bytes);
    }
#endif
}

}  // namespace weft::detail::kokkos
