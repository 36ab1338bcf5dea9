#pragma once

#include <weft/backends/kokkos/cpu/epilogue.hpp>
#include <weft/backends/kokkos/cpu/high_parts.hpp>
#include <weft/backends/kokkos/cpu/look_ahead.hpp>
#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/cpu/short_rows.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <array>

// SpMM with a few contiguous columns. Opening the dense rows ahead, as a wide product does, would
// take several times as long as their terms.

namespace weft::detail::kokkos {

/// Adds up rows of one block.
template <class Factors>
class narrow_sums {
public:
    using T = typename Factors::value_type;
    static constexpr int widest = widest_narrow_spmm(sizeof(T));

    narrow_sums(const Factors& factors, int64_t cols, int64_t width, int64_t first_row, int64_t last_row)
        : factors_(factors), width_(width) {
        const int64_t first = factors.offsets[first_row];
        const int64_t last = factors.offsets[last_row];
        if (!Factors::shifted &&
            are_far_apart(factors.columns + first, last - first, cols * width, sizeof(T)))
            fetched_until_ = last - fetched_ahead;
    }

    /// The rows lie in `sums` without gaps.
    [[gnu::flatten, gnu::noinline]] void add_up(int64_t first, int64_t last, T* sums,
                                                fault_note& found) const {
        fault_note fault = found;
        with_short_row<T, false>(width_, [&](const auto& form) { add_rows(form, first, last, sums, fault); });
        found = fault;
    }

private:
    static constexpr int64_t fetched_ahead = 48;

    template <class Form>
    void add_rows(const Form form, int64_t first, int64_t last, T* sums, fault_note& fault) const {
        const Factors local = factors_;  // a copy that no store can change, so it stays in registers
        const int64_t width = width_;
        const int64_t fetched_until = fetched_until_;
        const auto line_at = [&](int64_t entry) {
            return open_line(local.operand, start_of_row(local.columns[entry]), fault);
        };
        std::array<T, widest> room;  // NOLINT(*-member-init)
        high_parts<typename Factors::add, T> highs(room.data());
        for (int64_t row = first; row < last; ++row, sums += width) {
            // The second is unused if one pack holds the row.
            auto left = Factors::template zero<Form::lanes>();
            [[maybe_unused]] auto right = left;
            int64_t entry = local.offsets[row] + local.shift_of(row);
            const int64_t end = local.offsets[row + 1] + local.shift_of(row);
            prefetch_entries(local, local.offsets[row]);
            while (true) {
                for (const int64_t stop = smaller(end, entry + longest_run); entry < stop; ++entry) {
                    if (entry < fetched_until) line_at(entry + fetched_ahead).prefetch(0, 1);
                    const T value = local.value_at({row, entry}, local.columns[entry], fault);
                    const auto line = line_at(entry);
                    left = Factors::template add_term<Form::lanes>(left, value, form.read(line, 0, fault));
                    if constexpr (Form::packs == 2)
                        right =
                            Factors::template add_term<Form::lanes>(right, value, form.read(line, 1, fault));
                }
                form.store(sums, 0, left);
                if constexpr (Form::packs == 2) form.store(sums, 1, right);
                if (entry >= end) [[likely]] {
                    break;
                }
                highs.carry_from(sums, width);
                left = form.load(sums, 0);
                if constexpr (Form::packs == 2) right = form.load(sums, 1);
            }
            highs.add_to(sums, width);
        }
    }

    const Factors& factors_;
    int64_t width_;
    int64_t fetched_until_ = 0;
};

template <class Factors>
struct cpu_narrow_spmm {
    Factors factors;
    row_blocks rows;
    int64_t cols;
    int64_t width;

    void operator()(int64_t block, epilogue finish, fault_note& fault) const {
        constexpr int64_t together = 64;
        constexpr int64_t widest = narrow_sums<Factors>::widest;
        const int64_t first_row = rows.first_row(block, factors.offsets);
        const int64_t last_row = rows.first_row(block + 1, factors.offsets);
        const narrow_sums by_rows(factors, cols, width, first_row, last_row);

        alignas(64) std::array<typename Factors::value_type, together * widest>
            sums;  // NOLINT(*-member-init)
        for (int64_t first = first_row; first < last_row; first += together) {
            const int64_t last = smaller(first + together, last_row);
            by_rows.add_up(first, last, sums.data(), fault);
            finish({sums.data(), width, first, last, 0, width});
        }
    }
};

}  // namespace weft::detail::kokkos
