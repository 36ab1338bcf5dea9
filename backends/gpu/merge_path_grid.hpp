#pragma once

#include <weft/detail/core/integer.hpp>

#include <cstdint>

namespace weft::detail {

/// A point on the merge path, which is a matrix's entries and row ends in storage order. The path is cut into
/// tasks of equal size. A cut then moves back to the start of its row, unless the row is longer than
/// `longest_whole_row`: such a row is split between tasks.
struct task_start {
    int64_t row = 0;
    int64_t entry = 0;
};

struct merge_path_grid {
    int64_t rows = 0;
    int64_t entries = 0;
    int64_t width = 1;  ///< of the dense operand
    int64_t longest_row = 0;
    int64_t longest_whole_row = 0;
    int64_t task_size = 0;
    int64_t tasks = 0;
    int64_t lanes = 1;  ///< threads that share a row, one pack each
    int64_t tiles = 1;  ///< teams that share a task, side by side across the width

    [[nodiscard]] bool splits_rows() const { return longest_row > longest_whole_row; }
};

/// The other way to divide a product, for a frozen matrix: see slices_launch.hpp.
struct slice_grid {
    int64_t parts = 0;
    int64_t rows = 0;
    int64_t rounds = 1;  ///< the parts that a team takes
    int64_t kind = 0;    ///< a `slice_kind`
    int64_t run = 1;
    int64_t sharers = 1;  ///< the threads of a row
    int64_t width = 1;
};

}  // namespace weft::detail
