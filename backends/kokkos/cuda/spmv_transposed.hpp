#pragma once

#include <weft/backends/kokkos/cuda/writer.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

// Transposed SpMV as an atomic scatter over the original matrix, and then a launch for the epilogue. See
// detail/runtime/transposed_origin.hpp.

namespace weft::detail::kokkos {

/// Adjacent threads take adjacent entries of the original, and add each term atomically to its column's sum.
template <class Factors>
struct team_transposed_spmv {
    static constexpr const char* name = "weft::spmv_transposed";
    static constexpr int resident_teams = 6;
    using index = typename Factors::index_type;

    struct shared_memory {
        int64_t end_rows[2];
    };

    Factors factors;
    int64_t rows;
    int64_t entries;
    const index* offsets;
    const index* columns;
    const typename Factors::stored_type* stored;
    typename Factors::value_type* sums;
    index_fault* faults;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        const int64_t first = team.number() * added_entries;
        const int64_t last = smaller(entries, first + added_entries);
        if (const int end = team.thread(); end < 2)
            shared.end_rows[end] = routine::row_holding(offsets, rows, end == 0 ? first : last - 1);
        team.barrier();

        fault_note fault;
        const auto dense = open_line(factors.operand, per_axis<1>{}, fault);
        int64_t row = shared.end_rows[0];
        for (int64_t entry = first + team.thread(); entry < last; entry += team_size) {
            const int64_t column = load_once(columns + entry);
            const auto element = load_once(stored + entry);
            row = routine::first_from(offsets, row + 1, shared.end_rows[1] + 1, entry + 1) - 1;
            add_at(sums + column,
                   Factors::template times<1>(factors.value_from(element, column, row, fault),
                                              dense.template read<1>(row, fault, unit_strides{})));
        }
        fault.report(faults);
    }
};

/// Applies the epilogue to the finished sums.
template <class T, class Output>
struct team_written_sums {
    static constexpr const char* name = "weft::spmv_transposed";
    static constexpr int resident_teams = 4;
    using shared_memory = typename team_output<Output>::shared_memory;

    int64_t length;
    const T* sums;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const int64_t first = team.number() * added_entries;
        for (int64_t i = first + team.thread(); i < smaller(length, first + added_entries); i += team_size)
            writer.template write<1>(per_axis<1>{}, i, sums[i]);
        writer.finish(team, shared);
    }
};

}  // namespace weft::detail::kokkos
