#pragma once

#include <weft/backends/kokkos/cpu/product_workers.hpp>

// On a grid, most rows have the columns of the row before, each moved one to the right. If a row of the left
// factor is such a row, and so is each row of the right factor that it meets, then so is the product's.

namespace weft::detail::kokkos {

template <class B, class Index>
class moved_product_rows {
public:
    /// A pass over the right factor would outweigh a product that meets few of its rows, or a small one.
    moved_product_rows(const csr_pattern<Index>& a, const csr_pattern<Index>& b) : a_(a) {
        if (a.entries < larger(b.rows, block_rows)) return;
        moved_in_b_ = new_array<B, bool>(b.rows);
        bool* moved = lowered(moved_in_b_);
        const row_pointers<Index> rows(b);
        run_blocks("weft::find_moved_rows", divide_up(b.rows, block_rows), block_function([&](int64_t block) {
                       for (int64_t row = block * block_rows; row < smaller(b.rows, (block + 1) * block_rows);
                            ++row)
                           moved[row] = is_moved_in(rows, row);
                   }));
        ++counters<B>().launches;
        moved_ = moved;
    }

    /// May miss such rows.
    [[nodiscard]] bool is_moved(int64_t row) const {
        if (moved_ == nullptr || !is_moved_in(a_, row)) return false;
        for (int64_t entry = a_.offsets[row]; entry < a_.offsets[row + 1]; ++entry) {
            if (!moved_[a_.columns[entry]]) return false;
        }
        return true;
    }

private:
    static constexpr int64_t block_rows = 4096;

    static bool is_moved_in(const row_pointers<Index>& rows, int64_t row) {
        const int64_t length = rows.offsets[row + 1] - rows.offsets[row];
        if (row == 0 || length != rows.offsets[row] - rows.offsets[row - 1]) return false;
        const Index* own = rows.columns + rows.offsets[row];
        for (int64_t i = 0; i < length; ++i) {
            if (own[i] - own[i - length] != 1) return false;
        }
        return true;
    }

    row_pointers<Index> a_;
    device_array<bool> moved_in_b_;
    const bool* moved_ = nullptr;
};

}  // namespace weft::detail::kokkos
