#pragma once

#include <weft/backends/kokkos/kernel/pack.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>

#include <cstddef>
#include <cstring>
#include <utility>

// Transposes a dense tile, in small squares that are shuffled in SIMD registers.

namespace weft::detail::kokkos {

/// The side of the squares that are transposed in registers; 1 where they are not.
template <std::size_t Bytes>
inline constexpr int square_side =
    !has_registers || Bytes > 8
        ? 1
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

/// Strides are in bytes.
template <std::size_t Bytes, int Side>
void transpose_square(const std::byte* from, [[maybe_unused]] int64_t from_stride, std::byte* to,
                      [[maybe_unused]] int64_t to_stride) {
    if constexpr (Side == 1) {
        std::memcpy(to, from, Bytes);
#if !defined(__CUDACC__)
    } else {
        using narrow = std::conditional_t<Bytes == 1, std::int8_t, std::int16_t>;
        using wide = std::conditional_t<Bytes == 4, float, double>;
        typename vector_of<std::conditional_t<(Bytes < 4), narrow, wide>, Side>::type rows[Side];
        WEFT_UNROLL
        for (int i = 0; i < Side; ++i) std::memcpy(&rows[i], from + i * from_stride, sizeof rows[i]);
        exchange_blocks<Side / 2>(rows, std::make_integer_sequence<int, Side>{});
        WEFT_UNROLL
        for (int i = 0; i < Side; ++i) std::memcpy(to + i * to_stride, &rows[i], sizeof rows[i]);
#endif
    }
}

/// Copies `runs` contiguous runs of `length` elements into the columns of `to`. Strides are in bytes. Both
/// counts are at least a square's side, and the last squares overlap those before them.
template <std::size_t Bytes>
void transpose_into(std::byte* to, int64_t to_stride, const std::byte* from, int64_t from_stride,
                    int64_t runs, int64_t length) {
    constexpr int side = square_side<Bytes>;
    constexpr int64_t size = Bytes;
    constexpr int64_t runs_ahead = 16;
    for (int64_t next_run = 0; next_run < runs; next_run += side) {
        const int64_t run = smaller(next_run, runs - side);
        const std::byte* source = from + run * from_stride;
        for (int64_t next = 0; next < length; next += side) {
            // The runs are too short for the hardware's own prefetcher.
            for (int k = 0; next * size % 64 == 0 && k < side; ++k)
                prefetch_cache_line(source,
                                    static_cast<std::size_t>((runs_ahead + k) * from_stride + next * size));
            const int64_t i = smaller(next, length - side);
            transpose_square<Bytes, side>(source + i * size, from_stride, to + i * to_stride + run * size,
                                          to_stride);
        }
    }
}

}  // namespace weft::detail::kokkos
