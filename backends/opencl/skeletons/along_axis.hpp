#pragma once

#include <string_view>

// Reductions and scans along one axis: see backends/kokkos/cuda/along_axis.hpp.

namespace weft::detail::opencl {

inline constexpr std::string_view axis_helpers = R"(
typedef struct { long axis, extent, width, strands, chunk, chunks, lanes, tiles, sharers, strands_first; } axis_grid;
#define CHUNK_TOTALS ((global sum_type*)totals)
#define FINISH(offset, result)                                                        \
    if (stores) store_total(ARGUMENTS, strand, 0, 0, column + (offset), result);      \
    else CHUNK_TOTALS[piece * grid.width + column + (offset)] = result

#define BITS(power_of_two) (31 - clz(power_of_two))

// Dividing in 64 bits would take as long as summing a short line.
INLINE long divided(long n, long by) { return by == 1 ? n : (n | by) >> 32 == 0 ? (uint)n / (uint)by : n / by; }

#define PLACE_IN_WALK \
    const int thread = get_local_id(0); \
    const int lanes = grid.lanes; \
    const int sharers = grid.sharers; \
    const int sharer = thread >> BITS(lanes) & (sharers - 1); \
    const long unit = ((long)get_group_id(0) * TEAM_SIZE + thread) >> BITS(lanes * sharers); \
    const long number = divided(unit, grid.tiles); \
    const long pieces = grid.strands_first ? grid.strands : grid.chunks, outer = divided(number, pieces); \
    const long chunk = grid.strands_first ? outer : number - outer * pieces; \
    const long strand = grid.strands_first ? number - outer * pieces : outer; \
    const long piece = strand * grid.chunks + chunk; \
    const long column = ((unit - number * grid.tiles) * lanes + (thread & (lanes - 1))) * PACK; \
    const bool active = strand < grid.strands && chunk < grid.chunks && column < grid.width; \
    const long first = chunk * grid.chunk; \
    const long last = active ? min(grid.extent, first + grid.chunk) : 0; \
    const int step = grid.axis == 0 ? PACK : 1;
#define FOR_OWN_TERMS _Pragma("unroll 4") for (long k = first + sharer * step; k < last; k += sharers * step)
)";

inline constexpr std::string_view reduce_axis_kernel = R"(
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void walk(PARAMETERS, STEP_PARAMETERS, axis_grid grid) {
    local sum_pack shared[TEAM_SIZE];
    index_fault fault = {0, 0, 0, 0};
    PLACE_IN_WALK
    sum_pack total = SPLAT(EMPTY);
    FOR_OWN_TERMS
        total = PLUS(total, read_terms(ARGUMENTS, strand, grid.axis, k, grid.axis == 0 ? k : column, &fault));
    report(&fault, faults);
    COMBINE_ACROSS(PLUS, shared + thread - sharer * lanes, sharer, sharers, lanes, total)
    if (active && sharer == 0 && grid.axis == 0) { FINISH(0, PLUS_LANES(total)); }
    if (active && sharer == 0 && grid.axis != 0) { EACH_LANE(FINISH, total) }
}
)";

inline constexpr std::string_view scan_kernel = R"(
kernel void walk(PARAMETERS, STEP_PARAMETERS, axis_grid grid) {
    index_fault fault = {0, 0, 0, 0};
    FOR_OWN(place, grid.strands * grid.chunks * grid.width) {
        const long strand = place / grid.width / grid.chunks;
        const long column = place % grid.width;
        const long first = place / grid.width % grid.chunks * grid.chunk;
        const long last = min(grid.extent, first + grid.chunk);
        sum_type high = stores && first > 0 ? CHUNK_TOTALS[place - grid.width] : EMPTY;
        sum_type low = EMPTY;
        for (long k = first; k < last;) {
            for (const long end = min(last, k + LONGEST_SCANNED_RUN); k < end; ++k) {
                const long j = grid.axis == 0 ? k : column;
                low = PLUS(low, read_terms(ARGUMENTS, strand, grid.axis, k, j, &fault));
                if (stores) store_total(ARGUMENTS, strand, grid.axis, k, j, PLUS(high, low));
            }
            CARRY(high, low)
        }
        if (!stores) CHUNK_TOTALS[place] = PLUS(high, low);
    }
    report(&fault, faults);
}
)";

/// See backends/kokkos/cuda/line_scan.hpp. With no shuffles, the threads' totals are added up in groups.
inline constexpr std::string_view line_scan_kernel = R"(
#define FOR_TERMS _Pragma("unroll") for (int i = 0; i < SCANNED_TERMS; ++i)
#define OWN_TERM (sharer + i * sharers)
#define TERM_AT runs[(uint)OWN_TERM + (uint)OWN_TERM / SCANNED_TERMS]

// A chunk's total needs no scan. A line is cut only where a whole team shares it.
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void total_chunks(PARAMETERS, STEP_PARAMETERS, axis_grid grid) {
    local sum_type of_threads[TEAM_SIZE];
    index_fault fault = {0, 0, 0, 0};
    const int thread = get_local_id(0);
    const long strand = divided(get_group_id(0), grid.chunks);
    const long first = (get_group_id(0) - strand * grid.chunks) * grid.chunk;
    const int count = min(grid.extent - first, grid.chunk);
    sum_type total = EMPTY;
    _Pragma("unroll 8") for (int k = thread; k < count; k += TEAM_SIZE)
        total = PLUS(total, read_terms(ARGUMENTS, strand, 0, 0, first + k, &fault));
    report(&fault, faults);
    COMBINE_ACROSS(PLUS, of_threads, thread, TEAM_SIZE, 1, total)
    if (thread == 0) CHUNK_TOTALS[get_group_id(0)] = total;
}

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void scan_lines(PARAMETERS, STEP_PARAMETERS, axis_grid grid) {
    local sum_type all_runs[TEAM_SIZE * (SCANNED_TERMS + 1)];
    local sum_type of_threads[TEAM_SIZE];
    local sum_type of_groups[TEAM_SIZE / SCAN_GROUP];
    index_fault fault = {0, 0, 0, 0};
    const int thread = get_local_id(0), group = thread / SCAN_GROUP;
    const int sharers = grid.sharers;
    const int sharer = thread & (sharers - 1);
    const long unit = ((long)get_group_id(0) * TEAM_SIZE + thread) >> BITS(sharers);
    const long strand = divided(unit, grid.chunks);
    const bool active = strand < grid.strands;
    const long first = (unit - strand * grid.chunks) * grid.chunk;
    const long last = active ? min(grid.extent, first + grid.chunk) : 0;
    local sum_type* runs = all_runs + (thread - sharer) * (SCANNED_TERMS + 1);
    local sum_type* own_run = runs + sharer * (SCANNED_TERMS + 1);

    sum_type low = EMPTY;
    sum_type high = active && first > 0 ? CHUNK_TOTALS[unit - 1] : low;
    for (long done = 0; done < grid.chunk; done += sharers * SCANNED_TERMS) {
        const long tile = first + done;
        const int count = clamp(last - tile, 0L, (long)sharers * SCANNED_TERMS);
        sum_type own[SCANNED_TERMS];
        FOR_TERMS own[i] = OWN_TERM < count ? read_terms(ARGUMENTS, strand, 0, 0, tile + OWN_TERM, &fault) : EMPTY;
        FOR_TERMS TERM_AT = own[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_TERMS own[i] = own_run[i];
        FOR_TERMS if (i > 0) own[i] = PLUS(own[i - 1], own[i]);
        of_threads[thread] = own[SCANNED_TERMS - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        sum_type in_group = EMPTY;
        _Pragma("unroll") for (int back = SCAN_GROUP - 1; back > 0; --back) {
            if (back <= sharer % SCAN_GROUP) in_group = PLUS(in_group, of_threads[thread - back]);
        }
        if (thread % SCAN_GROUP == SCAN_GROUP - 1) of_groups[group] = PLUS(in_group, own[SCANNED_TERMS - 1]);
        barrier(CLK_LOCAL_MEM_FENCE);
        sum_type before = EMPTY, whole = EMPTY;
        _Pragma("unroll") for (int other = 0; other < TEAM_SIZE / SCAN_GROUP; ++other) {
            if (other == group - sharer / SCAN_GROUP) whole = EMPTY;
            if (other == group) before = whole;
            whole = PLUS(whole, of_groups[other]);
        }
        const sum_type start = PLUS(low, PLUS(before, in_group));
        FOR_TERMS own_run[i] = PLUS(high, PLUS(start, own[i]));
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_TERMS if (OWN_TERM < count) store_total(ARGUMENTS, strand, 0, 0, tile + OWN_TERM, TERM_AT);
        low = PLUS(low, whole);
        CARRY(high, low)
    }
    report(&fault, faults);
}
)";

}  // namespace weft::detail::opencl
