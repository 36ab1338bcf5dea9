#pragma once

#include <weft/detail/core/shape.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

// How work is dealt to teams of threads on a GPU. The cuda and opencl skeletons take these structs as
// kernel arguments, so each field is 64 bits wide.

namespace weft::detail {

inline constexpr int team_size = 256;
inline constexpr int warp_size = 32;
inline constexpr std::size_t team_pack_bytes = 16;

struct element_grid {
    int64_t length = 0;  ///< of a line
    int64_t packs_per_line = 0;
    int64_t packs = 0;
    int64_t packs_per_thread = 0;
    int64_t teams = 0;
};

inline element_grid make_element_grid(any_shape domain, int pack, bool reduces) {
    element_grid grid;
    const int64_t count = element_count(domain);
    grid.length = extent_of(domain, 0);
    grid.packs_per_line = divide_up(grid.length, pack);
    grid.packs = count == 0 ? 0 : count / grid.length * grid.packs_per_line;
    // A reduction takes more, to pay for combining the team's totals; a single element, to fill the bus.
    grid.packs_per_thread = reduces ? 16 : pack == 1 ? 4 : 1;
    grid.teams = std::max<int64_t>(1, divide_up(grid.packs, team_size * grid.packs_per_thread));
    return grid;
}

/// A product's work is its entries and row ends in storage order, divided into tasks of equal size.
/// A task's start moves back to the start of its row, unless that row is long: such a row is split.
struct task_start {
    int64_t row = 0;
    int64_t entry = 0;
};

struct product_grid {
    int64_t rows = 0;
    int64_t entries = 0;
    int64_t width = 1;  ///< of the dense operand
    int64_t longest_row = 0;
    int64_t longest_whole_row = 0;
    int64_t task_size = 0;
    int64_t tasks = 0;
    int64_t lanes = 1;  ///< threads that share a row, one pack each; a power of two
    int64_t tiles = 1;  ///< teams that share a task, side by side across the width

    [[nodiscard]] bool splits_rows() const { return longest_row > longest_whole_row; }
};

/// The entries whose terms a matrix-vector team holds in shared memory.
inline constexpr int staged_entries = 2048;

/// Terms are also summed in strips of this many, so that one thread can add up a long row quickly.
inline constexpr int strip_length = 16;
inline constexpr int longest_row_without_strips = 64;

/// The entries that a matrix-matrix thread loads before it uses the first.
inline constexpr int entries_in_flight = 4;

/// `width` is 0 for a matrix-vector product.
inline product_grid make_product_grid(int64_t rows, int64_t entries, int64_t longest_row, int64_t width,
                                      int pack) {
    product_grid grid{.rows = rows, .entries = entries, .longest_row = longest_row};
    if (width == 0) {
        grid.longest_whole_row = std::min<int64_t>(longest_row, staged_entries / 8);
        grid.task_size = staged_entries - grid.longest_whole_row;
    } else {
        const auto power_of_two = [](int64_t n) {
            return static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
        };
        grid.width = width;
        grid.lanes = power_of_two(std::min<int64_t>(width / pack, warp_size));
        grid.tiles = divide_up(width / pack, grid.lanes);
        // Enough tasks to fill a large GPU, while each group of lanes has a few entries.
        constexpr int64_t ample_tasks = 2048;
        const int64_t groups = team_size / grid.lanes;
        grid.task_size =
            groups * std::clamp<int64_t>(power_of_two((rows + entries) / ample_tasks / groups), 8, 64);
        grid.longest_whole_row = grid.task_size / 2;
    }
    grid.tasks = divide_up(rows + entries, grid.task_size);
    return grid;
}

}  // namespace weft::detail
