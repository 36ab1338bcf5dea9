#pragma once

#include <string_view>

namespace weft::detail::opencl {

// Reductions and their users, a slab to a team: see backends/kokkos/cuda/slabs.hpp. Here a stage first moves
// its operands to the slab's corner, so positions count from there.

inline constexpr std::string_view slab_helpers = R"(
typedef struct { int axis, units, lane_bits, sharer_bits, pack, is_contiguous, depth; } slab_stage;
typedef struct { long extent; divisor pieces, period, units; int step; } slab_axis;

#define CUT_AXIS(n)                                                                                    \
    uint number##n = quotient(axes[n].period, get_group_id(0));                                        \
    const long corner##n = (long)take_digit(axes[n].pieces, &number##n) * axes[n].step;                \
    const int size##n = min((long)axes[n].step, axes[n].extent - corner##n);

#define FOR_UNITS                                                                                      \
    const int thread = get_local_id(0);                                                                \
    const int sharers = 1 << stage.sharer_bits, lanes = 1 << stage.lane_bits;                          \
    const int sharer = (thread >> stage.lane_bits) & (sharers - 1);                                    \
    const int own = (thread >> (stage.lane_bits + stage.sharer_bits) << stage.lane_bits) | (thread & (lanes - 1)); \
    for (int first = 0; first < stage.units; first += TEAM_SIZE >> stage.sharer_bits)

#define START_UNIT uint rest = first + own; int terms = 0; bool is_inside = true;

#define PLACE_UNIT(n, digit)                                                                           \
    const int at##n = digit;                                                                           \
    is_inside = is_inside && at##n < (stage.axis == n ? 1 : size##n);                                  \
    terms = stage.axis == n ? size##n : terms;

// Two levels, since a team of one thread may have many terms.
#define ADD_TERMS(type, plus, empty, step, term)                                                       \
    type sum = empty;                                                                                  \
    for (int k = sharer * (step); k < terms;) {                                                        \
        type part = TEAM_SIZE == 1 ? empty : sum;                                                      \
        const int end = TEAM_SIZE == 1 ? min(terms, k + 256 * (step)) : terms;                         \
        _Pragma("unroll 4") for (; k < end; k += sharers * (step)) part = plus(part, term);            \
        sum = TEAM_SIZE == 1 ? plus(sum, part) : part;                                                 \
    }

// See backends/kokkos/cuda/slab_gemm.hpp. The three addresses are of row `i1` and column `j`.
#define MULTIPLY_SLAB(type, pack_type, length, left, right, result)                                    \
    for (int unit = get_local_id(0); unit < stage.units; unit += TEAM_SIZE) {                          \
        uint down = unit;                                                                              \
        const int column = take_digit(axes[0].units, &down) * length, top = down * PRODUCT_ROWS;       \
        pack_type sums[PRODUCT_ROWS];                                                                  \
        _Pragma("unroll") for (int i = 0; i < PRODUCT_ROWS; ++i) sums[i] = 0;                          \
        for (int k = 0; k < stage.depth; k += length) {                                                \
            union { pack_type whole; type lanes[length]; } factors[PRODUCT_ROWS];                      \
            _Pragma("unroll") for (int i = 0; i < PRODUCT_ROWS; ++i) {                                 \
                const int i1 = min(top + i, size1 - 1), j = k;                                         \
                factors[i].whole = *(global const pack_type*)(left);                                   \
            }                                                                                          \
            _Pragma("unroll") for (int term = 0; term < length; ++term) {                              \
                const int i1 = k + term, j = column;                                                   \
                const pack_type terms = *(global const pack_type*)(right);                             \
                _Pragma("unroll") for (int i = 0; i < PRODUCT_ROWS; ++i)                               \
                    sums[i] = fma((pack_type)(factors[i].lanes[term]), terms, sums[i]);                \
            }                                                                                          \
        }                                                                                              \
        _Pragma("unroll") for (int i = 0; i < PRODUCT_ROWS; ++i) {                                     \
            const int i1 = top + i, j = column;                                                        \
            if (i1 < size1) *(local pack_type*)(result) = sums[i];                                     \
        }                                                                                              \
    }

#define COMBINE_SHARERS(type, plus, total)                                                             \
    COMBINE_ACROSS(plus, (local type*)exchange + thread - sharer * lanes, sharer, sharers, lanes, total) \
    barrier(CLK_LOCAL_MEM_FENCE);
)";

}  // namespace weft::detail::opencl
