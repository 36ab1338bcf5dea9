#pragma once

#include <weft/backends/kokkos/cpu/look_ahead.hpp>
#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/cpu/totals.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

namespace weft::detail::kokkos {

template <class Factors>
struct cpu_matrix_vector {
    static constexpr std::string_view name = "weft::matrix_vector";
    static constexpr int pack_length = 1;

    Factors factors;
    row_blocks rows;
    int64_t cols;

    [[nodiscard]] int64_t blocks() const { return rows.count(); }

    template <class Output, class Totals>
    void run(int64_t block, const Output& output, Totals& totals, fault_note& fault) const {
        const Factors local = factors;  // a copy that no store can change, so it stays in registers
        const auto dense = open_line(local.operand, per_axis<1>{}, fault);
        const auto result = output.writer.open(per_axis<1>{}, fault);
        const int64_t first_row = rows.first_row(block, local.offsets);
        const int64_t last_row = rows.first_row(block + 1, local.offsets);

        const auto write_rows = [&](const auto& fetch_gathers) {
            for (int64_t row = first_row; row < last_row; ++row) {
                const auto term = [&](int64_t place) {
                    const int64_t column = local.columns[place];
                    return Factors::template times<1>(local.value_at({row, place}, column, fault),
                                                      dense.template read<1>(column, fault, unit_strides{}));
                };
                result.template write<1>(row, fault, totals, add_row(local, row, term, fetch_gathers));
            }
        };
        // The choice is made outside the loop, where it would slow short rows by a quarter.
        if constexpr (!Factors::shifted && !Factors::adds_pairwise) {
            const upcoming_gathers<Factors> gathers(local, cols, first_row, last_row);
            if (gathers.are_worth_fetching())
                return write_rows([&](int64_t entry) { gathers.fetch(local, dense, entry); });
        }
        write_rows([](int64_t /*entry*/) {});
    }

private:
    using T = typename Factors::value_type;

    template <class Term, class Fetch>
    static T add_row(const Factors& local, int64_t row, const Term& term,
                     [[maybe_unused]] const Fetch& fetch_gathers) {
        int64_t entry = local.offsets[row] + local.shift_of(row);
        const int64_t end = local.offsets[row + 1] + local.shift_of(row);
        prefetch_entries(local, entry);
        if constexpr (Factors::adds_pairwise) {
            pairwise_total<typename Factors::add, T> runs;
            running_total<typename Factors::add, T, 1> total(runs);
            for (; entry < end; ++entry) total.template add<1>(term(entry));
            return total.take();
        } else {
            // Two sums, so that each addition need not wait for the last.
            const auto add_term = [&](T& sum, int64_t place) {
                sum = Factors::template plus<1>(sum, term(place));
            };
            T even = Factors::template zero<1>();
            T odd = even;
            for (; entry + 4 <= end; entry += 4) {
                prefetch_entries(local, entry + 4);
                fetch_gathers(entry);
                add_term(even, entry);
                add_term(odd, entry + 1);
                add_term(even, entry + 2);
                add_term(odd, entry + 3);
                asm("" : "+r"(entry));  // counting the rounds beforehand takes as long as a short row
            }
            if (entry < end) fetch_gathers(entry);
            if (entry + 2 <= end) {
                add_term(even, entry++);
                add_term(odd, entry++);
            }
            if (entry < end) add_term(even, entry);
            return Factors::template plus<1>(even, odd);
        }
    }
};

}  // namespace weft::detail::kokkos
