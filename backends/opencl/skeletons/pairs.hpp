#pragma once

#include <string_view>

// Reductions over pairs of lines: see backends/kokkos/cuda/pairs.hpp.

namespace weft::detail::opencl {

inline constexpr std::string_view pair_helpers = R"(
#define ACROSS ((uint)(size1 + PAIR_SIDE - 1) / PAIR_SIDE)
#define PATCHES ((size2 + 4 * PAIR_SIDE - 1) / (4 * PAIR_SIDE) * 4 * ACROSS)
#define FOR_PAIRS _Pragma("unroll") for (int pair = 0; pair < PAIR_SIDE * PAIR_SIDE; ++pair)

#define START_PATCH                                                                   \
    const int first1 = patch / 4 % ACROSS * PAIR_SIDE;                                \
    const int first2 = (patch / 4 / ACROSS * 4 + patch % 4) * PAIR_SIDE;              \
    if (first2 < size2)

// A pair past the end repeats the last.
#define PLACE_PAIR                                                                    \
    const int i1 = min(first1 + pair % PAIR_SIDE, size1 - 1), i2 = min(first2 + pair / PAIR_SIDE, size2 - 1);
)";

/// The statements for a patch follow it, and then the report of `fault`.
inline constexpr std::string_view pairs_kernel_head = R"(
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void pairs(PARAMETERS, STEP_PARAMETERS, axis_grid grid) {
    index_fault own_fault = {0, 0, 0, 0}, *fault = &own_fault;
    const uint patch = get_global_id(0);
    const int size0 = grid.extent, size1 = extent1, size2 = (uint)grid.strands / (uint)extent1;
)";

}  // namespace weft::detail::opencl
