#pragma once

#include <string_view>

// Reductions along one axis: see backends/kokkos/cuda/along_axis.hpp.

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

/// For threads that work solo. Teams have scans.hpp.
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

}  // namespace weft::detail::opencl
