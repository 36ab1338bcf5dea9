#pragma once

#include <string_view>

// Merge path SpMV, with terms staged in local memory: see backends/kokkos/cuda/spmv.hpp.

namespace weft::detail::opencl {

inline constexpr std::string_view spmv_kernel = R"(
#define PER_THREAD (STAGED_ENTRIES / TEAM_SIZE)
#define TERM(i) terms[(uint)(i) + (uint)(i) / STRIP]
#define FOR_OWN_ENTRIES _Pragma("unroll") for (int i = 0; i < PER_THREAD; ++i)

INLINE long column_from(index_type given, bool is_paged, global const int* pages) {
    if (!is_paged) return given;
    return (index_type)pages[(uint)given >> PAGE_BITS] << PAGE_BITS | (given & ((1 << PAGE_BITS) - 1));
}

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

#if IS_ROW_TOTALS
INLINE void row_totals(PARAMETERS, STEP_PARAMETERS, PRODUCT_PARAMETERS, local sum_type* terms) {
    local sum_type* strips = terms + STAGED_ENTRIES + STAGED_ENTRIES / STRIP;
#else
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void rows(PARAMETERS, STEP_PARAMETERS, PRODUCT_PARAMETERS ROW_TOTALS_PARAMETERS) {
    local sum_type terms[STAGED_ENTRIES + STAGED_ENTRIES / STRIP];
    local sum_type strips[STAGED_ENTRIES / STRIP];
#endif
    START_WRITING;
    FIND_ROW_TOTALS
    const int thread = get_local_id(0);
    const long task = get_group_id(0);
    const task_start from = starts[task];
    const task_start until = starts[task + 1];
    const int count = until.entry - from.entry;
    // Without compressed columns, both arguments are the device's placeholder buffer.
    const bool has_pages = (global const void*)pages != (global const void*)codes;
    global const int* own_pages = pages + (has_pages ? PAGES_PER_TASK * task : 0);
    const bool is_paged = has_pages && own_pages[0] >= 0;

#if SOFTMAX_STEPS
    WEIGH_ENTRIES(terms)
    if (count > 0) {
        FOR_OWN_WEIGHTS TERM(thread + i * TEAM_SIZE) = weights[i] * read_operand(ARGUMENTS, 0, scored_columns[i], &fault);
    }
#else
    if (count > 0) {
        task_start at[PER_THREAD];
        index_type given[PER_THREAD];
        sum_type term[PER_THREAD];
        FOR_OWN_ENTRIES at[i] = locate(ARGUMENTS, from.entry + (uint)min(thread + i * TEAM_SIZE, count - 1), from.row, until.row);
        if (is_paged) {
            FOR_OWN_ENTRIES given[i] = codes[at[i].entry];
        } else {
            FOR_OWN_ENTRIES given[i] = COLUMNS[at[i].entry];
        }
        // Most values ignore the column, and so are loaded without waiting for it to be decoded.
        FOR_OWN_ENTRIES term[i] = read_value(ARGUMENTS, at[i].row, column_from(given[i], is_paged, own_pages), at[i].entry, &fault);
        if (is_paged) {
            FOR_OWN_ENTRIES given[i] = column_from(given[i], is_paged, own_pages);
        }
        FOR_OWN_ENTRIES term[i] = TIMES(term[i], read_operand(ARGUMENTS, 0, given[i], &fault));
        FOR_OWN_ENTRIES TERM(thread + i * TEAM_SIZE) = term[i];
    }
#endif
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
