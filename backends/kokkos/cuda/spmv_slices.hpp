#pragma once

#include <weft/backends/kokkos/cuda/writer.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>
#include <weft/backends/kokkos/kernel/slices.hpp>

namespace weft::detail::kokkos {

/// SpMV over a frozen matrix's slices: a warp takes a slice, and a thread adds up a row. See
/// detail/sparse/row_slices.hpp.
template <class Factors, class Output, bool IsCoded, int InFlight = slots_in_flight, int Resident = 5>
struct team_sliced_spmv {
    static constexpr const char* name = "weft::spmv_slices";
    static constexpr int resident_teams = Resident;
    using shared_memory = typename team_output<Output>::shared_memory;
    using T = typename Factors::value_type;
    using stored_type = typename Factors::stored_type;

    slice_grid grid;
    Factors factors;
    slice_arrays<stored_type> layout;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const auto dense = open_line(factors.operand, per_axis<1>{}, writer.fault);
        const auto rows = static_cast<unsigned>(grid.rows);
        const auto thread = static_cast<unsigned>(team.thread());
        auto window = static_cast<unsigned>(team.number() * grid.rounds * slice_window);
        const unsigned end = smaller(rows, window + static_cast<unsigned>(grid.rounds) * slice_window);
        WEFT_NO_UNROLL
        for (; window < end; window += slice_window) {
            const std::int32_t* starts = layout.starts + (window + thread) / warp_size;
            const unsigned row = window + (IsCoded ? layout.order[window + thread] : thread);
            const T sum = add_row(dense, static_cast<unsigned>(starts[0]), static_cast<unsigned>(starts[1]),
                                  thread % warp_size, writer.fault);
            if (row < rows) writer.template write<1>(per_axis<1>{}, row, sum);
        }
        writer.finish(team, shared);
    }

private:
    /// Each kind of load is issued for several steps before any is used, to overlap their latencies. A step
    /// is one column of a slot's run.
    template <class Line>
    WEFT_KERNEL_FUNCTION T add_row(const Line& dense, unsigned slot, unsigned end, unsigned lane,
                                   fault_note& fault) const {
        const bool is_constant = !IsCoded && layout.kind == slice_kind::stencil;
        const unsigned pitch = is_constant ? 1 : warp_size;
        const auto run = static_cast<unsigned>(IsCoded ? layout.run : 1);
        const stored_type* next =
            layout.values + std::uint64_t{slot * run} * pitch + (is_constant ? 0 : lane);
        T sum = Factors::template zero<1>();
        WEFT_NO_UNROLL
        for (unsigned in_run = 0; slot < end; next += InFlight * pitch) {
            stored_type stored[InFlight];
            int column[InFlight];
            bool has_entry[InFlight];
            WEFT_UNROLL
            for (unsigned i = 0; i < InFlight; ++i) {
                const bool is_inside = slot < end;
                const unsigned number = is_inside ? slot : end - 1;
                const stored_type* value = next + (is_inside ? i * pitch : 0);
                stored[i] = is_constant ? load_pack<1>(value) : load_once(value);
                const slice_slot own = layout.slots[number];
                has_entry[i] = is_inside && (own.lanes >> lane & 1) != 0;
                if constexpr (IsCoded) {
                    column[i] = own.column +
                                static_cast<int>(code_at(std::uint64_t{number} * warp_size + lane) + in_run);
                } else {
                    column[i] = own.column + static_cast<int>(lane);
                }
                in_run = in_run + 1 == run ? 0 : in_run + 1;
                slot += in_run == 0 ? 1 : 0;
            }
            T operand[InFlight];
            WEFT_UNROLL
            for (int i = 0; i < InFlight; ++i)
                operand[i] = has_entry[i] ? dense.template read<1>(column[i], fault, unit_strides{}) : T{};
            WEFT_UNROLL
            for (int i = 0; i < InFlight; ++i) {
                const T more = Factors::template add_term<1>(sum, factors.value_from(stored[i], 0, 0, fault),
                                                             operand[i]);
                sum = has_entry[i] ? more : sum;
            }
        }
        return sum;
    }

    WEFT_KERNEL_FUNCTION unsigned code_at(std::uint64_t place) const {
        return layout.kind == slice_kind::narrow ? static_cast<const std::uint16_t*>(layout.codes)[place]
                                                 : static_cast<const std::uint32_t*>(layout.codes)[place];
    }
};

}  // namespace weft::detail::kokkos
