#pragma once

#include <weft/backends/kokkos/cpu/row_blocks.hpp>
#include <weft/backends/kokkos/cpu/totals.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

#include <cstddef>

namespace weft::detail::kokkos {

template <class Factors>
struct cpu_matrix_vector {
    static constexpr const char* name = "weft::matrix_vector";
    static constexpr int pack_length = 1;

    Factors factors;
    row_blocks rows;

    [[nodiscard]] int64_t blocks() const { return rows.count(); }

    template <class Output, class Totals>
    void run(int64_t block, const Output& output, Totals& totals, fault_note& fault) const {
        const Factors local = factors;  // a copy that no store can change, so it stays in registers
        const auto dense = open_line(local.operand, per_axis<1>{}, fault);
        const auto result = output.writer.open(per_axis<1>{}, fault);
        const int64_t last_row = rows.first_row(block + 1, local.offsets);
        for (int64_t row = rows.first_row(block, local.offsets); row < last_row; ++row) {
            const int64_t entry = local.offsets[row] + local.shift_of(row);
            const int64_t end = local.offsets[row + 1] + local.shift_of(row);
            const T sum = add_row(local, entry, end, [&](int64_t place) {
                const int64_t column = local.columns[place];
                return Factors::template times<1>(local.value_at({row, place}, column, fault),
                                                  dense.template read<1>(column, fault, unit_strides{}));
            });
            result.template write<1>(row, fault, totals, sum);
        }
    }

private:
    using T = typename Factors::value_type;

    template <class Term>
    static T add_row(const Factors& local, int64_t entry, int64_t end, const Term& term) {
        prefetch_stream(local.columns, entry);
        prefetch_stream(local.stored, entry);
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
                prefetch_stream(local.stored, entry + 4);
                add_term(even, entry);
                add_term(odd, entry + 1);
                add_term(even, entry + 2);
                add_term(odd, entry + 3);
            }
            if (entry + 2 <= end) {
                add_term(even, entry++);
                add_term(odd, entry++);
            }
            if (entry < end) add_term(even, entry);
            return Factors::template plus<1>(even, odd);
        }
    }

    /// The hardware's own prefetcher stops at each page's end.
    template <class Stream>
    static void prefetch_stream([[maybe_unused]] const Stream& first, [[maybe_unused]] int64_t entry) {
        constexpr std::size_t entries_ahead = 512;
        if constexpr (std::is_pointer_v<Stream> && !Factors::shifted)
            prefetch_cache_line(first + entry, entries_ahead * sizeof *first);
    }
};

}  // namespace weft::detail::kokkos
