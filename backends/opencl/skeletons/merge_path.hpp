#pragma once

#include <string_view>

// The merge path partition for SpMV and SpMM, and the fix-up of rows that are split between tasks: see
// merge_path.hpp and split_rows.hpp in backends/kokkos/cuda/.

namespace weft::detail::opencl {

inline constexpr std::string_view product_structs = R"(
typedef struct { long row, entry; } task_start;
typedef struct {
    long rows, entries, width, longest_row, longest_whole_row, task_size, tasks, lanes, tiles;
} merge_path_grid;
)";

inline constexpr std::string_view product_helpers = R"(
#define PRODUCT_PARAMETERS merge_path_grid grid, global task_start* starts, global sum_type* pieces, \
                           global const int* pages, global const ushort* codes

// The place reached after `steps` entries and row ends. Its row lies in [low, high].
INLINE task_start place_after(long steps, global const index_type* offsets, long low, long high) {
    while (low < high) {
        const long middle = low + (high - low + 1) / 2;
        if (offsets[middle] + middle <= steps) low = middle; else high = middle - 1;
    }
    const task_start place = {low, steps - low};
    return place;
}
)";

inline constexpr std::string_view task_helpers = R"(
#define CLOSING_PIECE(task, column) (*(global sum_pack*)(pieces + 2 * (task) * grid.width + (column)))
#define OPEN_PIECE(task, column) (*(global sum_pack*)(pieces + (2 * (task) + 1) * grid.width + (column)))
#define IS_INSIDE_ROW(place) ((place).entry > OFFSETS[(place).row])
#define FIND_LANE_PLACE                                                               \
    const int thread = get_local_id(0);                                               \
    const int lanes = grid.lanes;                                                     \
    const int lane = thread % lanes;                                                  \
    const int group = thread / lanes;                                                 \
    const int groups = (int)get_local_size(0) / lanes;                                \
    const long task = (int)get_group_id(0) / (int)grid.tiles;                         \
    const long column = ((long)((int)get_group_id(0) % (int)grid.tiles) * lanes + lane) * PACK; \
    const bool active = column < grid.width && group < groups

// The row of an entry, which is in [low, high], and where its column and value are.
INLINE task_start locate(PARAMETERS, long entry, long low, long high) {
    while (FINDS_ROWS && low < high) {
        const long middle = low + (high - low + 1) / 2;
        if (OFFSETS[middle] <= entry) low = middle; else high = middle - 1;
    }
    const task_start place = {low, entry + SHIFT(low)};
    return place;
}
)";

/// The kernels before and after an SpMV or an SpMM. Those in solo.hpp need neither.
inline constexpr std::string_view task_kernels = R"(
kernel void partition(PARAMETERS, STEP_PARAMETERS, PRODUCT_PARAMETERS) {
    const long task = get_global_id(0);
    if (task > grid.tasks) return;
    task_start start = place_after(task * grid.task_size, OFFSETS, 0, grid.rows);
    if (start.row == grid.rows || OFFSETS[start.row + 1] - OFFSETS[start.row] <= grid.longest_whole_row) {
        start.entry = OFFSETS[start.row];
    }
    starts[task] = start;
}

kernel void split_rows(PARAMETERS, STEP_PARAMETERS, PRODUCT_PARAMETERS) {
    local sum_pack sums[TEAM_SIZE];
    START_WRITING;
    FIND_LANE_PLACE;
    const task_start from = starts[task];
    const bool has_row = from.row < starts[task + 1].row && IS_INSIDE_ROW(from);
    const bool closes_row = active && has_row;
    const long first_task = has_row ? (OFFSETS[from.row] + from.row) / grid.task_size : task + 1;
#if SOFTMAX_STEPS
    JOIN_SOFTMAX(first_task)
#endif

    sum_pack sum = SPLAT(empty_sum);
    if (closes_row) {
        sum_pack high = sum;
        for (long other = first_task + group; other <= task; other += groups) {
            sum_pack piece = other == task ? CLOSING_PIECE(other, column) : OPEN_PIECE(other, column);
#if SOFTMAX_STEPS
            piece *= SUM_UNDER_MOST(other) / row_sum;
#endif
            sum = PLUS(sum, piece);
            CARRY(high, sum)
        }
        sum = PLUS(high, sum);
    }
    COMBINE_ACROSS(PLUS, sums + lane, group, closes_row ? groups : 0, lanes, sum)
    if (closes_row && group == 0) {
        write_pack(ARGUMENTS, RANK == 1 ? 0 : from.row, RANK == 1 ? from.row : column, sum, &total, &fault);
    }
    FINISH_WRITING;
}
)";

}  // namespace weft::detail::opencl
