#pragma once

#include <string_view>

// Tiled GEMM through local memory: see backends/kokkos/cuda/gemm.hpp.

namespace weft::detail::opencl {

inline constexpr std::string_view gemm_grid_struct = R"(
typedef struct { long rows, cols, depth, across, down, teams; } gemm_grid;
)";

inline constexpr std::string_view gemm_kernel = R"(
#define SIDE (TILE / PART)

kernel __attribute__((reqd_work_group_size(TEAM_SIZE, 1, 1)))
void dense(PARAMETERS, STEP_PARAMETERS, gemm_grid grid) {
    local sum_type left_slab[DEPTH][TILE + 1];
    local sum_type right_slab[DEPTH][TILE];
    START_WRITING;
    const int thread = get_local_id(0);
    const long matrix = RANK == 2 ? 0 : get_group_id(0) / grid.across / grid.down * grid.rows;
    const long top = get_group_id(0) / grid.across % grid.down * TILE;
    const long left = get_group_id(0) % grid.across * TILE;
    sum_type sums[PART * PART], highs[PART * PART];
    #pragma unroll
    for (int i = 0; i < PART * PART; ++i) sums[i] = highs[i] = empty_sum;

    // Every thread makes the same number of passes, so all reach these barriers.
    for (long first = 0; first < grid.depth; first += DEPTH) {
        if (first % LONGEST_RUN == 0) {
            #pragma unroll
            for (int i = 0; i < PART * PART; ++i) { CARRY(highs[i], sums[i]) }
        }
        #pragma unroll
        for (int pass = 0; pass < DEPTH * TILE / TEAM_SIZE; ++pass) {
            const int i = thread + pass * TEAM_SIZE;
            left_slab[i % DEPTH][i / DEPTH] =
                read_left(ARGUMENTS, matrix, 1, min(top + i / DEPTH, grid.rows - 1), min(first + i % DEPTH, grid.depth - 1), &fault);
            right_slab[i / TILE][i % TILE] =
                read_right(ARGUMENTS, matrix, 1, min(first + i / TILE, grid.depth - 1), min(left + i % TILE, grid.cols - 1), &fault);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const int terms = min((long)DEPTH, grid.depth - first);
        for (int k = 0; k < terms; ++k) {
            #pragma unroll
            for (int i = 0; i < PART * PART; ++i) {
                sums[i] = PLUS(sums[i], TIMES(left_slab[k][thread / SIDE + i / PART * SIDE],
                                              right_slab[k][thread % SIDE + i % PART * SIDE]));
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    #pragma unroll
    for (int i = 0; i < PART * PART; ++i) {
        const long line = top + thread / SIDE + i / PART * SIDE;
        const long j = left + thread % SIDE + i % PART * SIDE;
        if (line < grid.rows && j < grid.cols) write_one(ARGUMENTS, matrix + line, j, PLUS(highs[i], sums[i]), &total, &fault);
    }
}
)";

}  // namespace weft::detail::opencl
