#pragma once

#include <string_view>

// Scans by teams: see column_scan.hpp and tile_scan.hpp in backends/kokkos/cuda/.

namespace weft::detail::opencl {

inline constexpr std::string_view scan_helpers = R"(
typedef struct { divisor group; uint rows_first; } tile_order;
typedef struct {
    axis_grid cut;
    long row_length;
    divisor lanes, rows, sharers, short_length;
    tile_order loads, stores;
    uint pitch, walks_alone, stores_together, has_one_order;
} scan_grid;
typedef struct { long strand, column, first, total; uint count, walk, sharer; } scan_place;

#define WALKS (grid.lanes.value * grid.rows.value)
#define FOR_TERMS _Pragma("unroll") for (uint i = 0; i < SCANNED_TERMS; ++i)
#define TERM_OF(place, k) \
    (place).strand, grid.cut.axis, (place).first + (k), grid.cut.axis == 0 ? (place).first + (k) : (place).column
#define TOTAL_BEFORE(place) ((place).count > 0 && (place).first > 0 ? CHUNK_TOTALS[(place).total - grid.cut.width] : EMPTY)

INLINE scan_place place_in_scan(scan_grid grid, tile_order order) {
    scan_place own;
    uint rest = get_local_id(0);
    const uint in_group = take_digit(order.group, &rest);
    own.sharer = take_digit(grid.sharers, &rest);
    own.walk = in_group + rest * order.group.value;
    const uint lane = quotient(grid.rows, own.walk);
    if (order.rows_first && own.walk < WALKS) own.walk = lane + (own.walk - lane * grid.rows.value) * grid.lanes.value;

    uint row = own.walk;
    const long down = divided(get_group_id(0), grid.cut.tiles);
    const long along = (get_group_id(0) - down * grid.cut.tiles) * grid.lanes.value + take_digit(grid.lanes, &row);
    const long number = along + (down * grid.rows.value + row) * grid.row_length;
    const long line = divided(number, grid.cut.width);
    const long chunk = grid.cut.chunks > 1 ? divided(line, grid.cut.strands) : 0;
    own.column = number - line * grid.cut.width;
    own.strand = line - chunk * grid.cut.strands;
    own.first = chunk * grid.cut.chunk;
    own.total = (own.strand * grid.cut.chunks + chunk) * grid.cut.width + own.column;
    const bool exists = own.walk < WALKS && along < grid.row_length && own.strand < grid.cut.strands && chunk < grid.cut.chunks;
    own.count = exists ? min(grid.cut.extent - own.first, grid.cut.chunk) : 0;
    return own;
}
)";

inline constexpr std::string_view column_scan_kernel = R"(
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void scan_columns(PARAMETERS, STEP_PARAMETERS, scan_grid grid) {
    index_fault fault = {0, 0, 0, 0};
    const scan_place own = place_in_scan(grid, grid.stores);
    sum_type high = TOTAL_BEFORE(own), low = EMPTY;
    for (uint k = 0; k < own.count; k += SCANNED_TERMS) {
        sum_type terms[SCANNED_TERMS];
        FOR_TERMS terms[i] = read_terms(ARGUMENTS, TERM_OF(own, min(k + i, own.count - 1)), &fault);
        FOR_TERMS {
            low = PLUS(low, terms[i]);
            if (k + i < own.count) store_total(ARGUMENTS, TERM_OF(own, k + i), PLUS(high, low));
        }
        CARRY(high, low)
    }
    report(&fault, faults);
}
)";

/// With no shuffles, the threads' totals are added up in groups.
inline constexpr std::string_view tile_scan_kernel = R"(
#define SLOT(walk, k) runs[(walk) * grid.pitch + (k) + (k) / SCANNED_TERMS]
#define OWN_TERM(place) ((place).sharer + i * sharers)
#define READ_TERMS \
    FOR_TERMS own[i] = done + OWN_TERM(from) < from.count ? read_terms(ARGUMENTS, TERM_OF(from, done + OWN_TERM(from)), &fault) : EMPTY;

// A chunk's total needs no scan.
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void total_chunks(PARAMETERS, STEP_PARAMETERS, scan_grid grid) {
    local sum_type of_threads[TEAM_SIZE];
    index_fault fault = {0, 0, 0, 0};
    const scan_place from = place_in_scan(grid, grid.loads);
    const uint sharers = grid.sharers.value;
    sum_type high = EMPTY, low = EMPTY;
    for (uint done = 0; done < (uint)grid.cut.chunk; done += sharers * SCANNED_TERMS) {
        sum_type own[SCANNED_TERMS];
        READ_TERMS
        FOR_TERMS low = PLUS(low, own[i]);
        CARRY(high, low)
    }
    report(&fault, faults);
    sum_type total = PLUS(high, low);
    const bool shares = from.walk < WALKS;
    local sum_type* of_walk = of_threads + (shares ? from.walk * sharers : get_local_id(0));
    COMBINE_ACROSS(PLUS, of_walk, shares ? (int)from.sharer : 0, shares ? (int)sharers : 1, 1, total)
    if (from.count > 0 && from.sharer == 0) CHUNK_TOTALS[from.total] = total;
}

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void scan_tiles(PARAMETERS, STEP_PARAMETERS, scan_grid grid) {
    local sum_type runs[TEAM_SIZE * (SCANNED_TERMS + 1) + TEAM_SIZE / 2];
    local sum_type of_threads[TEAM_SIZE];
    local sum_type of_groups[TEAM_SIZE / SCAN_GROUP];
    local long results[TEAM_SIZE];  // of each walk, counted from `origin`, if the team stores together
    index_fault fault = {0, 0, 0, 0};
    const uint thread = get_local_id(0), sharers = grid.sharers.value;
    const scan_place from = place_in_scan(grid, grid.loads);
    scan_place to = from;
    if (!grid.has_one_order && !grid.stores_together) to = place_in_scan(grid, grid.stores);
    global result_type* origin = result_at(ARGUMENTS, 0, 0, 0, 0);
    const long stride = result_at(ARGUMENTS, 0, grid.cut.axis, 1, grid.cut.axis == 0) - origin;
    if (from.sharer == 0 && from.walk < WALKS) {
        of_threads[from.walk] = TOTAL_BEFORE(from);
        if (grid.stores_together) results[from.walk] = from.count > 0 ? result_at(ARGUMENTS, TERM_OF(from, 0)) - origin : LONG_MIN;
    }

    uint own_walk = thread;
    const uint sharer = take_digit(grid.sharers, &own_walk);
    const bool has_run = own_walk < WALKS;
    local sum_type* run = runs + own_walk * grid.pitch + sharer * (SCANNED_TERMS + 1);
    sum_type high = EMPTY, low = EMPTY;
    for (uint done = 0; done < (uint)grid.cut.chunk; done += sharers * SCANNED_TERMS) {
        sum_type own[SCANNED_TERMS];
        READ_TERMS
        barrier(CLK_LOCAL_MEM_FENCE);
        if (done == 0 && has_run) high = of_threads[own_walk];
        FOR_TERMS if (from.walk < WALKS) SLOT(from.walk, OWN_TERM(from)) = own[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_TERMS own[i] = has_run ? run[i] : EMPTY;
        FOR_TERMS if (i > 0) own[i] = PLUS(own[i - 1], own[i]);
        of_threads[thread] = own[SCANNED_TERMS - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        sum_type in_group = EMPTY;
        _Pragma("unroll") for (uint back = SCAN_GROUP - 1; back > 0; --back) {
            if (back <= min(sharer, thread % SCAN_GROUP)) in_group = PLUS(in_group, of_threads[thread - back]);
        }
        if (thread % SCAN_GROUP == SCAN_GROUP - 1) of_groups[thread / SCAN_GROUP] = PLUS(in_group, own[SCANNED_TERMS - 1]);
        barrier(CLK_LOCAL_MEM_FENCE);
        sum_type before = EMPTY;
        _Pragma("unroll") for (uint back = TEAM_SIZE / SCAN_GROUP - 1; back > 0; --back) {
            if (back <= thread / SCAN_GROUP - (thread - sharer) / SCAN_GROUP) before = PLUS(before, of_groups[thread / SCAN_GROUP - back]);
        }
        const sum_type start = PLUS(low, PLUS(before, in_group));
        FOR_TERMS if (has_run) run[i] = PLUS(high, PLUS(start, own[i]));
        if (has_run && sharer == sharers - 1) of_threads[own_walk] = PLUS(start, own[SCANNED_TERMS - 1]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (grid.stores_together) {
            FOR_TERMS {
                uint rest = thread + i * TEAM_SIZE;
                const uint beside = take_digit(grid.stores.group, &rest);
                const uint k = take_digit(grid.short_length, &rest);
                const uint walk = beside + rest * grid.stores.group.value;
                if (walk < WALKS && done + k < (uint)grid.cut.chunk && results[walk] != LONG_MIN)
                    origin[results[walk] + (done + k) * stride] = result_of(ARGUMENTS, SLOT(walk, k));
            }
        } else {
            global result_type* first = result_at(ARGUMENTS, TERM_OF(to, done));
            FOR_TERMS if (done + OWN_TERM(to) < to.count) first[OWN_TERM(to) * stride] = result_of(ARGUMENTS, SLOT(to.walk, OWN_TERM(to)));
        }
        if (has_run) low = of_threads[own_walk];
        CARRY(high, low)
    }
    report(&fault, faults);
}
)";

}  // namespace weft::detail::opencl
