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

/// See `block_queue`. Further threads share these ranges. A thread takes this part of what is left of one.
inline constexpr int most_block_ranges = 64;
inline constexpr int64_t runs_in_range = 4;

/// The terms in one block of an SpMV or SpMM. Fewer are not worth waking a thread for.
inline constexpr int64_t least_block_terms = int64_t{1} << 15;
inline constexpr int64_t most_block_terms = int64_t{1} << 18;

/// Of the totals of the columns that are walked side by side, which stay in the first-level cache.
inline constexpr int64_t axis_tile_bytes = 16384;

/// See `slab_limits`. A slab stays in the first- or second-level cache, and its temporaries are on the stack.
inline constexpr int64_t slab_bytes = 32768;
inline constexpr int64_t least_slab_run_bytes = 1024;
inline constexpr int64_t largest_slab_bytes = int64_t{256} << 10;
inline constexpr int64_t most_local_bytes = 65536;
inline constexpr int64_t most_slab_positions = int64_t{1} << 22;
inline constexpr int64_t longest_slab_column = 1024;
inline constexpr int64_t most_slab_factor_bytes = int64_t{256} << 10;
inline constexpr int64_t deepest_slab_product = 512;  // each sum has one accumulator
inline constexpr int64_t slab_product_terms = int64_t{1} << 22;

/// The most packs in a line that goes through all stages alone.
inline constexpr int most_kept_packs = 256;

/// Short lines go through each stage several at a time, with up to this many packs in all.
inline constexpr int packs_together = 64;

/// Of the arithmetic of a value that such stages keep for one another.
inline constexpr int least_kept_cost = 1;

/// See pairs.hpp. The lines that share one filling of a panel, and the most runs of terms, which are added in
/// turn.
inline constexpr int paired_rows = 64;
inline constexpr int most_paired_runs = 16;

/// So many blocks, even of bytes, take as long as a wait for a core. They get every thread whatever the load.
inline constexpr int64_t blocks_of_long_work = 8192;

/// Of a long row of real sums, whose last bits must not follow the number of threads.
inline constexpr int64_t most_rounded_row_parts = 16;

/// See spgemm_thin_terms.hpp. The terms that are worth a thread, and the scratch that a row has on the stack.
inline constexpr int64_t least_part_terms = 16384;
inline constexpr int64_t most_stacked_row_bytes = 16384;

/// What each term of such a row pays for: words of a bitmap, those of one that need not be cleared, and
/// threads' own sums.
inline constexpr int64_t most_bitmap_words_for_term = 4;
inline constexpr int64_t most_unset_words_for_term = 16;
inline constexpr int64_t most_row_sums_for_term = 8;

/// A row of an SpGEMM's right factor that is this many times the mask's is searched, and not read.
inline constexpr int64_t steps_in_a_search = 16;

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
        sizes.least_streamed_bytes = smaller<int64_t>(sizes.least_streamed_bytes, last_level / 4 * 3);
    }
    return sizes;
}

inline cache_sizes& caches() {
#if defined(__GLIBC__)
    // A virtual machine with a few of a socket's cores is told of its whole cache.
    constexpr long most_for_core = 8L << 20;
    static cache_sizes sizes = sizes_for_caches(
        sysconf(_SC_LEVEL2_CACHE_SIZE),
        smaller(sysconf(_SC_LEVEL3_CACHE_SIZE), most_for_core * sysconf(_SC_NPROCESSORS_ONLN)));
#else
    static cache_sizes sizes;
#endif
    return sizes;
}

/// See tile_plan.hpp. The runs in which a tile should read an operand, and what it may take of the cache.
inline constexpr int64_t tile_run_bytes = 1024;
inline constexpr int64_t most_tile_bytes = int64_t{1} << 20;

/// Opening a line of fewer bytes, with a last pack that it does not fill, takes longer than copying it.
inline constexpr int64_t least_unjoined_line = 128;

/// A slab joins lines of up to this size even where packs fill them, since it copies within the cache.
inline constexpr int64_t longest_joined_slab_line = 64;

/// In work that comes from memory, copies overlap the wait for it. So lines are joined up to the first size,
/// and columns until all their terms have the second.
inline constexpr int64_t least_large_line = 512;
inline constexpr int64_t least_large_walk = 2048;

/// Such work is also transposed to reduce lines of up to this many terms and bytes.
inline constexpr int64_t longest_crossed_line = 48;
inline constexpr int64_t most_crossed_line_bytes = 124;

/// See tile_prefetcher.hpp. What a tile should ask for at most, so that two fit the second-level cache, and
/// what it can.
inline constexpr int64_t roomy_read_ahead_bytes = int64_t{128} << 10;
inline constexpr int64_t most_read_ahead_bytes = int64_t{512} << 10;
inline constexpr int64_t bytes_between_asks = 2048;

/// The hardware's prefetcher brings most of a run of this size.
inline constexpr int64_t least_followed_run = 4096;

/// How far ahead a transposition, a reduction of columns, or a kernel of whole lines prefetches.
inline constexpr int64_t prefetched_bytes = 4096;

/// Shorter rows of 16-byte elements are transposed by plain loops.
inline constexpr int64_t least_transposed_row = 8;

/// See side_by_side.hpp.
inline constexpr int64_t least_packs_apart = 512;

/// The lines that such a reduction combines in registers.
inline constexpr int64_t lines_in_batch = 8;

/// Columns that are narrower together are joined with others, and a tile takes this many terms of each.
inline constexpr int64_t least_column_bytes = 256;
inline constexpr int64_t longest_tiled_column = 256;

/// A tile takes all of a scan of up to this many terms, which saves reading them twice.
inline constexpr int64_t longest_tiled_scan = 1024;

/// A scan down columns takes its lines in batches, if a piece of its results holds this many.
inline constexpr int64_t least_scanned_batch = 4;

inline constexpr int64_t cache_line = 64;

/// See write_combining.hpp. Loads and stores overlap only while the pieces are small. A shorter run has too
/// few whole cache lines.
inline constexpr int64_t combined_bytes = 4096;
inline constexpr int64_t least_streamed_run = 512;

/// Of a line that is worth two more calls of a kernel's loops, which align it.
inline constexpr int64_t least_aligned_line = 8192;

/// See runs.hpp. In bytes, what the hardware's prefetcher steps over, and what it is too slow for.
inline constexpr int64_t longest_followed_gap = 128;
inline constexpr int64_t longest_prefetched_run = 8192;

/// How many runs it can follow at once.
inline constexpr int64_t followed_streams = 8;

/// Shorter lines are taken side by side, if there are this many: see crossing.hpp.
inline constexpr int64_t least_line_bytes = 32;
inline constexpr int64_t least_crossed_lines = 32;

/// How many gathered or scattered lines ahead a kernel asks for one.
inline constexpr int64_t lines_ahead = 12;

/// The same for single elements: see far_elements.hpp.
inline constexpr int64_t far_elements_ahead = 32;

/// It does not where they all lie within this many bytes.
inline constexpr int64_t farthest_near_gather = 1024;

/// A scatter of shorter lines, or of fewer elements, stays on one thread unless it adds to copies.
inline constexpr int64_t least_owned_line_bytes = 32;
inline constexpr int64_t least_shared_scatter = 4 * block_size;

/// See indexed_copy.hpp. The fewest elements that are worth a table, and the bytes that each of its entries
/// should move. A row of up to the third size is read or written in the cache.
inline constexpr int64_t least_indexed_copy = block_size;
inline constexpr int64_t least_bytes_for_entry = 32;
inline constexpr int64_t widest_near_row = int64_t{1} << 20;
inline constexpr int64_t indexed_block_pieces = 64;

/// A thread's part of an axis that is not scattered has runs of up to this many bytes, if there are enough
/// parts.
inline constexpr int64_t roomy_scattered_run = 65536;

/// A scatter-add may give its threads this many copies of the target, each of which takes this many additions
/// for each of its elements.
inline constexpr int64_t most_target_copies = 32;
inline constexpr int64_t least_additions_for_copy = 4;

/// How many entries ahead an SpMV asks for scattered elements.
inline constexpr int64_t gathers_ahead = 128;

/// The rows and entries of slices that one thread multiplies by a vector sooner than two would.
inline constexpr int64_t most_unshared_slice_steps = 16384;

/// A frozen matrix of up to this size stays in its threads' caches, if each keeps to its own part.
inline constexpr int64_t most_settled_bytes = int64_t{4} << 20;

/// The rows of a frozen matrix's slice, unless they lie on diagonals.
inline constexpr int coded_slice_height = 8;

/// An SpMV of fewer rows finishes them one by one, sooner than it could check its strides.
inline constexpr int64_t least_rows_for_packs = 32;

/// The most columns of a narrow SpMM, whose sums have this size.
constexpr int widest_narrow_spmm(std::size_t sum_bytes) { return sum_bytes <= sizeof(float) ? 16 : 8; }

}  // namespace weft::detail::kokkos
