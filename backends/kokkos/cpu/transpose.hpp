#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/pack.hpp>

#include <cstddef>
#include <cstring>
#include <utility>

// Transposes small squares by shuffling SIMD registers.

namespace weft::detail::kokkos {

template <std::size_t Bytes>
inline constexpr bool transposes_in_registers = has_registers && Bytes <= 8;

/// The side of the squares that are transposed at once.
template <std::size_t Bytes>
inline constexpr int square_side =
    !transposes_in_registers<Bytes>
        ? 4
        : static_cast<int>(smaller<std::size_t>(register_bytes, Bytes < 4 ? 16 : 32) / Bytes);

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

/// Row `i` of the square starts `from_rows[i]` bytes after `from`. Likewise for `to`.
template <std::size_t Bytes, int Side>
void transpose_square(const std::byte* from, const int64_t* from_rows, std::byte* to,
                      const int64_t* to_rows) {
    if constexpr (!transposes_in_registers<Bytes>) {
        for (std::size_t j = 0; j < Side; ++j) {
            std::byte* const row = to + to_rows[j];
            WEFT_UNROLL
            for (std::size_t i = 0; i < Side; ++i)
                std::memcpy(row + i * Bytes, from + from_rows[i] + j * Bytes, Bytes);
        }
#if !defined(__CUDACC__)
    } else {
        using narrow = std::conditional_t<Bytes == 1, std::int8_t, std::int16_t>;
        using wide = std::conditional_t<Bytes == 4, float, double>;
        using lane = std::conditional_t<(Bytes < 4), narrow, wide>;
        pack<lane, Side> rows[Side];
        WEFT_UNROLL
        for (int i = 0; i < Side; ++i) std::memcpy(&rows[i], from + from_rows[i], sizeof rows[i]);
        exchange_blocks<Side / 2>(rows, std::make_integer_sequence<int, Side>{});
        WEFT_UNROLL
        for (int i = 0; i < Side; ++i) std::memcpy(to + to_rows[i], &rows[i], sizeof rows[i]);
#endif
    }
}

}  // namespace weft::detail::kokkos
