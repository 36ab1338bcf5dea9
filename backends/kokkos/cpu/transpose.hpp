#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/pack.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>

#include <cstddef>
#include <cstring>
#include <span>
#include <utility>

// Transposes a dense tile, in small squares that are shuffled in SIMD registers.

namespace weft::detail::kokkos {

template <std::size_t Bytes>
inline constexpr bool transposes_in_registers = has_registers && Bytes <= 8;

/// The side of the squares that are transposed at once.
template <std::size_t Bytes>
inline constexpr int square_side =
    !transposes_in_registers<Bytes>
        ? 4
        : static_cast<int>(smaller<std::size_t>(register_bytes, Bytes < 4 ? 16 : 32) / Bytes);

/// Whether the source's rows may have a step of 2. Narrower elements would need shuffles that SSE2 lacks.
constexpr bool takes_steps(int64_t element_bytes) { return element_bytes >= 4; }

#if !defined(__CUDACC__)
/// Recursive transpose: swaps the off-diagonal blocks, `Block` on a side, of each square twice that size.
template <int Block, class Row, int... Lane>
void exchange_blocks(Row* rows, std::integer_sequence<int, Lane...> lanes) {
    constexpr int side = sizeof...(Lane);
    WEFT_UNROLL
    for (int i = 0; i < side; ++i) {
        if ((i & Block) != 0) continue;
        const Row upper = rows[i];
        const Row lower = rows[i + Block];
        rows[i] = shuffled<((Lane & Block) != 0 ? side + Lane - Block : Lane)...>(upper, lower);
        rows[i + Block] = shuffled<((Lane & Block) != 0 ? side + Lane : Lane + Block)...>(upper, lower);
    }
    if constexpr (Block > 1) exchange_blocks<Block / 2>(rows, lanes);
}
#endif

/// Row `i` of the square starts `from_rows[i]` bytes after `from`, and takes every other element if
/// `is_stepped`. Likewise for `to`.
template <std::size_t Bytes, int Side>
void transpose_square(const std::byte* from, const int64_t* from_rows, bool is_stepped, std::byte* to,
                      const int64_t* to_rows) {
    if constexpr (!transposes_in_registers<Bytes>) {
        const std::size_t step = is_stepped ? 2 * Bytes : Bytes;
        for (std::size_t j = 0; j < Side; ++j) {
            std::byte* const row = to + to_rows[j];
            WEFT_UNROLL
            for (std::size_t i = 0; i < Side; ++i)
                std::memcpy(row + i * Bytes, from + from_rows[i] + j * step, Bytes);
        }
#if !defined(__CUDACC__)
    } else {
        using narrow = std::conditional_t<Bytes == 1, std::int8_t, std::int16_t>;
        using wide = std::conditional_t<Bytes == 4, float, double>;
        using lane = std::conditional_t<(Bytes < 4), narrow, wide>;
        pack<lane, Side> rows[Side];
        if (takes_steps(Bytes) && is_stepped) {
            if constexpr (takes_steps(Bytes)) {
                WEFT_UNROLL
                for (int i = 0; i < Side; ++i)
                    rows[i] = load_every_other<Side>(reinterpret_cast<const lane*>(from + from_rows[i]),
                                                     std::make_integer_sequence<int, Side>{});
            }
        } else {
            WEFT_UNROLL
            for (int i = 0; i < Side; ++i) std::memcpy(&rows[i], from + from_rows[i], sizeof rows[i]);
        }
        exchange_blocks<Side / 2>(rows, std::make_integer_sequence<int, Side>{});
        WEFT_UNROLL
        for (int i = 0; i < Side; ++i) std::memcpy(to + to_rows[i], &rows[i], sizeof rows[i]);
#endif
    }
}

/// Row `i` of the source becomes column `i` of the destination. The rows of either may lie anywhere.
struct transposition {
    std::span<const int64_t> from_rows;  ///< where each starts, in bytes; at least a square's side of them
    std::span<const int64_t> to_rows;
    int64_t step;  ///< the bytes from one element of the source's rows to the next
};

/// The last squares overlap those before them. `next` is how far on the source of the next call lies, or 0
/// for no prefetching.
template <std::size_t Bytes, int Side>
void transpose_into(std::byte* to, const std::byte* from, const transposition& plane, int64_t next) {
    const int64_t rows = std::ssize(plane.from_rows);
    const int64_t columns = std::ssize(plane.to_rows);
    const int64_t step = plane.step;
    const int64_t* const to_rows = plane.to_rows.data();
    const int64_t rows_ahead = smaller(rows, larger<int64_t>(Side, prefetched_bytes / (columns * step)));
    for (int64_t next_row = 0; next_row < rows; next_row += Side) {
        const int64_t row = smaller(next_row, rows - Side);
        // The rows are too short for the hardware's own prefetcher.
        int64_t own[Side];
        int64_t later[Side];
        for (int i = 0; i < Side; ++i) {
            const int64_t* const at = plane.from_rows.data() + row + i;
            own[i] = *at;
            later[i] = row + i + rows_ahead < rows ? at[rows_ahead] : at[rows_ahead - rows] + next;
        }
        int64_t asked = next == 0 ? (columns + 1) * step : 0;
        for (int64_t next_column = 0; next_column < columns; next_column += Side) {
            const int64_t column = smaller(next_column, columns - Side);
            for (; asked <= (column + Side) * step; asked += cache_line) {
                for (const int64_t start : later)
                    prefetch_cache_line(from, static_cast<std::size_t>(start + asked));
            }
            transpose_square<Bytes, Side>(from + column * step, own, step != Bytes, to + row * int64_t{Bytes},
                                          to_rows + column);
        }
    }
}

}  // namespace weft::detail::kokkos
