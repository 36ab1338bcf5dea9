#pragma once

#include <string_view>

// The skeletons for CPU devices, with work-groups of one: no barriers and no local memory. Each has the name
// and the arguments of its GPU counterpart.

namespace weft::detail::opencl::solo {

inline constexpr std::string_view helpers = R"(
#define COMBINE_ACROSS(combine, values, place, count, stride, own)
#define FOR_OWN(item, count)                                                          \
    const long share = ((count) + get_num_groups(0) - 1) / get_num_groups(0);         \
    for (long item = get_group_id(0) * share, stop = min((count), item + share); item < stop; ++item)
#define KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
)";

inline constexpr std::string_view elements_kernel = R"(
KERNEL elements(PARAMETERS, STEP_PARAMETERS, element_grid grid) {
    START_WRITING;
    const int thread = 0;
    long item = get_group_id(0) * grid.packs_per_thread;
    const long last = min(grid.packs, item + grid.packs_per_thread);
    long line = RANK < 2 || item == 0 ? 0 : item / grid.packs_per_line;
    long j = (item - line * grid.packs_per_line) * PACK;

    while (item < last) {
        running_totals part = NO_TOTALS;
        for (const long stop = HAS_TOTALS ? min(last, item + RUN) : last; item < stop;) {
            const long end = min(grid.length, j + (stop - item) * PACK);
            item += (end - j + PACK - 1) / PACK;
            for (; j + PACK <= end; j += PACK) write_pack(ARGUMENTS, line, j, 1, &part, &fault);
            #pragma unroll 1
            for (; PACK > 1 && j < end; ++j) write_one(ARGUMENTS, line, j, &part, &fault);
            if (RANK > 1 && j == grid.length) { j = 0; ++line; }
        }
        ADD_TOTALS(total, part);
    }
    FINISH_WRITING;
}
)";

inline constexpr std::string_view tiles_kernel = R"(
KERNEL tiles(PARAMETERS, STEP_PARAMETERS, tile_grid grid) {
    START_WRITING;
    const int thread = 0;
    uint tile = get_group_id(0);
    const long left = (long)take_digit(grid.bases[0], &tile) * TILE_PACKS * PACK;
    const long top = (long)take_digit(grid.bases[1], &tile) * TILE_LINES;
    const long plane = tile * grid.height;

    for (long line = top; line < min(grid.height, top + TILE_LINES); ++line) {
        running_totals part = NO_TOTALS;
        #pragma unroll 1
        for (int pack = 0; pack < TILE_PACKS; ++pack)
            write_up_to(ARGUMENTS, grid.length, plane + line, left + pack * (LANE_STEP == 1 ? PACK : 1), LANE_STEP, &part, &fault);
        ADD_TOTALS(total, part);
    }
    FINISH_WRITING;
}
)";

inline constexpr std::string_view reduce_axis_kernel = R"(
KERNEL walk(PARAMETERS, STEP_PARAMETERS, axis_grid grid) {
    index_fault fault = {0, 0, 0, 0};
    FOR_OWN(unit, grid.strands * grid.chunks * grid.tiles) {
        const long piece = unit / grid.tiles;
        const long strand = piece / grid.chunks;
        const long first = (piece - strand * grid.chunks) * grid.chunk;
        const long last = min(grid.extent, first + grid.chunk);
        long column = (unit - piece * grid.tiles) * grid.lanes * PACK;

        if (grid.axis == 0) {
            sum_pack total = SPLAT(EMPTY);
            for (long k = first; k < last;) {
                sum_pack part = SPLAT(EMPTY);
                for (const long end = min(last, k + RUN * PACK); k < end; k += PACK)
                    part = PLUS(part, read_terms(ARGUMENTS, strand, 0, k, k, &fault));
                total = PLUS(total, part);
            }
            FINISH(0, PLUS_LANES(total));
            continue;
        }
        const int lanes = min(grid.lanes, (grid.width - column) / PACK);
        sum_pack sums[COLUMNS_TOGETHER];
        for (int lane = 0; lane < lanes; ++lane) sums[lane] = SPLAT(EMPTY);
        for (long k = first; k < last; k += BATCH) {
            const long end = min(last, k + BATCH);
            for (int lane = 0; lane < lanes; ++lane) {
                sum_pack part = SPLAT(EMPTY);
                for (long own = k; own < end; ++own)
                    part = PLUS(part, read_terms(ARGUMENTS, strand, grid.axis, own, column + lane * PACK, &fault));
                sums[lane] = PLUS(sums[lane], part);
            }
        }
        for (int lane = 0; lane < lanes; ++lane, column += PACK) { EACH_LANE(FINISH, sums[lane]) }
    }
    report(&fault, faults);
}
)";

inline constexpr std::string_view gemm_kernel = R"(
KERNEL dense(PARAMETERS, STEP_PARAMETERS, gemm_grid grid) {
    START_WRITING;
    const long matrix = RANK == 2 ? 0 : get_group_id(0) / grid.across / grid.down * grid.rows;
    const long top = get_group_id(0) / grid.across % grid.down * TILE;
    const long left = get_group_id(0) % grid.across * TILE;
    const int width = min((long)TILE, grid.cols - left);

    for (long line = top; line < min(grid.rows, top + TILE); ++line) {
        sum_type sums[TILE], highs[TILE];
        for (int j = 0; j < width; ++j) sums[j] = highs[j] = empty_sum;
        for (long k = 0; k < grid.depth; ++k) {
            const sum_type factor = read_left(ARGUMENTS, matrix, 1, line, k, &fault);
            for (int j = 0; j < width; ++j)
                sums[j] = PLUS(sums[j], TIMES(factor, read_right(ARGUMENTS, matrix, 1, k, left + j, &fault)));
            if ((k + 1) % LONGEST_RUN != 0) continue;
            for (int j = 0; j < width; ++j) { CARRY(highs[j], sums[j]) }
        }
        for (int j = 0; j < width; ++j) write_one(ARGUMENTS, matrix + line, left + j, PLUS(highs[j], sums[j]), &total, &fault);
    }
}
)";

/// SpMV and SpMM. Each thread searches the merge path for its own task, rounded to whole rows, so nothing is
/// partitioned beforehand.
inline constexpr std::string_view rows_kernel = R"(
#if IS_ROW_TOTALS
INLINE void row_totals(PARAMETERS, STEP_PARAMETERS, PRODUCT_PARAMETERS) {
#else
KERNEL rows(PARAMETERS, STEP_PARAMETERS, PRODUCT_PARAMETERS ROW_TOTALS_PARAMETERS) {
#endif
    START_WRITING;
    FIND_ROW_TOTALS
    const int thread = 0;
    const long task = get_group_id(0) / grid.tiles;
    const long left = get_group_id(0) % grid.tiles * grid.lanes * PACK;
    const long right = min(grid.width, left + grid.lanes * PACK);
    long row = place_after(task * grid.task_size, OFFSETS, 0, grid.rows).row;
    const long last = place_after((task + 1) * grid.task_size, OFFSETS, row, min(grid.rows, row + grid.task_size + 1)).row;

    while (row < last) {
        running_totals part = NO_TOTALS;
        for (const long stop = min(last, row + RUN); row < stop; ++row)
            write_row(ARGUMENTS, left, right, row, OFFSETS[row] + SHIFT(row), OFFSETS[row + 1] + SHIFT(row), &part, &fault);
        ADD_TOTALS(total, part);
    }
    FINISH_WRITING;
}
)";

inline constexpr std::string_view matrix_vector_row = R"(
#define TERM(entry) \
    TIMES(WEIGHED(read_value(ARGUMENTS, row, COLUMNS[entry], entry, fault)), read_operand(ARGUMENTS, 0, COLUMNS[entry], fault))

// Two sums, so that each addition need not wait for the last.
INLINE sum_type add_run(PARAMETERS, row_weights weights, long row, long entry, long end, index_fault* fault) {
    sum_type even = empty_sum, odd = empty_sum;
    #pragma unroll 1
    for (; entry + 1 < end; entry += 2) {
        even = PLUS(even, TERM(entry));
        odd = PLUS(odd, TERM(entry + 1));
    }
    if (entry < end) even = PLUS(even, TERM(entry));
    return PLUS(even, odd);
}

INLINE void write_row(PARAMETERS, long left, long right, long row, long entry, long end, running_totals* total, index_fault* fault) {
    const row_weights weights = weights_of(ARGUMENTS, row, entry, end, fault);
    sum_type sum = add_run(ARGUMENTS, weights, row, entry, min(end, entry + 2 * RUN), fault);
    sum_type part = empty_sum;
    for (entry += 2 * RUN; entry < end;) {
        for (const long stop = min(end, entry + 8 * RUN * RUN); entry < stop; entry += 2 * RUN)
            part = PLUS(part, add_run(ARGUMENTS, weights, row, entry, min(end, entry + 2 * RUN), fault));
        CARRY(sum, part)
    }
    write_pack(ARGUMENTS, 0, row, PLUS(sum, part), total, fault);
}
)";

inline constexpr std::string_view matrix_matrix_row = R"(
#define WRITE_COLUMNS(count)                                                                      \
    for (; column + (count) * PACK <= right; column += (count) * PACK) {                          \
        running_totals piece = NO_TOTALS;                                                         \
        sum_pack sums[count], highs[count];                                                       \
        _Pragma("unroll") for (int i = 0; i < (count); ++i) sums[i] = highs[i] = SPLAT(empty_sum);\
        for (long entry = first; entry < end;) {                                                  \
            for (const long stop = min(end, entry + LONGEST_RUN); entry < stop; ++entry) {        \
                const long inner = COLUMNS[entry];                                                \
                const sum_type value = WEIGHED(read_value(ARGUMENTS, row, inner, entry, fault));  \
                _Pragma("unroll") for (int i = 0; i < (count); ++i)                               \
                    sums[i] = PLUS(sums[i], TIMES(SPLAT(value), read_operand(ARGUMENTS, inner, column + i * PACK, fault))); \
            }                                                                                     \
            if (entry == end) break;                                                              \
            _Pragma("unroll") for (int i = 0; i < (count); ++i) { CARRY(highs[i], sums[i]) }      \
        }                                                                                         \
        for (int i = 0; i < (count); ++i)                                                         \
            write_pack(ARGUMENTS, row, column + i * PACK, PLUS(highs[i], sums[i]), &piece, fault); \
        ADD_TOTALS(part, piece);                                                                  \
    }

INLINE void write_row(PARAMETERS, long column, long right, long row, long first, long end, running_totals* total, index_fault* fault) {
    const row_weights weights = weights_of(ARGUMENTS, row, first, end, fault);
    running_totals part = NO_TOTALS;
    WRITE_COLUMNS(COLUMNS_TOGETHER)
    WRITE_COLUMNS(1)
    ADD_TOTALS(*total, part);
}
)";

}  // namespace weft::detail::opencl::solo
