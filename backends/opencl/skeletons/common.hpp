#pragma once

#include <string_view>

// The skeletons in this folder mirror those in backends/kokkos/teams, whose comments explain the algorithms.
// Barriers stand outside every branch and loop: CPU drivers compile that form most reliably.

namespace weft::detail::opencl {

inline constexpr std::string_view prelude = R"(
#define INLINE static inline __attribute__((always_inline))

typedef struct { int found; int is_unsigned; long index; long extent; } index_fault;

INLINE long checked(long index, long extent, int is_unsigned, index_fault* fault) {
    if ((ulong)index < (ulong)extent) return index;
    fault->is_unsigned = is_unsigned;
    fault->index = index;
    fault->extent = extent;
    return 0;
}
)";

inline constexpr std::string_view team_helpers = R"(
#define STEP_PARAMETERS global index_fault* faults, global value_type* totals, long first_total
#define FAN_IN 16

// Combines `count` of a team's values, `stride` apart, into `own` of place 0.
#define COMBINE_ACROSS(combine, values, place, count, stride, own)                    \
    (values)[(place) * (stride)] = own;                                               \
    barrier(CLK_LOCAL_MEM_FENCE);                                                     \
    if ((place) < FAN_IN) {                                                           \
        for (int other = (place) + FAN_IN; other < (count); other += FAN_IN)          \
            own = combine(own, (values)[other * (stride)]);                           \
        (values)[(place) * (stride)] = own;                                           \
    }                                                                                 \
    barrier(CLK_LOCAL_MEM_FENCE);                                                     \
    if ((place) == 0) {                                                               \
        for (int other = 1; other < min((int)(count), FAN_IN); ++other)               \
            own = combine(own, (values)[other * (stride)]);                           \
    }

INLINE void report(const index_fault* fault, global index_fault* record) {
    if (fault->extent == 0 || atomic_xchg(&record->found, 1) != 0) return;
    record->is_unsigned = fault->is_unsigned;
    record->index = fault->index;
    record->extent = fault->extent;
}

#if REDUCES
#define START_WRITING                                                                 \
    local value_type team_totals[TEAM_SIZE];                                          \
    value_type total = empty_total;                                                   \
    index_fault fault = {0, 0, 0, 0}
#define FINISH_WRITING                                                                \
    report(&fault, faults);                                                           \
    COMBINE_ACROSS(COMBINE, team_totals, thread, get_local_size(0), 1, total)         \
    if (thread == 0 && first_total < 0) STORE_TOTAL(total);                           \
    if (thread == 0 && first_total >= 0) totals[first_total + get_group_id(0)] = total
#else
#define START_WRITING value_type total = 0; index_fault fault = {0, 0, 0, 0}
#define FINISH_WRITING report(&fault, faults)
#endif
)";

}  // namespace weft::detail::opencl
