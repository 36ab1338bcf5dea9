#pragma once

#include <string_view>

namespace weft::detail::opencl {

inline constexpr std::string_view matrix_vector_kernel = R"(
#define PER_THREAD (STAGED_ENTRIES / TEAM_SIZE)
#define TERM(i) terms[(uint)(i) + (uint)(i) / STRIP]

INLINE sum_type add_terms(sum_type sum, int first, int last, local const sum_type* terms) {
    for (int i = first; i < last; ++i) sum = PLUS(sum, TERM(i));
    return sum;
}

INLINE sum_type add_strips(sum_type sum, int first, int last, local const sum_type* terms,
                           local const sum_type* strips) {
    const int first_strip = (first + STRIP - 1) / STRIP;
    const int last_strip = last / STRIP;
    sum = add_terms(sum, first, first_strip * STRIP, terms);
    for (int strip = first_strip; strip < last_strip; ++strip) sum = PLUS(sum, strips[strip]);
    return add_terms(sum, last_strip * STRIP, last, terms);
}

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void rows(PARAMETERS, STEP_PARAMETERS, PRODUCT_PARAMETERS) {
    local sum_type terms[STAGED_ENTRIES + STAGED_ENTRIES / STRIP];
    local sum_type strips[STAGED_ENTRIES / STRIP];
    START_WRITING;
    const int thread = get_local_id(0);
    const long task = get_group_id(0);
    const task_start from = starts[task];
    const task_start until = starts[task + 1];
    const int count = until.entry - from.entry;

    if (count > 0) {
        sum_type term[PER_THREAD];
        #pragma unroll
        for (int i = 0; i < PER_THREAD; ++i) {
            const task_start at = locate(ARGUMENTS, from.entry + min(thread + i * TEAM_SIZE, count - 1), from.row, until.row);
            const long inner = COLUMNS[at.entry];
            term[i] = TIMES(read_value(ARGUMENTS, at.row, inner, at.entry, &fault), read_operand(ARGUMENTS, 0, inner, &fault));
        }
        #pragma unroll
        for (int i = 0; i < PER_THREAD; ++i) TERM(thread + i * TEAM_SIZE) = term[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (grid.longest_row > LONGEST_ROW_WITHOUT_STRIPS && (thread + 1) * STRIP <= count) {
        strips[thread] = add_terms(empty_sum, thread * STRIP, (thread + 1) * STRIP, terms);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (long row = from.row + thread; row <= until.row && row < grid.rows; row += TEAM_SIZE) {
        const long begin = OFFSETS[row] - from.entry;
        const int first = max(begin, 0L);
        const int last = min(OFFSETS[row + 1] - from.entry, (long)count);
        const sum_type sum = last - first > LONGEST_ROW_WITHOUT_STRIPS
                                 ? add_strips(empty_sum, first, last, terms, strips)
                                 : add_terms(empty_sum, first, last, terms);
        if (row == until.row) {
            if (begin < count) OPEN_PIECE(task, 0) = sum;
        } else if (begin < 0) {
            CLOSING_PIECE(task, 0) = sum;
        } else {
            write_pack(ARGUMENTS, 0, row, sum, &total, &fault);
        }
    }
    FINISH_WRITING;
}
)";

}  // namespace weft::detail::opencl
