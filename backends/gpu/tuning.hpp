#pragma once

#include <weft/detail/core/integer.hpp>
#include <weft/detail/core/team.hpp>

#include <cstddef>

// The sizes by which `cuda` and `opencl` divide work and choose between kernels.

namespace weft::detail {

/// The widest load of one thread.
inline constexpr std::size_t team_pack_bytes = 16;

/// That of a scaled total of doubles.
inline constexpr int64_t largest_total_bytes = 32;

/// Up to this many teams count themselves in, and the last finishes a total or a split row. With more, the
/// counting and waiting take longer than a launch does.
inline constexpr int64_t most_arriving_teams = 4096;

/// A team computes a square tile of a dense product, and each of its threads a square part of that.
inline constexpr int dense_tile = 64;
inline constexpr int dense_part = 4;
inline constexpr int dense_depth = 16;

/// The entries whose terms an SpMV team holds in shared memory.
inline constexpr int staged_entries = 2048;

/// See paged_columns.hpp.
using column_code = std::uint16_t;
inline constexpr int page_bits = 13;
inline constexpr int pages_per_task = 8;

/// Terms are also summed in strips of this many, so that one thread can add up a long row quickly.
inline constexpr int strip_length = 16;
inline constexpr int longest_row_without_strips = 64;

/// The entries of a transpose's origin that a team adds to their columns' sums, and the sums that one writes.
inline constexpr int added_entries = 16 * team_size;

/// A GPU makes about this many atomic additions at once, but only to different sums. So a sum with a larger
/// share of a matrix's entries than one in this many is the bottleneck.
inline constexpr int64_t atomic_additions_at_once = 256;

/// The entries that an SpMM thread loads before it uses the first.
inline constexpr int entries_in_flight = 4;

}  // namespace weft::detail
