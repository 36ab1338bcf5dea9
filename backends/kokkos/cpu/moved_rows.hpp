#pragma once

#include <weft/backends/kokkos/cpu/spgemm_workers.hpp>

#include <algorithm>

// An SpGEMM shortcut for stencil matrices. A row is "moved" if it has the previous row's columns plus one. If
// a row of a is moved, and so is every row of b that it selects, then so is that row of the product.

namespace weft::detail::kokkos {

template <class B, class Index>
class moved_product_rows {
public:
    /// Skips the pass over b where it would not pay: if a is small, or selects few of b's rows.
    moved_product_rows(const csr_pattern<Index>& a, const csr_pattern<Index>& b) : a_(rows_of(a)) {
        if (a.entries >= larger(b.rows, block_rows))
            moved_in_b_ = lowered(b.moved_rows([&] { return mark(b); }));
    }

    /// May give false negatives.
    [[nodiscard]] bool is_moved(int64_t row) const {
        if (moved_in_b_ == nullptr || a_.step_to(row) != 1) return false;
        return std::all_of(a_.columns + a_.offsets[row], a_.columns + a_.offsets[row + 1],
                           [&](Index inner) { return moved_in_b_[inner]; });
    }

private:
    static constexpr int64_t block_rows = 4096;

    static device_array<bool> mark(const csr_pattern<Index>& pattern) {
        device_array<bool> marks = new_array<B, bool>(pattern.rows);
        bool* moved = lowered(marks);
        const row_pointers<Index> rows = rows_of(pattern);
        run_blocks("weft::find_moved_rows", divide_up(pattern.rows, block_rows),
                   block_function([&](int64_t block) {
                       const int64_t last = smaller(pattern.rows, (block + 1) * block_rows);
                       for (int64_t row = block * block_rows; row < last; ++row)
                           moved[row] = rows.step_to(row) == 1;
                   }));
        ++counters<B>().launches;
        return marks;
    }

    row_pointers<Index> a_;
    const bool* moved_in_b_ = nullptr;
};

}  // namespace weft::detail::kokkos
