#pragma once

#include <string_view>

// A box to a team: see boxes.hpp and short_walks.hpp in backends/kokkos/cuda/.

namespace weft::detail::opencl {

inline constexpr std::string_view box_helpers = R"(
typedef struct { divisor unit, base; } digit_place;
typedef struct { digit_place of_team, of_thread; uint side, extent; } box_axis;
typedef struct { uint threads, step_axis, step, steps, walked_axis, terms; box_axis axes[RANK]; } box_grid;
typedef struct { uint first[RANK]; uint along; } box_place;

#define FOR_AXES _Pragma("unroll") for (int axis = 0; axis < RANK; ++axis)

INLINE uint digit_in(digit_place place, uint number) {
    uint rest = quotient(place.unit, number);
    return take_digit(place.base, &rest);
}

// Declares the thread's first position, and the reach of its steps.
#define PLACE_IN_BOX                                                                                   \
    const int thread = get_local_id(0);                                                                \
    box_place at;                                                                                      \
    at.along = grid.step_axis;                                                                         \
    uint reach = thread < grid.threads ? grid.steps * grid.step : 0;                                   \
    FOR_AXES {                                                                                         \
        const box_axis own = grid.axes[axis];                                                          \
        at.first[axis] = digit_in(own.of_team, get_group_id(0)) * own.side + digit_in(own.of_thread, thread); \
        if (axis == grid.step_axis) reach = min(reach, own.extent - at.first[axis]);                   \
        if (at.first[axis] >= own.extent) reach = 0;                                                   \
    }
)";

inline constexpr std::string_view boxes_kernel = R"(
kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void boxes(PARAMETERS, STEP_PARAMETERS, box_grid grid) {
    START_WRITING;
    PLACE_IN_BOX
    uint done = 0;
    #pragma unroll 1
    for (; done + (PACK - 1) * grid.step < reach; done += PACK * grid.step) write_pack(ARGUMENTS, at, done, grid.step, &total, &fault);
    #pragma unroll 1
    for (; done < reach; done += grid.step) write_one(ARGUMENTS, at, done, &total, &fault);
    FINISH_WRITING;
}
)";

inline constexpr std::string_view short_walks_kernel = R"(
#define FOR_WALKS _Pragma("unroll") for (int i = 0; i < WALKS; ++i)

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void boxes(PARAMETERS, STEP_PARAMETERS, box_grid grid) {
    index_fault fault = {0, 0, 0, 0};
    PLACE_IN_BOX
    if (reach == 0) return;
    box_place places[WALKS];
    sum_type sums[WALKS];
    FOR_WALKS {
        FOR_AXES places[i].first[axis] = at.first[axis] + (axis == grid.step_axis && i * grid.step < reach ? i * grid.step : 0);
        places[i].along = grid.walked_axis;
        sums[i] = EMPTY;
    }
    for (uint k = 0; k < grid.terms; ++k) {
        FOR_WALKS sums[i] = PLUS(sums[i], read_terms(ARGUMENTS, places[i], k, &fault));
        FOR_WALKS if (SCANS && i * grid.step < reach) store_total(ARGUMENTS, places[i], k, sums[i]);
    }
    FOR_WALKS if (!SCANS && i * grid.step < reach) store_total(ARGUMENTS, places[i], 0, sums[i]);
    report(&fault, faults);
}
)";

}  // namespace weft::detail::opencl
