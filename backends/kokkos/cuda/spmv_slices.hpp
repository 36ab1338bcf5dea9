#pragma once

#include <weft/backends/kokkos/cuda/writer.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>
#include <weft/backends/kokkos/kernel/slices.hpp>

namespace weft::detail::kokkos {

/// SpMV over a frozen matrix's slices: a warp takes a slice, and a thread adds up a row. See
/// detail/sparse/row_slices.hpp.
template <class Factors, class Output, bool IsCoded>
struct team_sliced_spmv {
    static constexpr const char* name = "weft::spmv_slices";
    static constexpr int resident_teams = IsCoded ? 6 : 5;
    static constexpr bool threads_work_alone = decltype(Output::totals)::size == 0;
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
            const auto add = [&](auto kind) {
                return add_row<kind()>(dense, static_cast<unsigned>(starts[0]), starts[1] - starts[0],
                                       thread % warp_size, writer.fault);
            };
            constexpr slice_kind one = IsCoded ? slice_kind::narrow : slice_kind::stencil;
            constexpr slice_kind other = IsCoded ? slice_kind::wide : slice_kind::diagonals;
            const T sum = layout.kind == one ? add(std::integral_constant<slice_kind, one>{})
                                             : add(std::integral_constant<slice_kind, other>{});
            if (row < rows) writer.template write<1>(per_axis<1>{}, row, sum);
        }
        writer.finish(team, shared);
    }

private:
    /// Diagonals have no codes to hold.
    static constexpr int in_flight =
        !IsCoded && sizeof(T) <= sizeof(double) ? 2 * slots_in_flight : slots_in_flight;

    /// Each kind of load is issued for several slots before any is used, to overlap their latencies.
    template <slice_kind Kind, class Line>
    WEFT_KERNEL_FUNCTION T add_row(const Line& dense, std::uint64_t first, int count, unsigned lane,
                                   fault_note& fault) const {
        using code = std::conditional_t<Kind == slice_kind::narrow, std::uint16_t, std::uint32_t>;
        constexpr bool is_constant = Kind == slice_kind::stencil;
        const int run = IsCoded ? layout.run : 1;
        const int pitch = is_constant ? 1 : run * warp_size;
        const slice_slot* slots = layout.slots + first;
        const code* codes =
            IsCoded ? static_cast<const code*>(layout.codes) + (first * warp_size + lane) : nullptr;
        const stored_type* values =
            layout.values + (first * static_cast<unsigned>(pitch) + (is_constant ? 0 : lane));
        T sum = Factors::template zero<1>();
        WEFT_NO_UNROLL
        for (; count > 0; count -= in_flight, slots += in_flight, values += in_flight * pitch) {
            int column[in_flight];
            bool has_entry[in_flight];
            WEFT_UNROLL
            for (int i = 0; i < in_flight; ++i) {
                const slice_slot own = i < count ? slots[i] : slice_slot{};
                const unsigned offset = !IsCoded ? lane : i < count ? load_once(codes + i * warp_size) : 0U;
                has_entry[i] = (own.lanes & 1U << lane) != 0;
                column[i] = own.column + static_cast<int>(offset);
            }
            if constexpr (IsCoded) codes += in_flight * warp_size;
            WEFT_NO_UNROLL
            for (int k = 0; k < run; ++k) {
                stored_type stored[in_flight] = {};
                T operand[in_flight] = {};
                WEFT_UNROLL
                for (int i = 0; i < in_flight; ++i) {
                    const stored_type* value = values + i * pitch + k * warp_size;
                    if (i < count) stored[i] = is_constant ? load_pack<1>(value) : load_once(value);
                }
                WEFT_UNROLL
                for (int i = 0; i < in_flight; ++i) {
                    if (has_entry[i])
                        operand[i] = dense.template read<1>(column[i] + k, fault, unit_strides{});
                }
                WEFT_UNROLL
                for (int i = 0; i < in_flight; ++i) {
                    if (has_entry[i])
                        sum = Factors::template add_term<1>(sum, factors.value_from(stored[i], 0, 0, fault),
                                                            operand[i]);
                }
            }
        }
        return sum;
    }
};

}  // namespace weft::detail::kokkos
