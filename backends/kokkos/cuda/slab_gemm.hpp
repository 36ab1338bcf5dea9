#pragma once

#include <weft/backends/gpu/slab_launch.hpp>
#include <weft/backends/kokkos/kernel/bundle.hpp>
#include <weft/backends/kokkos/kernel/load_store.hpp>
#include <weft/backends/kokkos/kernel/streaming.hpp>

namespace weft::detail::kokkos {

/// A slab's rows of a dense product. Neighbouring threads take neighbouring packs of columns, and read both
/// factors through the first-level cache, which needs no barrier but limits the speed.
template <class T>
struct team_slab_gemm {
    static constexpr std::size_t exchanged_bytes = 1;

    team_slab_stage grid;
    team_slab_axis rows;
    divisor across;
    const T* left;
    const T* right;
    per_axis<2> left_strides;
    per_axis<2> right_strides;
    int result_offset;
    int pitch;

    static team_slab_gemm of(const slab_stage& cut) {
        const slab_grid whole = make_slab_grid(cut, true);
        const slab_product product(*cut.work);
        return {whole.stage,
                whole.axes[1],
                whole.axes[0].units,
                product.left.first<const T>(),
                product.right.first<const T>(),
                {{product.left.stride(0), product.left.stride(1)}},
                {{product.right.stride(0), product.right.stride(1)}},
                static_cast<int>(product.result.offset),
                static_cast<int>(product.result.stride(1))};
    }

    template <class Team>
    WEFT_KERNEL_FUNCTION void run(const Team& team, std::byte* room, std::byte* /*exchange*/) const {
        std::uint32_t number = rows.period.quotient(static_cast<std::uint32_t>(team.number()));
        const int64_t top = int64_t{rows.pieces.take_digit(number)} * rows.step;
        const auto height = static_cast<int>(smaller<int64_t>(rows.step, rows.extent - top));
        T* sums = reinterpret_cast<T*>(room) + result_offset;
        WEFT_NO_UNROLL
        for (int unit = team.thread(); unit < grid.units; unit += team_size) {
            auto down = static_cast<std::uint32_t>(unit);
            const auto lane = static_cast<int>(across.take_digit(down));
            const int row = static_cast<int>(down) * slab_product_rows;
            if (row >= height) return;
            if (grid.pack > 1) {
                add_patch<team_pack_bytes / sizeof(T)>(top + row, height - row, lane, sums + row * pitch);
            } else {
                add_patch<1>(top + row, height - row, lane, sums + row * pitch);
            }
        }
    }

private:
    /// A patch that reaches past the last row repeats it.
    template <int N>
    WEFT_KERNEL_FUNCTION void add_patch(int64_t top, int height, int lane, T* result) const {
        constexpr int per_sector = 32 / sizeof(T);
        const T* own[slab_product_rows];
        pack<T, N> sums[slab_product_rows];
        WEFT_UNROLL
        for (int i = 0; i < slab_product_rows; ++i) {
            own[i] = grid.depth == 0 ? left : left + (top + smaller(i, height - 1)) * left_strides[1];
            sums[i] = splat<N>(T{0});
            // Otherwise each step along the rows would wait for memory.
            for (int k = lane * per_sector; N > 1 && k < grid.depth;
                 k += static_cast<int>(across.value) * per_sector)
                load_soon(own[i] + k);
        }
        const int64_t column = int64_t{lane} * (N > 1 ? N : right_strides[0]);
        for (int k = 0; k < grid.depth; k += N) {
            pack<T, N> factors[slab_product_rows];
            WEFT_UNROLL
            for (int i = 0; i < slab_product_rows; ++i)
                factors[i] = load_pack<N>(own[i] + (N > 1 ? k : k * left_strides[0]));
            WEFT_UNROLL
            for (int term = 0; term < N; ++term) {
                const pack<T, N> terms = load_pack<N>(right + column + (k + term) * right_strides[1]);
                WEFT_UNROLL
                for (int i = 0; i < slab_product_rows; ++i)
                    sums[i] = make_pack<T, N>([&](int j) {
                        return lane_of<T, N>(sums[i], j) +
                               lane_of<T, N>(factors[i], term) * lane_of<T, N>(terms, j);
                    });
            }
        }
        WEFT_UNROLL
        for (int i = 0; i < slab_product_rows; ++i) {
            if (i < height) store_pack<N>(result + i * pitch + lane * N, sums[i]);
        }
    }
};

}  // namespace weft::detail::kokkos
