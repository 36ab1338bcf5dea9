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
inline constexpr int square_side = has_registers && (Bytes == 4 || Bytes == 8)
                                       ? static_cast<int>(smaller<std::size_t>(register_bytes, 32) / Bytes)
                                       : 1;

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
        typename vector_of<std::conditional_t<Bytes == 4, float, double>, Side>::type rows[Side];
        WEFT_UNROLL
        for (int i = 0; i < Side; ++i) std::memcpy(&rows[i], from + i * from_stride, sizeof rows[i]);
        exchange_blocks<Side / 2>(rows, std::make_integer_sequence<int, Side>{});
        WEFT_UNROLL
        for (int i = 0; i < Side; ++i) std::memcpy(to + i * to_stride, &rows[i], sizeof rows[i]);
#endif
    }
}

/// Copies `runs` contiguous runs of `length` elements into the columns of `to`. Strides are in bytes.
template <std::size_t Bytes>
void transpose_into(std::byte* to, int64_t to_stride, const std::byte* from, int64_t from_stride,
                    int64_t runs, int64_t length) {
    constexpr int side = square_side<Bytes>;
    constexpr int64_t size = Bytes;
    constexpr int64_t runs_ahead = 16;
    for (int64_t run = 0; run < runs; run += side) {
        const std::byte* source = from + run * from_stride;
        int64_t i = 0;
        for (; run + side <= runs && i + side <= length; i += side) {
            // The runs are too short for the hardware's own prefetcher.
            for (int k = 0; i * size % 64 == 0 && k < side; ++k)
                prefetch_cache_line(source,
                                    static_cast<std::size_t>((runs_ahead + k) * from_stride + i * size));
            transpose_square<Bytes, side>(source + i * size, from_stride, to + i * to_stride + run * size,
                                          to_stride);
        }
        for (; i < length; ++i) {
            for (int64_t k = 0; k < side && run + k < runs; ++k)
                std::memcpy(to + i * to_stride + (run + k) * size, source + k * from_stride + i * size,
                            Bytes);
        }
    }
}

}  // namespace weft::detail::kokkos
