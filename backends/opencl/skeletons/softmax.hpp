#pragma once

#include <string_view>

// The softmax inside a sparse product: see backends/kokkos/cuda/softmax.hpp.

namespace weft::detail::opencl {

inline constexpr std::string_view softmax_helpers = R"(
#define LARGER(a, b) ((b) > (a) ? (b) : (a))
#define ADDED(a, b) ((a) + (b))
)";

inline constexpr std::string_view team_softmax = R"(
#define WEIGHTS (SOFTMAX_STEPS / TEAM_SIZE)
#define FOR_OWN_WEIGHTS _Pragma("unroll") for (int i = 0; i < WEIGHTS; ++i)
#define PIECE_TOTAL(team, closes) (pieces + 2 * grid.tasks * grid.width + 4 * (team) + ((closes) ? 0 : 2))

// Leaves `found`, as `finish` makes it, for each row, after the entries in `scratch`.
#define TOTAL_ROWS(scratch, combine, identity, finish)                                             \
    FOR_OWN_WEIGHTS if (thread + i * TEAM_SIZE < scores) scratch[thread + i * TEAM_SIZE] = weights[i]; \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    if ((thread + 1) * SOFTMAX_STRIP <= scores) {                                                  \
        sum_type found = identity;                                                                 \
        for (int e = thread * SOFTMAX_STRIP; e < (thread + 1) * SOFTMAX_STRIP; ++e) found = combine(found, scratch[e]); \
        score_strips[thread] = found;                                                              \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    for (int row = thread; row <= last_row; row += TEAM_SIZE) {                                    \
        const int first = row_starts[row], last = row_starts[row + 1];                             \
        const int first_strip = (first + SOFTMAX_STRIP - 1) / SOFTMAX_STRIP;                       \
        const int last_strip = max(first_strip, last / SOFTMAX_STRIP);                             \
        sum_type found = identity;                                                                 \
        for (int e = first; e < min(last, first_strip * SOFTMAX_STRIP); ++e) found = combine(found, scratch[e]); \
        for (int e = first_strip; e < last_strip; ++e) found = combine(found, score_strips[e]);    \
        for (int e = last_strip * SOFTMAX_STRIP; e < last; ++e) found = combine(found, scratch[e]); \
        const bool is_piece = row == last_row ? IS_INSIDE_ROW(starts[task + 1]) : row == 0 && IS_INSIDE_ROW(starts[task]); \
        finish;                                                                                    \
        scratch[scores + row] = found;                                                             \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);

// Declares each thread's `weights`, and their `scored_columns`. It overwrites `scratch`, and ends with a barrier.
#define WEIGH_ENTRIES(scratch)                                                                     \
    local sum_type score_strips[SOFTMAX_STEPS / SOFTMAX_STRIP];                                    \
    local ushort row_starts[SOFTMAX_STEPS + 2];                                                    \
    const task_start scored = starts[task];                                                        \
    const int scores = starts[task + 1].entry - scored.entry;                                      \
    const int last_row = starts[task + 1].row - scored.row;                                        \
    for (int row = thread; row <= last_row + 1; row += TEAM_SIZE)                                  \
        row_starts[row] = row > last_row ? scores : max(OFFSETS[scored.row + row] - scored.entry, 0L); \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    sum_type weights[WEIGHTS];                                                                     \
    index_type scored_columns[WEIGHTS];                                                            \
    int own_rows[WEIGHTS];                                                                         \
    FOR_OWN_WEIGHTS weights[i] = own_rows[i] = scored_columns[i] = 0;                              \
    if (scores > 0) {                                                                              \
        long places[WEIGHTS];                                                                      \
        FOR_OWN_WEIGHTS {                                                                          \
            const int entry = min(thread + i * TEAM_SIZE, scores - 1);                             \
            for (int high = last_row; own_rows[i] < high;) {                                       \
                const int middle = (own_rows[i] + high + 1) / 2;                                   \
                if (row_starts[middle] <= entry) own_rows[i] = middle; else high = middle - 1;     \
            }                                                                                      \
            places[i] = scored.entry + entry + SHIFT(scored.row + own_rows[i]);                    \
            scored_columns[i] = COLUMNS[places[i]];                                                \
        }                                                                                          \
        FOR_OWN_WEIGHTS weights[i] = read_value(ARGUMENTS, scored.row + own_rows[i], scored_columns[i], places[i], &fault); \
    }                                                                                              \
    TOTAL_ROWS(scratch, LARGER, LEAST_SCORE, if (is_piece) PIECE_TOTAL(get_group_id(0), row != last_row)[0] = found) \
    FOR_OWN_WEIGHTS weights[i] = exp(weights[i] - scratch[scores + own_rows[i]]);                  \
    TOTAL_ROWS(scratch, ADDED, 0, if (is_piece) PIECE_TOTAL(get_group_id(0), row != last_row)[1] = found; \
                                  if (!is_piece || found != 0) found = 1 / found)                  \
    FOR_OWN_WEIGHTS weights[i] *= scratch[scores + own_rows[i]];                                   \
    barrier(CLK_LOCAL_MEM_FENCE);

#define COMBINE_FOR_ALL(combine, own)                                                              \
    COMBINE_ACROSS(combine, of_threads, thread, get_local_size(0), 1, own)                         \
    if (thread == 0) of_threads[0] = own;                                                          \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    own = of_threads[0];                                                                           \
    barrier(CLK_LOCAL_MEM_FENCE);

#define TOTAL_IN(other) PIECE_TOTAL(get_group_id(0) + ((other) - task) * grid.tiles, (other) == task)
#define SUM_UNDER_MOST(other) (TOTAL_IN(other)[1] * exp(TOTAL_IN(other)[0] - row_most))

// Declares the maximum and the sum of a split row, whose pieces are in the tasks from `first` to this one.
#define JOIN_SOFTMAX(first)                                                                        \
    local sum_type of_threads[TEAM_SIZE];                                                          \
    sum_type row_most = LEAST_SCORE, row_sum = 0;                                                  \
    for (long other = (first) + thread; other <= task; other += get_local_size(0))                 \
        row_most = LARGER(row_most, TOTAL_IN(other)[0]);                                           \
    COMBINE_FOR_ALL(LARGER, row_most)                                                              \
    for (long other = (first) + thread; other <= task; other += get_local_size(0)) row_sum += SUM_UNDER_MOST(other); \
    COMBINE_FOR_ALL(ADDED, row_sum)
)";

/// A thread that has a whole row reads its scores three times.
inline constexpr std::string_view solo_softmax = R"(
typedef struct { sum_type most, scale; } row_weights;

INLINE row_weights weights_of(PARAMETERS, long row, long first, long end, index_fault* fault) {
    sum_type most = LEAST_SCORE, sum = 0, lost = 0;
    for (long entry = first; entry < end; ++entry) {
        const sum_type score = read_value(ARGUMENTS, row, COLUMNS[entry], entry, fault);
        most = LARGER(most, score);
    }
    for (long entry = first; entry < end; ++entry) {
        const sum_type term = exp(read_value(ARGUMENTS, row, COLUMNS[entry], entry, fault) - most) - lost;
        lost = ((sum + term) - sum) - term;
        sum += term;
    }
    const row_weights found = {most, 1 / sum};
    return found;
}

#define WEIGHED(score) (exp((score) - weights.most) * weights.scale)
)";

inline constexpr std::string_view solo_values = R"(
typedef int row_weights;
INLINE row_weights weights_of(PARAMETERS, long row, long first, long end, index_fault* fault) { return 0; }
#define WEIGHED(value) (value)
)";

}  // namespace weft::detail::opencl
