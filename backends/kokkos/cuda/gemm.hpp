#pragma once

#include <weft/backends/kokkos/cuda/writer.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

namespace weft::detail::kokkos {

/// Tiled GEMM. A team stages a slab of each factor in shared memory, and each thread keeps a square of
/// compensated sums in registers. A tile that reaches past an edge repeats the last row or column, and those
/// sums are never written.
template <class Factors, class Output>
struct team_gemm {
    static constexpr const char* name = "weft::gemm";
    static constexpr int resident_teams = 2;
    static constexpr int side = dense_tile / dense_part;  ///< threads along each side of a tile
    using T = typename Factors::value_type;
    using position = per_axis<Output::rank>;

    struct shared_memory {
        T left[dense_depth][dense_tile + 1];  ///< padded against bank conflicts
        T right[dense_depth][dense_tile];
    };

    gemm_grid grid;
    Factors factors;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const position matrix = start_of_line(
            Output::rank == 2 ? 0 : team.number() / grid.across / grid.down * grid.rows, to.output.extents);
        const int64_t top = team.number() / grid.across % grid.down * dense_tile;
        const int64_t left = team.number() % grid.across * dense_tile;
        const int row = team.thread() / side;
        const int column = team.thread() % side;
        T sums[dense_part * dense_part];
        T highs[dense_part * dense_part];
        WEFT_UNROLL
        for (int i = 0; i < dense_part * dense_part; ++i) sums[i] = highs[i] = Factors::template zero<1>();

        for (int64_t first = 0; first < grid.depth; first += dense_depth) {
            if (first % longest_run == 0) {
                WEFT_UNROLL
                for (int i = 0; i < dense_part * dense_part; ++i)
                    carry<typename Factors::add, T, 1>(highs[i], sums[i]);
            }
            stage(team.thread(), matrix, top, left, first, shared, writer.fault);
            team.barrier();
            const auto terms = static_cast<int>(smaller<int64_t>(dense_depth, grid.depth - first));
            for (int k = 0; k < terms; ++k) {
                WEFT_UNROLL
                for (int i = 0; i < dense_part * dense_part; ++i) {
                    sums[i] = Factors::template plus<1>(
                        sums[i], Factors::template times<1>(shared.left[k][row + i / dense_part * side],
                                                            shared.right[k][column + i % dense_part * side]));
                }
            }
            team.barrier();
        }
        WEFT_UNROLL
        for (int i = 0; i < dense_part * dense_part; ++i) {
            const int64_t line = top + row + i / dense_part * side;
            const int64_t j = left + column + i % dense_part * side;
            if (line < grid.rows && j < grid.cols)
                writer.template write<1>(moved_along(matrix, 1, line), j,
                                         Factors::template plus<1>(highs[i], sums[i]));
        }
    }

private:
    template <class Reader>
    WEFT_KERNEL_FUNCTION static T element(const Reader& factor, const position& matrix, int64_t row,
                                          int64_t column, fault_note& fault) {
        return open_line(factor, moved_along(matrix, 1, row), fault)
            .template read<1>(column, fault, unit_strides{});
    }

    WEFT_KERNEL_FUNCTION void stage(int thread, const position& matrix, int64_t top, int64_t left,
                                    int64_t first, shared_memory& shared, fault_note& fault) const {
        WEFT_UNROLL
        for (int pass = 0; pass < dense_depth * dense_tile / team_size; ++pass) {
            const int i = thread + pass * team_size;
            shared.left[i % dense_depth][i / dense_depth] =
                element(factors.left, matrix, smaller(top + i / dense_depth, grid.rows - 1),
                        smaller(first + i % dense_depth, grid.depth - 1), fault);
            shared.right[i / dense_tile][i % dense_tile] =
                element(factors.right, matrix, smaller(first + i / dense_tile, grid.depth - 1),
                        smaller(left + i % dense_tile, grid.cols - 1), fault);
        }
    }
};

}  // namespace weft::detail::kokkos
