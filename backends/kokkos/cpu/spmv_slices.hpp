#pragma once

#include <weft/backends/kokkos/cpu/epilogue.hpp>
#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/cpu/slice_sums.hpp>
#include <weft/backends/kokkos/cpu/spmv_rows.hpp>

#include <array>

namespace weft::detail::kokkos {

inline slicing_rules cpu_slicing_rules(const pattern_facts& matrix) {
    // A row that is much longer than most would leave its slice nearly empty.
    return {.coded_height = coded_slice_height,
            .longest_row =
                std::clamp<int64_t>(4 * matrix.entries / larger<int64_t>(matrix.rows, 1), 32, longest_run),
            .diagonal_cost = 3,
            .narrow_cost = 4,
            .wide_cost = 8,  // compressed rows prefetch far gathers
            .compressed_cost = 6,
            .row_cost = 32};
}

/// SpMV over a frozen matrix's slices, in blocks with about equal work.
template <class Factors>
class cpu_sliced_spmv {
public:
    cpu_sliced_spmv(const Factors& factors, const pattern_facts& facts)
        : factors_(factors), facts_(facts), slices_(factors, facts), rows_(facts.rows, facts.entries, 1) {}

    [[nodiscard]] int64_t blocks() const { return rows_.count(); }

    void operator()(int64_t block, epilogue finish, fault_note& fault) const {
        const int64_t last_row = first_row_of(block + 1);
        std::array<T, slice_window> sums;  // NOLINT(*-member-init)
        for (int64_t first = first_row_of(block); first < last_row; first += slice_window) {
            const int64_t last = smaller(first + slice_window, last_row);
            slices_.add_up(first, last, sums.data(), fault);
            if (facts_.slices->leaves_long_rows) add_long_rows(first, last, sums.data(), fault);
            finish({sums.data(), 0, 0, 1, first, last});
        }
    }

private:
    using T = typename Factors::value_type;

    /// Blocks start at the nearest slice, or at the nearest window if its rows are sorted.
    [[nodiscard]] int64_t first_row_of(int64_t block) const {
        const int64_t row = rows_.first_row(block, factors_.offsets);
        const int64_t unit = facts_.slices->is_coded() ? slice_window : tallest_slice;
        return row == facts_.rows ? row : smaller(facts_.rows, (row + unit / 2) & -unit);
    }

    /// The sort leaves them last in their window, with the empty ones.
    void add_long_rows(int64_t first, int64_t last, T* sums, fault_note& fault) const {
        const row_sums by_rows(factors_, facts_.cols, first, last,
                               comes_from_memory<Factors>(facts_.rows + facts_.entries), true);
        const auto* order = static_cast<const std::uint8_t*>(facts_.slices->order->handle());
        for (int64_t place = last; place-- > first;) {
            const int64_t row = order == nullptr ? place : first + order[place];
            const int64_t length = factors_.offsets[row + 1] - factors_.offsets[row];
            if (length > facts_.slices->longest_row) {
                by_rows.add_up(row, row + 1, sums + (row - first), fault);
            } else if (length > 0 && order != nullptr) {
                return;
            }
        }
    }

    const Factors& factors_;
    const pattern_facts& facts_;
    slice_sums<Factors> slices_;
    row_blocks rows_;
};

}  // namespace weft::detail::kokkos
