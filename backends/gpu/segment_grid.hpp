#pragma once

#include <weft/backends/gpu/tuning.hpp>
#include <weft/detail/sparse/pattern.hpp>

// The sizes of an SpMV with hot columns: see segments_launch.hpp.

namespace weft::detail {

/// For each place in a lane's run of entries, a bit for each lane in which a segment ends there.
struct alignas(16) tile_ends {
    unsigned lanes[segmented_run];
};

/// The teams that have a multiprocessor each, and the shared memory of one. 0 on a device without such teams.
struct resident_room {
    int64_t teams = 0;
    int64_t bytes = 0;

    /// More than fit. The others are still packed, so that they share their cache lines.
    [[nodiscard]] int64_t hot_columns() const { return bytes / 2; }
};

struct segment_grid {
    const segment_table* segments;
    const hot_column_table* hot;
    int64_t kept;            ///< the hot columns whose elements fit in shared memory
    int64_t long_row_teams;  ///< of the launch that joins segments
    void* packed;            ///< the operand's element at each hot column
};

}  // namespace weft::detail
