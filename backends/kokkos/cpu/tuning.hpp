#pragma once

#include <weft/detail/core/integer.hpp>

#include <unistd.h>

#include <cstddef>

// The sizes by which `cpu` divides work and chooses between kernels.

namespace weft::detail::kokkos {

/// The elements that one thread takes at a time.
inline constexpr int64_t block_size = 16384;

/// Smaller work is cut into this many blocks, to even out the threads.
inline constexpr int64_t ample_blocks = 16;

/// The terms in one block of an SpMV or SpMM. Fewer are not worth waking a thread for.
inline constexpr int64_t least_block_terms = int64_t{1} << 15;
inline constexpr int64_t most_block_terms = int64_t{1} << 18;

/// Of the totals of the columns that are walked side by side, which stay in the first-level cache.
inline constexpr int64_t axis_tile_bytes = 16384;

/// See `slab_limits`. A slab stays in the first- or second-level cache, and its temporaries are on the stack.
inline constexpr int64_t slab_bytes = 32768;
inline constexpr int64_t least_slab_run_bytes = 1024;
inline constexpr int64_t most_local_bytes = 65536;
inline constexpr int64_t most_slab_positions = int64_t{1} << 22;
inline constexpr int64_t longest_slab_column = 1024;
inline constexpr int64_t most_slab_factor_bytes = int64_t{256} << 10;
inline constexpr int64_t deepest_slab_product = 512;  // each sum has one accumulator
inline constexpr int64_t slab_product_terms = int64_t{1} << 22;

/// The most packs in a line that goes through all stages alone, and how far ahead its first stage prefetches.
inline constexpr int most_kept_packs = 256;
inline constexpr int64_t line_prefetch_bytes = 2048;

/// Lines of up to four packs go through each stage this many at a time, and longer ones fewer.
inline constexpr int most_lines_together = 8;

/// Of the arithmetic of a value that such stages keep for one another.
inline constexpr int least_kept_cost = 1;

/// The bytes of lines on either side of a block of pairs: see pairs.hpp.
inline constexpr int64_t pair_block_bytes = 65536;

/// So many blocks, even of bytes, take as long as a wait for a core. They get every thread whatever the load.
inline constexpr int64_t blocks_of_long_work = 8192;

/// The thresholds that follow the caches. Tests lower them, to reach each path with small arrays.
struct cache_sizes {
    /// An operand of up to this size stays near the core, whatever the order of its gathers.
    std::size_t cached_bytes = std::size_t{1} << 20;
    /// A sparse matrix that is larger comes from memory.
    std::size_t last_cache_bytes = std::size_t{8} << 20;
    /// Results of this size are stored past the cache, which could not keep them.
    int64_t least_streamed_bytes = int64_t{64} << 20;
    /// Fewer elements stay in the cache without tiles.
    int64_t least_tiled_positions = 2048;
};

/// The last level's size is that of a whole socket, of which a core may see an eighth, so it only lowers
/// a threshold. A size that the system does not know is 0 or less.
inline cache_sizes sizes_for_caches(long second_level, long last_level) {
    cache_sizes sizes;
    if (second_level > 0)
        sizes.cached_bytes = larger(sizes.cached_bytes, static_cast<std::size_t>(second_level));
    if (last_level > 0) {
        sizes.last_cache_bytes = smaller(sizes.last_cache_bytes, static_cast<std::size_t>(last_level));
        sizes.least_streamed_bytes = smaller<int64_t>(sizes.least_streamed_bytes, last_level);
    }
    return sizes;
}

inline cache_sizes& caches() {
#if defined(__GLIBC__)
    static cache_sizes sizes =
        sizes_for_caches(sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE));
#else
    static cache_sizes sizes;
#endif
    return sizes;
}

/// See tile_plan.hpp. A tile's lines, the runs in which it reads a transposed operand, and its whole size.
inline constexpr int64_t tile_line_bytes = 2048;
inline constexpr int64_t tile_run_bytes = 1024;
inline constexpr int64_t least_tile_bytes = 16384;
inline constexpr int64_t most_tile_bytes = int64_t{512} << 10;

/// Columns that are narrower together are joined with others, and a tile takes this many terms of each.
inline constexpr int64_t least_column_bytes = 256;
inline constexpr int64_t longest_tiled_column = 256;

/// A line of fewer packs is not worth an extra one that lets the rest be stored past the cache.
inline constexpr int64_t least_aligned_packs = 128;

/// A shorter scan of reals takes its terms one by one, as a plain loop would.
inline constexpr int64_t least_reordered_scan = 256;

/// Shorter lines are taken side by side, if there are this many: see crossing.hpp.
inline constexpr int64_t least_line_bytes = 32;
inline constexpr int64_t least_crossed_lines = 32;

/// How many gathered or scattered lines ahead a kernel asks for one.
inline constexpr int64_t lines_ahead = 12;

/// A scatter of shorter lines, or of fewer elements, stays on one thread unless it adds to copies.
inline constexpr int64_t least_owned_line_bytes = 32;
inline constexpr int64_t least_shared_scatter = 4 * block_size;

/// A scatter-add may give its threads this many copies of the target, each of which takes this many additions
/// for each of its elements.
inline constexpr int64_t most_target_copies = 32;
inline constexpr int64_t least_additions_for_copy = 4;

/// How many entries ahead an SpMV asks for scattered elements.
inline constexpr int64_t gathers_ahead = 128;

/// An SpMV of fewer rows finishes them one by one, sooner than it could check its strides.
inline constexpr int64_t least_rows_for_packs = 32;

/// The most columns of a narrow SpMM, whose sums have this size.
constexpr int widest_narrow_spmm(std::size_t sum_bytes) { return sum_bytes <= sizeof(float) ? 16 : 8; }

}  // namespace weft::detail::kokkos
