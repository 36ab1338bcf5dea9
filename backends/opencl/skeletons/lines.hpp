#pragma once

#include <string_view>

// Reductions and their users, with each line in registers: see backends/kokkos/cuda/lines.hpp. With no
// shuffles, totals meet in local memory. Two rooms take turns, so that one barrier serves each exchange.

namespace weft::detail::opencl {

inline constexpr std::string_view line_helpers = R"(
typedef struct { long lines, teams; int length, sharer_bits, lane_bits, pack; divisor bases[8]; } line_grid;

// A thread past the last line computes its team's first, since totals may be indices, and stores nothing.
#define START_LINE                                                                                     \
    index_fault own_fault = {0, 0, 0, 0}, *fault = &own_fault;                                         \
    const int thread = get_local_id(0), sharers = 1 << all->grid.sharer_bits;                          \
    const int lane_bits = LINE_AXIS == 0 ? 0 : all->grid.lane_bits;                                    \
    const int sharer = thread >> lane_bits & (sharers - 1);                                            \
    const int own_line = (thread >> (lane_bits + all->grid.sharer_bits) << lane_bits) | (thread & ((1 << lane_bits) - 1)); \
    const uint first_line = (uint)get_group_id(0) * (TEAM_SIZE >> all->grid.sharer_bits);              \
    const bool has_line = first_line + own_line < all->grid.lines;                                     \
    uint line = first_line + (has_line ? own_line : 0);

// A pack past the end of the line is read as the first, and counts for nothing.
#define PLACE_PACK(n)                                                                                  \
    const bool has_pack##n = (sharer + n * sharers) * PACK < all->grid.length;                         \
    const uint j##n = has_pack##n ? (sharer + n * sharers) * PACK : 0;

// Leaves the total of the line with its first LINE_FAN threads.
#define GATHER_SHARERS(type, plus, room, own)                                                          \
    ((local type*)room)[thread] = own;                                                                 \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                      \
    if (sharer < LINE_FAN) {                                                                           \
        for (int other = LINE_FAN; other < sharers; other += LINE_FAN)                                 \
            own = plus(own, ((local type*)room)[thread + (other << lane_bits)]);                       \
    }

// Gives every thread the total of those.
#define SHARE_TOTAL(type, plus, room, own)                                                             \
    ((local type*)room)[thread] = own;                                                                 \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                      \
    own = ((local type*)room)[thread - (sharer << lane_bits)];                                         \
    _Pragma("unroll") for (int other = 1; other < LINE_FAN; ++other) {                                 \
        if (other >= sharers) break;                                                                   \
        own = plus(own, ((local type*)room)[thread + (other - sharer) * (1 << lane_bits)]);            \
    }
)";

}  // namespace weft::detail::opencl
