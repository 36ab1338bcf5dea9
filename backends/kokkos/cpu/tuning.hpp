#pragma once

#include <weft/detail/core/integer.hpp>

#include <cstddef>

// The sizes by which `cpu` divides work and chooses between kernels.

namespace weft::detail::kokkos {

/// The elements that one thread takes at a time.
inline constexpr int64_t block_size = 16384;

/// So many blocks, even of bytes, take as long as a wait for a core. They get every thread whatever the load.
inline constexpr int64_t blocks_of_long_work = 8192;

/// An operand of up to this size stays near the core, whatever the order of its gathers.
inline constexpr std::size_t cached_bytes = std::size_t{1} << 20;

/// A sparse matrix that is larger comes from memory.
inline constexpr std::size_t last_cache_bytes = std::size_t{8} << 20;

/// Results of this size are stored past the cache, which could not keep them.
inline constexpr int64_t least_streamed_bytes = int64_t{64} << 20;

/// How many entries ahead an SpMV asks for scattered elements.
inline constexpr int64_t gathers_ahead = 128;

/// The most columns of a narrow SpMM, whose sums have this size.
constexpr int widest_narrow_spmm(std::size_t sum_bytes) { return sum_bytes <= sizeof(float) ? 16 : 8; }

/// A transposed plane of fewer elements stays in the cache without tiles.
inline constexpr int64_t least_tiled_plane = 4096;

}  // namespace weft::detail::kokkos
