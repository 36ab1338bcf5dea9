#pragma once

#include <weft/backends/kokkos/kernel/load_store.hpp>
#include <weft/backends/kokkos/kernel/prefetch.hpp>
#include <weft/detail/runtime/slabs.hpp>

#include <cstring>
#include <utility>

namespace weft::detail::kokkos {

/// Some rows of a dense product whose right factor stays in the cache. That factor is copied once, into
/// panels of whole packs. The left one is read where it lies, since each of its rows is used at once.
template <class T>
class cpu_slab_gemm {
public:
    static std::size_t panel_bytes(const kernel& work) {
        const slab_product product(work);
        return byte_count(product.depth * padded(product.columns), sizeof(T));
    }

    static void fill_panels(const kernel& work, void* room) {
        const slab_product product(work);
        const T* right = product.right.first<const T>();
        T* next = static_cast<T*>(room);
        for (int64_t first = 0; first < product.columns; first += panel_width) {
            const int64_t last = smaller(first + panel_width, padded(product.columns));
            for (int64_t k = 0; k < product.depth; ++k) {
                for (int64_t j = first; j < last; ++j)
                    *next++ = j < product.columns
                                  ? right[k * product.right.stride(1) + j * product.right.stride(0)]
                                  : 0;
            }
        }
    }

    static void run(const kernel& work, const void* panels, int64_t first_row, int64_t rows, void* room) {
        const slab_product product(work);
        for (int64_t first = 0; first < product.columns; first += panel_width) {
            const panel_work part{product.depth == 0
                                      ? nullptr
                                      : product.left.first<const T>() + first_row * product.left.stride(1),
                                  product.depth == 0 ? 0 : product.left.stride(1),
                                  product.left.stride(0),
                                  static_cast<const T*>(panels) + first * product.depth,
                                  static_cast<T*>(room) + product.result.offset + first,
                                  product.result.stride(1),
                                  product.depth,
                                  smaller(panel_width, product.columns - first)};
            multiply<most_packs>(part, rows, first == 0);
        }
    }

private:
    static constexpr auto length = static_cast<int>(register_bytes / sizeof(T));
    static constexpr int patch_rows = 6;
    static constexpr int most_packs = register_bytes == 64 ? 4 : 2;  // AVX-512 has twice the registers
    static constexpr int64_t panel_width = int64_t{most_packs} * length;

    struct panel_work {
        const T* left;
        int64_t row_stride;
        int64_t term_stride;
        const T* panel;
        T* sums;
        int64_t pitch;
        int64_t depth;
        int64_t columns;
    };

    static int64_t padded(int64_t columns) { return divide_up(columns, length) * length; }

    template <int Packs>
    static void multiply(const panel_work& part, int64_t rows, bool comes_from_memory) {
        if constexpr (Packs > 1) {
            if (part.columns <= int64_t{Packs - 1} * length)
                return multiply<Packs - 1>(part, rows, comes_from_memory);
        }
        for (int64_t row = 0; row < rows; row += patch_rows)
            add_patch<Packs>(part, row, smaller<int64_t>(patch_rows, rows - row), comes_from_memory);
    }

    /// A patch that reaches past the last row repeats it.
    template <int Packs>
    [[gnu::flatten]] static void add_patch(const panel_work& part, int64_t row, int64_t rows,
                                           bool prefetches) {
        constexpr int64_t per_cache_line = 64 / sizeof(T);
        const auto ahead = static_cast<std::size_t>(2 * patch_rows * part.row_stride) * sizeof(T);
        const T* left[patch_rows];
        WEFT_UNROLL
        for (int i = 0; i < patch_rows; ++i)
            left[i] = part.left + (row + smaller<int64_t>(i, rows - 1)) * part.row_stride;
        pack<T, length> sums[patch_rows * Packs];
        for_sums<Packs>([&](int i, int j) { sums[i * Packs + j] = splat<length>(T{0}); });
        for (int64_t k = 0; k < part.depth;) {
            WEFT_UNROLL
            for (const T* line : left) {
                if (prefetches) prefetch_cache_line(line + k * part.term_stride, ahead);
            }
            for (const int64_t end = smaller(part.depth, k + per_cache_line); k < end; ++k) {
                for_sums<Packs>([&](int i, int j) {
                    sums[i * Packs + j] = add_term(sums[i * Packs + j], left[i][k * part.term_stride],
                                                   load_pack<length>(part.panel + (k * Packs + j) * length));
                });
            }
        }
        for_sums<Packs>([&](int i, int j) {
            if (i >= rows) return;
            T* place = part.sums + (row + i) * part.pitch + j * length;
            const int64_t rest = part.columns - j * length;
            if (j + 1 < Packs || rest == length) return store_pack<length>(place, sums[i * Packs + j]);
            store_some(place, sums[i * Packs + j], rest);
        });
    }

    /// Calls `use(row, pack)`. Unless this is unrolled, the sums leave the registers.
    template <int Packs, class Use>
    static void for_sums(const Use& use) {
        [&]<int... I>(std::integer_sequence<int, I...>) {
            (use(I / Packs, I % Packs), ...);
        }(std::make_integer_sequence<int, patch_rows * Packs>{});
    }

    static pack<T, length> add_term(const pack<T, length>& sum, T factor, const pack<T, length>& terms) {
        if constexpr (has_registers) {
            return sum + factor * terms;
        } else {
            pack<T, length> result = sum;
            for (int lane = 0; lane < length; ++lane) result[lane] += factor * terms[lane];
            return result;
        }
    }

    /// In pieces of fixed sizes, which need no call.
    template <int Piece = length / 2>
    static void store_some(T* place, pack<T, length> values, int64_t count) {
        if constexpr (Piece > 0) {
            const int64_t done = count & -int64_t{2 * Piece};
            if ((count & Piece) != 0)
                std::memcpy(place + done, reinterpret_cast<const T*>(&values) + done, Piece * sizeof(T));
            store_some<Piece / 2>(place, values, count);
        }
    }
};

struct slab_gemm_code {
    std::size_t (*panel_bytes)(const kernel&);
    void (*fill_panels)(const kernel&, void* room);
    void (*run)(const kernel&, const void* panels, int64_t first_row, int64_t rows, void* room);
};

template <class T>
inline constexpr slab_gemm_code slab_gemm_code_of{cpu_slab_gemm<T>::panel_bytes,
                                                  cpu_slab_gemm<T>::fill_panels, cpu_slab_gemm<T>::run};

}  // namespace weft::detail::kokkos
