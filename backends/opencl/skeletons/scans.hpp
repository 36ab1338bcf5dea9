#pragma once

#include <weft/detail/core/error.hpp>

#include <string>
#include <string_view>

// Scans by teams: see column_scan.hpp and tile_scan.hpp in backends/kokkos/cuda/.

namespace weft::detail::opencl {

inline constexpr std::string_view wide_box_place =
    "typedef struct { long first[RANK]; uint along; } box_place;\n";

inline std::string start_of_strand(std::size_t rank) {
    std::string digits;
    for (std::size_t axis = 1; axis + 1 < rank; ++axis)
        digits += text("    at->first[", axis, "] = strand;\n    strand = divided(strand, extent", axis,
                       ");\n    at->first[", axis, "] -= strand * extent", axis, ";\n");
    return text("\nINLINE void start_of_strand(PARAMETERS, long strand, box_place* at) {\n", digits,
                "    at->first[RANK - 1] = strand;\n}\n");
}

inline constexpr std::string_view scan_helpers = R"(
typedef struct { divisor group; uint rows_first; } tile_order;
typedef struct {
    axis_grid cut;
    long row_length;
    divisor lanes, rows, sharers, short_length;
    tile_order loads, stores;
    uint run, pitch, walks_alone, stores_together, has_one_order, is_crossed;
} scan_grid;
typedef struct { box_place at; long total; uint follows_chunk, count, walk, sharer; } scan_place;

#define WALKS (grid.lanes.value * grid.rows.value)
#define FOR_BATCH _Pragma("unroll") for (uint i = 0; i < SCANNED_TERMS; ++i)
#define FOR_TERMS _Pragma("unroll") for (uint i = 0; i < TILE_TERMS; ++i)
#define TOTAL_BEFORE(place) ((place).follows_chunk ? CHUNK_TOTALS[(place).total - grid.cut.width] : EMPTY)

INLINE scan_place place_in_scan(PARAMETERS, scan_grid grid, tile_order order) {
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
    const long column = number - line * grid.cut.width, strand = line - chunk * grid.cut.strands;
    const long first = chunk * grid.cut.chunk;
    const long count = min(grid.cut.extent - first, grid.cut.chunk) - own.sharer;
    const bool exists = own.walk < WALKS && along < grid.row_length && strand < grid.cut.strands && chunk < grid.cut.chunks && count > 0;
    own.total = (strand * grid.cut.chunks + chunk) * grid.cut.width + column;
    own.follows_chunk = exists && chunk > 0;
    own.count = exists ? count : 0;
    start_of_strand(ARGUMENTS, strand, &own.at);
    own.at.first[0] = column;
    own.at.along = grid.cut.axis;
    _Pragma("unroll") for (int axis = 0; axis < RANK; ++axis)
        own.at.first[axis] += axis == grid.cut.axis ? first + own.sharer : 0;
    return own;
}
)";

inline constexpr std::string_view column_scan_kernel = R"(
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void scan_columns(PARAMETERS, STEP_PARAMETERS, scan_grid grid) {
    index_fault fault = {0, 0, 0, 0};
    const scan_place own = place_in_scan(ARGUMENTS, grid, grid.stores);
    sum_type high = TOTAL_BEFORE(own), low = EMPTY;
    for (uint k = 0; k < own.count; k += SCANNED_TERMS) {
        sum_type terms[SCANNED_TERMS];
        FOR_BATCH terms[i] = read_terms(ARGUMENTS, own.at, min(k + i, own.count - 1), &fault);
        FOR_BATCH {
            low = PLUS(low, terms[i]);
            if (k + i < own.count) store_total(ARGUMENTS, own.at, k + i, PLUS(high, low));
        }
        CARRY(high, low)
    }
    report(&fault, faults);
}
)";

/// With no shuffles, the threads' totals are added up in groups. Unrolling those loops, or following
/// `grid.run`, would take so many registers that fewer teams were resident.
inline constexpr std::string_view tile_scan_kernel = R"(
#define PITCH (sharers * TILE_TERMS | 1)
#define SLOT(place) runs[(place).walk * PITCH + (place).sharer + i * sharers]
#define OWN_TERM (done + i * sharers)
#define HAS_TERM(place) (OWN_TERM < (place).count)

// In place of a term past the end it reads the tile's first, since a branch would hold back the next load.
#define READ_TERMS                                                                                   \
    FOR_TERMS own[i] = EMPTY;                                                                        \
    if (done < from.count) {                                                                         \
        FOR_TERMS own[i] = read_terms(ARGUMENTS, from.at, HAS_TERM(from) ? OWN_TERM : done, &fault); \
        FOR_TERMS own[i] = HAS_TERM(from) ? own[i] : EMPTY;                                          \
    }

// A chunk's total needs no scan.
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void total_chunks(PARAMETERS, STEP_PARAMETERS, scan_grid grid) {
    local sum_type of_threads[TEAM_SIZE];
    index_fault fault = {0, 0, 0, 0};
    const scan_place from = place_in_scan(ARGUMENTS, grid, grid.loads);
    const uint sharers = grid.sharers.value;
    sum_type high = EMPTY, low = EMPTY;
    for (uint done = 0; done < (uint)grid.cut.chunk; done += sharers * TILE_TERMS) {
        sum_type own[TILE_TERMS];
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
    local sum_type runs[TEAM_SIZE * TILE_TERMS + TEAM_SIZE / 2];
    local sum_type of_threads[TEAM_SIZE];
    local sum_type of_groups[TEAM_SIZE / SCAN_GROUP];
    global result_type* local results[TEAM_SIZE];  // of each walk, if the team stores together
    index_fault fault = {0, 0, 0, 0};
    const uint thread = get_local_id(0), sharers = grid.sharers.value;
    const scan_place from = place_in_scan(ARGUMENTS, grid, grid.loads);
    scan_place to = from;
    if (!grid.has_one_order && !grid.stores_together) to = place_in_scan(ARGUMENTS, grid, grid.stores);
    global result_type* own_results = result_at(ARGUMENTS, to.at, 0);
    const long stride = result_at(ARGUMENTS, to.at, 1) - own_results;
    if (from.sharer == 0 && from.walk < WALKS) {
        of_threads[from.walk] = TOTAL_BEFORE(from);
        if (grid.stores_together) results[from.walk] = from.count > 0 ? own_results : 0;
    }

    uint own_walk = thread;
    const uint sharer = take_digit(grid.sharers, &own_walk);
    const bool has_run = own_walk < WALKS;
    local sum_type* run = runs + own_walk * PITCH + sharer * TILE_TERMS;
    sum_type high = EMPTY, low = EMPTY;
    for (uint done = 0; done < (uint)grid.cut.chunk; done += sharers * TILE_TERMS) {
        sum_type own[TILE_TERMS];
        READ_TERMS
        barrier(CLK_LOCAL_MEM_FENCE);
        if (done == 0 && has_run) high = of_threads[own_walk];
        FOR_TERMS if (from.walk < WALKS) SLOT(from) = own[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_TERMS own[i] = has_run ? run[i] : EMPTY;
        FOR_TERMS if (i > 0) own[i] = PLUS(own[i - 1], own[i]);
        of_threads[thread] = own[TILE_TERMS - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        sum_type in_group = EMPTY;
        _Pragma("unroll 1") for (uint back = min(sharers, (uint)SCAN_GROUP) - 1; back > 0; --back) {
            if (back <= min(sharer, thread % SCAN_GROUP)) in_group = PLUS(in_group, of_threads[thread - back]);
        }
        if (thread % SCAN_GROUP == SCAN_GROUP - 1) of_groups[thread / SCAN_GROUP] = PLUS(in_group, own[TILE_TERMS - 1]);
        barrier(CLK_LOCAL_MEM_FENCE);
        sum_type before = EMPTY;
        _Pragma("unroll 1") for (uint back = (sharers + SCAN_GROUP - 2) / SCAN_GROUP; back > 0; --back) {
            if (back <= thread / SCAN_GROUP - (thread - sharer) / SCAN_GROUP) before = PLUS(before, of_groups[thread / SCAN_GROUP - back]);
        }
        const sum_type start = PLUS(low, PLUS(before, in_group));
        FOR_TERMS if (has_run) run[i] = PLUS(high, PLUS(start, own[i]));
        if (has_run && sharer == sharers - 1) of_threads[own_walk] = PLUS(start, own[TILE_TERMS - 1]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (grid.stores_together) {
            _Pragma("unroll 1") for (uint i = 0; i < TILE_TERMS; ++i) {
                uint walk = thread + i * TEAM_SIZE;
                const uint k = take_digit(grid.short_length, &walk);
                if (walk < WALKS && results[walk] != 0) results[walk][k * stride] = result_of(ARGUMENTS, runs[walk * PITCH + k]);
            }
        } else {
            _Pragma("unroll 1") for (uint i = 0; i < TILE_TERMS; ++i)
                if (HAS_TERM(to)) own_results[OWN_TERM * stride] = result_of(ARGUMENTS, SLOT(to));
        }
        if (has_run) low = of_threads[own_walk];
        CARRY(high, low)
    }
    report(&fault, faults);
}
)";

}  // namespace weft::detail::opencl
