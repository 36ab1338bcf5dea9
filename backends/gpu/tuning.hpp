#pragma once

#include <weft/detail/core/integer.hpp>
#include <weft/detail/core/team.hpp>

#include <cstddef>
#include <limits>

// The sizes by which `cuda` and `opencl` divide work and choose between kernels.

namespace weft::detail {

/// The widest load of one thread.
inline constexpr std::size_t team_pack_bytes = 16;

/// Work is divided finely enough to give a large GPU this many.
inline constexpr int64_t teams_to_fill_gpu = 2048;
inline constexpr int64_t threads_to_fill_gpu = int64_t{1} << 18;

/// An elementwise launch counts in 32 bits, so a larger domain takes several. Tests lower it.
inline int64_t& most_positions_in_launch() {
    static int64_t most = std::numeric_limits<int>::max();
    return most;
}

/// Shorter lines that allow no packs are taken in boxes.
inline constexpr int64_t shortest_spaced_line = 32;

/// The single elements that a thread loads before it stores any.
inline constexpr int elements_side_by_side = 4;

/// Where operands cross, this many neighbouring threads of a box follow the totals of a walk, and the others
/// its terms. Twice as many follow an elementwise result, since stores of partial sectors cost more than
/// loads.
inline constexpr int64_t least_box_run = 8;

/// In a large domain, a box gives each thread this many bytes of results, in up to so many steps. Finding its
/// place takes a thread little in a transposed matrix, which is faster with half of them.
inline constexpr int box_thread_bytes = 32;
inline constexpr int most_box_steps = 16;

/// Shorter lines leave a permuted operand's sectors partly used, even with packs.
inline constexpr int64_t least_packed_line_bytes = 64;

/// With fewer lines in a plane, a tile would idle many threads. One that works solo needs this many both
/// ways.
inline constexpr int64_t least_patched_height = 48;
inline constexpr int64_t least_solo_tile_side = 8;

/// The most terms of a total that one thread takes, where it shares that with no other.
inline constexpr int64_t most_terms_of_lone_thread = 128;

/// The most terms of a short walk, which a thread of a box takes alone. Where they are neighbours in memory,
/// a warp's loads spread over that many more cache lines, and a scan's stores each fill only part of a
/// sector.
inline constexpr int64_t most_short_terms = 16;
inline constexpr int64_t most_short_terms_in_line = 11;
inline constexpr int64_t most_short_terms_across_layouts = 63;
inline constexpr int64_t most_short_terms_across_operands = 256;
inline constexpr int64_t most_short_scanned_terms_in_line = 3;

/// Fewer short walks would leave a GPU idle, and so would longer steps in fewer boxes. Tests lower it.
inline int64_t& least_box_threads() {
    static int64_t least = threads_to_fill_gpu;
    return least;
}

/// A reduction copies an operand that would deny it packs if it has this many terms in all, which repay a
/// launch, and so many for each element that is copied.
inline int64_t least_terms_for_copies() { return 128 * least_box_threads(); }
inline constexpr int64_t terms_for_copied_element = 256;

/// Where the threads of a reduction load single elements, this many take neighbours in memory.
inline constexpr int64_t least_reducing_run = 16;

constexpr int short_walks_side_by_side(std::size_t total_bytes) { return total_bytes <= 8 ? 4 : 2; }

/// The packs of a line that a thread keeps in registers through all of a kernel's stages.
inline constexpr int packs_in_registers = 4;

/// Where such lines lie across memory, longer ones would leave a team less than a sector of each row.
inline constexpr int64_t longest_kept_column_bytes = 2048;

/// Without shuffles, each thread adds up this many of its line's totals.
inline constexpr int line_fan = 8;

/// A thread finds the totals of this many by this many pairs of lines.
inline constexpr int pair_side = 4;

inline constexpr int64_t shortest_scan_chunk = 16;

/// In a scan: the terms that a thread takes at a time, the threads in one of OpenCL's groups, and the most
/// tiles that are always taken in one pass.
constexpr int scanned_terms(std::size_t total_bytes) {
    return total_bytes <= 8 ? 8 : static_cast<int>(64 / total_bytes);
}
inline constexpr int scan_group = 16;
inline constexpr int64_t most_tiles_of_uncut_scan = 6;

/// The terms of a thread in a scan's tile: an odd number, against bank conflicts. Short walks take fewer, in
/// these steps.
constexpr int longest_tile_run(std::size_t term_bytes) {
    return static_cast<int>(64 / larger<std::size_t>(term_bytes, 4)) | 1;
}
inline constexpr int tile_run_step = 4;

/// A scan's team takes whole rows of up to this many columns. Of more, so many threads may share each.
inline constexpr int64_t most_narrow_scanned_columns = 64;
inline constexpr int64_t sharers_of_wide_scan = 8;

/// A scan's tile holds runs this long of an operand that crosses its result.
inline constexpr int64_t scanned_run_bytes = 64;

/// It has fewer rows where results are unaligned, so that longer runs of those share their end sectors.
inline constexpr int64_t most_unaligned_scan_rows = 8;

/// About as many teams of a scan as a large GPU runs at once, and the fewest columns that keep most of them
/// busy.
inline constexpr int64_t teams_of_uncut_scan = 512;
inline constexpr int64_t least_uncut_scan_walks = 6144;

/// A scan that is cut finely has this many times `threads_to_fill_gpu`.
inline constexpr int64_t fine_scan_waves = 4;

/// A line is tried in so many numbers of tiles, for the one that idles the fewest threads.
inline constexpr int64_t scan_tile_choices = 4;

/// Where the threads of a walk would store less than this at once, their whole team stores its walks
/// together.
inline constexpr int64_t least_scanned_store_bytes = 32;

/// Of the terms that a thread keeps in shared memory, in a scan of one pass.
inline constexpr std::size_t chained_run_bytes = 128;

/// An SpMM of an array's rows in order stages them only if they have this many packs. Narrower ones gain more
/// from long tasks, and from the first-level cache that shared memory would take.
inline constexpr int64_t least_staged_packs = 16;

/// See `slab_limits`. The slabs of a multiprocessor's teams stay in its first-level cache, and a thread adds
/// no more than `longest_run` terms.
inline constexpr int64_t team_slab_bytes = 32768;
inline constexpr int64_t team_slab_run_bytes = 128;
inline constexpr int team_local_bytes = 16384 + 512;  // with room to align each temporary
inline constexpr int64_t least_team_slab_columns = 16;
inline constexpr int64_t least_team_slabs = 256;
inline constexpr int64_t most_team_slab_positions = 65536;

/// A dense product in a slab: the largest right factor, the most terms in a sum, and a thread's rows.
inline constexpr int64_t most_team_factor_bytes = 32768;
inline constexpr int64_t deepest_team_product = 128;
inline constexpr int slab_product_rows = 4;

/// A scatter-add whose target fits this much shared memory is summed there, if each team then makes this many
/// additions for each element.
inline constexpr int team_bin_bytes = 32768;
inline constexpr int64_t least_additions_for_bin = 16;
inline constexpr int64_t most_binning_teams = 1024;

/// A scatter of fewer elements takes neither an inverse nor windows: see scatter_grid.hpp. Tests lower it.
inline int64_t& least_reordered_scatter() {
    static int64_t least = int64_t{1} << 21;
    return least;
}

/// The inverse costs as much as scattering one line. Within shorter lines, a warp's stores fill their
/// sectors.
inline constexpr int64_t least_lines_for_inverse = 4;
inline constexpr int64_t least_inverted_line_bytes = 128;

/// A team that stays in a line finds more of its values in the first-level cache. More rounds would spread a
/// multiprocessor's teams over more lines than that holds.
inline constexpr int64_t most_rounds_through_inverse = 4;

/// A window takes this part of the cache, since the operands pass through it too. Reading more than so much
/// for an element, over all windows, would take as long as its store into memory.
inline constexpr int64_t windows_in_cache = 3;
inline constexpr int64_t most_bytes_read_for_windows = 96;
inline constexpr int rounds_in_window = 4;

/// How far ahead teams prefetch: what the memory delivers in twice its latency. Larger shares than the second
/// would leave the cache before their teams had read them.
inline constexpr int64_t bytes_read_ahead = int64_t{4} << 20;
inline constexpr int64_t most_team_bytes_read_ahead = 32768;

/// The packs that a thread of a reduction loads before it uses the first.
inline constexpr int packs_in_flight = 4;

/// Single elements this narrow bring few bytes with each load, so a sum loads more of them, if the registers
/// hold that many of each operand: they do for so few operands and axes.
constexpr bool is_narrow_element(std::size_t bytes) { return bytes <= 2; }
inline constexpr int narrow_terms_in_flight = 10;
inline constexpr int most_narrow_operands = 2;
inline constexpr std::size_t most_narrow_axes = 3;

/// The same for each of several reductions that share a pass.
inline constexpr int sibling_terms = 8;

/// A reduction of fewer terms stays in the cache, where threads matter more than whole cache lines.
inline constexpr int64_t most_terms_of_small_reduction = int64_t{1} << 18;

/// In a launch of up to this many teams, each increments an atomic counter, and the last to arrive finishes a
/// reduction or a split row. With more, the counting and waiting take longer than a second launch.
inline constexpr int64_t most_arriving_teams = 4096;

/// GEMM blocking: the side of a team's tile, the side of a thread's register tile, and the step along k.
inline constexpr int dense_tile = 64;
inline constexpr int dense_part = 4;
inline constexpr int dense_depth = 16;

/// The most terms that an SpMV team stages in shared memory.
inline constexpr int staged_entries = 2048;

/// Up to here, an SpMV avoids a second launch at some cost to the first.
inline constexpr int64_t most_entries_of_small_spmv = int64_t{1} << 20;

/// Compressed column indices: see paged_columns.hpp. A smaller matrix stays in the cache.
inline constexpr int64_t least_paged_entries = int64_t{1} << 21;
using column_code = std::uint16_t;
inline constexpr int page_bits = 13;
inline constexpr int pages_per_task = 8;

/// If an SpMV has long rows, its staged terms are first summed in parallel, in strips of this many, so that
/// one thread can add up a long row quickly.
inline constexpr int strip_length = 16;
inline constexpr int longest_row_without_strips = 64;

/// An SpMV with fewer entries does not look for hot columns, which take two more launches. Tests lower it.
inline int64_t& least_skewed_entries() {
    static int64_t least = int64_t{3} << 20;
    return least;
}

/// A matrix is skewed if two samples of this many entries have that many columns in common. The hot ones then
/// have about a fifth of the entries, or more.
inline constexpr int skew_samples = 4096;
inline constexpr int least_shared_columns = 128;
inline constexpr int64_t samples_for_hot_column = 16;

/// The threads of a team that has a multiprocessor to itself, and the sixteenths of its shared memory that
/// hold hot columns. The rest serves as first-level cache, without which few loads could be in flight.
inline constexpr int resident_team_size = 1024;
inline constexpr int64_t hot_sixteenths = 9;

/// In a segmented sum: the neighbouring entries of a thread, and those of a warp.
inline constexpr int segmented_run = 4;
inline constexpr int segmented_tile = segmented_run * warp_size;

/// A thread joins the segments of this many rows, each of up to so many tiles.
inline constexpr int rows_joined_at_once = 4;
inline constexpr int64_t tiles_of_lone_thread = 64;

/// In a frozen matrix's slices: the slots that a thread loads before it uses the first, the most windows of
/// rows that a team takes, and the entries that the device multiplies in twice the time of one thread's slot.
inline constexpr int slots_in_flight = 4;
inline constexpr int64_t most_windows_of_team = 16;
inline constexpr int64_t entries_for_sliced_term = int64_t{1} << 17;

/// A small matrix's product takes as long as its longest row. That may have so many entries, and one more for
/// each so many of the matrix, up to a slice's height. Tests lower the second.
inline constexpr int64_t sliced_row_of_any_matrix = 8;
inline int64_t& entries_for_term_of_small_slices() {
    static int64_t entries = int64_t{1} << 15;
    return entries;
}

/// An SpMM by slices: the widest dense factor, since each thread of a row loads the slots again, and the most
/// parts of windows that a team takes.
inline constexpr int64_t widest_sliced_factor = 16;
inline constexpr int64_t most_parts_of_team = 4;

/// Its threads take two columns each where they cannot take packs, and so load half as many slots.
constexpr int sliced_columns_apart(std::size_t rank, int pack, std::size_t sum_bytes) {
    return rank == 2 && pack == 1 && sum_bytes <= sizeof(double) ? 2 : 1;
}

/// In a transposed SpMV, the entries that a team adds atomically, and the sums that an epilogue team takes.
inline constexpr int added_entries = 16 * team_size;

/// Atomic additions to one address are serialized, while about this many to different addresses run at once.
/// So a sum that receives more than one in this many of a matrix's entries is the bottleneck.
inline constexpr int64_t atomic_additions_at_once = 256;

/// An SpMM finds each entry's value once, into shared memory, if that takes work or if it does the same for
/// the address of the entry's dense row. Its tasks then have up to this size, and grow by no more than half.
inline constexpr int largest_staged_task = 1024;
inline constexpr int most_staged_steps = largest_staged_task * 3 / 2;

/// A team's softmax first totals its scores in strips of this many. An odd length avoids bank conflicts.
inline constexpr int softmax_strip = 17;

/// The entries that an SpMM thread loads before it uses the first.
inline constexpr int entries_in_flight = 4;

}  // namespace weft::detail
