#pragma once

#include <weft/backends/kokkos/cpu/epilogue.hpp>
#include <weft/backends/kokkos/cpu/high_parts.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

#include <algorithm>

namespace weft::detail::kokkos {

/// A block is a tile of one matrix of the result. Its factors are copied into panels, whatever their strides,
/// and a patch of sums then stays in registers for a whole panel.
template <class Factors, int N, std::size_t Rank>
struct cpu_gemm {
    using T = typename Factors::value_type;

    Factors factors;
    per_axis<Rank> extents;
    int64_t depth;
    int64_t matrices;
    int64_t rows = extents[1];
    int64_t cols = extents[0];

    [[nodiscard]] int64_t blocks() const {
        return matrices * divide_up(rows, tile_rows) * divide_up(cols, tile_cols);
    }

    [[gnu::flatten]] void operator()(int64_t block, epilogue finish, fault_note& fault) const {
        const int64_t across = divide_up(cols, tile_cols);
        const int64_t down = divide_up(rows, tile_rows);
        const int64_t first_line = block / across / down * rows;
        const per_axis<Rank> matrix = start_of_line(first_line, extents);
        const int64_t top = block / across % down * tile_rows;
        const int64_t left = block % across * tile_cols;
        const int64_t height = smaller(tile_rows, rows - top);
        const int64_t width = smaller(tile_cols, cols - left);
        const int64_t padded_height = divide_up(height, patch_rows) * patch_rows;
        const int64_t pitch = divide_up(width, patch_cols) * patch_cols;

        const int64_t count = padded_height * pitch;
        const buffer storage = allocate<backend::cpu, T>(2 * count + (patch_rows + pitch) * panel_depth);
        T* sums = static_cast<T*>(storage.handle());
        T* right_panel = sums + count;
        T* left_panel = right_panel + pitch * panel_depth;
        high_parts<typename Factors::add, T> highs(left_panel + patch_rows * panel_depth);
        std::fill_n(sums, count, Factors::template zero<1>());

        for (int64_t k = 0; k < depth; k += panel_depth) {
            const int64_t terms = smaller(panel_depth, depth - k);
            if (k > 0) highs.carry_from(sums, count);
            copy_right(right_panel, matrix, k, terms, left, pitch, fault);
            for (int64_t i = 0; i < height; i += patch_rows) {
                copy_left(left_panel, matrix, top + i, k, terms, fault);
                for (int64_t j = 0; j < pitch; j += patch_cols)
                    add_patch(sums + i * pitch + j, pitch, left_panel, right_panel + j * terms, terms);
            }
        }
        highs.add_to(sums, count);
        finish({sums, pitch, first_line + top, first_line + top + height, left, left + width});
    }

private:
    static constexpr int patch_rows = 6;
    static constexpr int patch_packs = 2;
    static constexpr int64_t patch_cols = patch_packs * N;
    static constexpr int64_t tile_rows = 32 * patch_rows;
    static constexpr int64_t tile_cols = 1024 / sizeof(T);
    static constexpr int64_t panel_depth = 192;
    static_assert(panel_depth <= longest_run);

    // A patch that reaches past the edge repeats the last row or column, and those sums are never written.

    void copy_left(T* panel, const per_axis<Rank>& matrix, int64_t row, int64_t first, int64_t terms,
                   fault_note& fault) const {
        for (int i = 0; i < patch_rows; ++i) {
            const auto line =
                open_line(factors.left, moved_along(matrix, 1, smaller(row + i, rows - 1)), fault);
            for (int64_t k = 0; k < terms; ++k)
                panel[i * panel_depth + k] = line.template read<1>(first + k, fault, any_strides{});
        }
    }

    void copy_right(T* panel, const per_axis<Rank>& matrix, int64_t first, int64_t terms, int64_t left,
                    int64_t pitch, fault_note& fault) const {
        for (int64_t k = 0; k < terms; ++k) {
            const auto line = open_line(factors.right, moved_along(matrix, 1, first + k), fault);
            for (int64_t j = 0; j < pitch; j += N) {
                T* place = panel + j / patch_cols * patch_cols * terms + k * patch_cols + j % patch_cols;
                if (left + j + N <= cols) {
                    store_pack<N>(place, line.template read<N>(left + j, fault, any_strides{}));
                    continue;
                }
                for (int lane = 0; lane < N; ++lane)
                    place[lane] =
                        line.template read<1>(smaller(left + j + lane, cols - 1), fault, any_strides{});
            }
        }
    }

    static void add_patch(T* sums, int64_t pitch, const T* left, const T* right, int64_t terms) {
        constexpr int count = patch_rows * patch_packs;
        const auto place = [&](int i) { return sums + i / patch_packs * pitch + i % patch_packs * N; };
        pack<T, N> patch[count];
        WEFT_UNROLL
        for (int i = 0; i < count; ++i) patch[i] = load_pack<N>(place(i));
        for (int64_t k = 0; k < terms; ++k) {
            WEFT_UNROLL
            for (int i = 0; i < count; ++i) {
                const auto dense = load_pack<N>(right + k * patch_cols + i % patch_packs * N);
                patch[i] = Factors::template plus<N>(
                    patch[i], Factors::template times<N>(left[i / patch_packs * panel_depth + k], dense));
            }
        }
        WEFT_UNROLL
        for (int i = 0; i < count; ++i) store_pack<N>(place(i), patch[i]);
    }
};

}  // namespace weft::detail::kokkos
