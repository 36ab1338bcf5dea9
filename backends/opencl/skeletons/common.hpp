#pragma once

#include <string_view>

// The skeletons in this folder mirror those in backends/kokkos/cuda/, whose comments explain the algorithms.
// A team is a work-group. Barriers stand outside every branch, and outside loops where they can: CPU drivers
// compile that form most reliably.

namespace weft::detail::opencl {

// `program_builder` also searches the source for these, to learn what a program needs of its device.
inline constexpr std::string_view enable_doubles = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
inline constexpr std::string_view enable_atomics_64 =
    "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n";

inline constexpr std::string_view prelude = R"(
#define INLINE static inline __attribute__((always_inline))

#define int64_t long
#define uint64_t ulong
#define complex_of(real, imaginary) ((C)((real), (imaginary)))

typedef struct { int found; int is_unsigned; long index; long extent; } index_fault;

INLINE long checked(long index, long extent, int is_unsigned, index_fault* fault) {
    if ((ulong)index < (ulong)extent) return index;
    fault->is_unsigned = is_unsigned;
    fault->index = index;
    fault->extent = extent;
    return 0;
}
)";

inline constexpr std::string_view step_helpers = R"(
#define STEP_PARAMETERS global index_fault* fault_page, int fault_slot, global uchar* totals, long section, long first_total, int stores
#define faults (fault_page + fault_slot)

typedef struct { uint value, multiplier, shift; } divisor;

INLINE uint quotient(divisor by, uint n) { return (mul_hi(n, by.multiplier) + n) >> by.shift; }

INLINE uint take_digit(divisor base, uint* n) {
    const uint whole = *n;
    *n = quotient(base, whole);
    return whole - *n * base.value;
}

INLINE void report(const index_fault* fault, global index_fault* record) {
    if (fault->extent == 0 || atomic_xchg(&record->found, 1) != 0) return;
    record->is_unsigned = fault->is_unsigned;
    record->index = fault->index;
    record->extent = fault->extent;
}
)";

inline constexpr std::string_view team_helpers = R"(
#define FAN_IN 16
#define FOR_OWN(item, count) const long item = get_global_id(0); if (item < (count))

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
)";

}  // namespace weft::detail::opencl
