#pragma once

#include <string_view>

namespace weft::detail::opencl {

/// Merge path SpMM: see backends/kokkos/cuda/spmm.hpp. Three entries are in flight, not four: without launch
/// bounds, NVIDIA's compiler would take so many registers for four that one team fewer is resident.
/// A softmax takes those registers anyway.
inline constexpr std::string_view spmm_kernel = R"(
#define IN_FLIGHT (SOFTMAX_STEPS ? 4 : 3)
INLINE task_start start_of_group(int group, int groups, task_start task, task_start next_task,
                                 global const index_type* offsets) {
    const long first = task.row + task.entry;
    const int steps = next_task.row + next_task.entry - first;
    return place_after(first + steps * group / groups, offsets, task.row, next_task.row);
}

// Adds to `sum` the earlier groups' partial sums of the same row.
INLINE sum_pack join(int row, int thread, int lanes, sum_pack sum, local const sum_pack* open,
                     local const int* open_row) {
    for (int other = thread - lanes; other >= 0 && open_row[other] == row; other -= lanes) {
        sum = PLUS(open[other], sum);
    }
    return sum;
}

#define END_OF(r) ((r) < row_count ? (int)(OFFSETS[from.row + (r) + 1] - from.entry) : count)
#define FINISH_ROW {                                                                  \
    if (row == 0) closing[thread] = sum;                                              \
    else write_pack(ARGUMENTS, from.row + row, column, sum, &total, &fault);          \
    sum = SPLAT(empty_sum);                                                      \
    ++row;                                                                            \
    row_end = END_OF(row);                                                            \
}

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void rows(PARAMETERS, STEP_PARAMETERS, PRODUCT_PARAMETERS ROW_TOTALS_PARAMETERS) {
    local sum_pack closing[TEAM_SIZE];
    local sum_pack open[TEAM_SIZE];
    local int open_row[TEAM_SIZE];
#if STAGED_VALUES
    local sum_type values[STAGED_VALUES + 1];
#endif
#if STAGES_ROWS
    global const row_type* local dense_rows[STAGED_VALUES];
#define STAGE_ROW(number, inner) dense_rows[number] = operand_row(ARGUMENTS, inner, &fault)
#else
#define STAGE_ROW(number, inner)
#define AS_SUMS(values) values
#endif
    START_WRITING;
    FIND_ROW_TOTALS
    FIND_LANE_PLACE;
    const task_start this_task = starts[task];
    const task_start next_task = starts[task + 1];
    const task_start from = start_of_group(group, groups, this_task, next_task, OFFSETS);
    const task_start until = start_of_group(group + 1, groups, this_task, next_task, OFFSETS);

#if SOFTMAX_STEPS
    WEIGH_ENTRIES(values)
    FOR_OWN_WEIGHTS if (thread + i * TEAM_SIZE < scores) {
        values[thread + i * TEAM_SIZE] = weights[i];
        STAGE_ROW(thread + i * TEAM_SIZE, scored_columns[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#elif STAGED_VALUES
    for (long entry = this_task.entry + thread; entry < next_task.entry; entry += TEAM_SIZE) {
        const task_start at = locate(ARGUMENTS, entry, this_task.row, next_task.row);
        values[entry - this_task.entry] = read_value(ARGUMENTS, at.row, COLUMNS[at.entry], at.entry, &fault);
        STAGE_ROW(entry - this_task.entry, COLUMNS[at.entry]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (active) {
        const int row_count = until.row - from.row;
        const int count = until.entry - from.entry;
        sum_pack sum = SPLAT(empty_sum);
        int row = 0;
        int row_end = END_OF(0);
        for (int entry = 0; entry < count; entry += IN_FLIGHT) {
            sum_type value[IN_FLIGHT];
#if STAGES_ROWS
            row_pack dense[IN_FLIGHT];
            #pragma unroll
            for (int i = 0; i < IN_FLIGHT; ++i) {
                const int own = (int)(from.entry - this_task.entry) + min(entry + i, count - 1);
                value[i] = values[own];
                dense[i] = READ_ROW(dense_rows[own], column);
            }
#else
            sum_pack dense[IN_FLIGHT];
            index_type inner[IN_FLIGHT];
            #pragma unroll
            for (int i = 0; i < IN_FLIGHT; ++i) {
                const long own = from.entry + min(entry + i, count - 1);
                const task_start at = locate(ARGUMENTS, own, from.row + row, IS_SHIFTED ? until.row : from.row + row);
                inner[i] = COLUMNS[at.entry];
#if STAGED_VALUES
                value[i] = values[own - this_task.entry];
#else
                value[i] = read_value(ARGUMENTS, at.row, inner[i], at.entry, &fault);
#endif
            }
            #pragma unroll
            for (int i = 0; i < IN_FLIGHT; ++i) dense[i] = read_operand(ARGUMENTS, inner[i], column, &fault);
#endif
            #pragma unroll
            for (int i = 0; i < IN_FLIGHT; ++i) {
                if (entry + i < count) {
                    while (entry + i >= row_end) FINISH_ROW
                    sum = PLUS(sum, TIMES(SPLAT(value[i]), AS_SUMS(dense[i])));
                }
            }
        }
        while (row < row_count) FINISH_ROW
        open[thread] = sum;
    }
    open_row[thread] = until.row - this_task.row;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (active && from.row < until.row) {
        const sum_pack sum = join(from.row - this_task.row, thread, lanes, closing[thread], open, open_row);
        if (from.row == this_task.row && IS_INSIDE_ROW(this_task)) {
            CLOSING_PIECE(task, column) = sum;
        } else {
            write_pack(ARGUMENTS, from.row, column, sum, &total, &fault);
        }
    }
    if (active && group == groups - 1 && IS_INSIDE_ROW(next_task)) {
        OPEN_PIECE(task, column) = join(until.row - this_task.row, thread, lanes, open[thread], open, open_row);
    }
    FINISH_WRITING;
}
)";

}  // namespace weft::detail::opencl
