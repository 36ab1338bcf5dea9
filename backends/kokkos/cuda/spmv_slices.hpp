#pragma once

#include <weft/backends/kokkos/cuda/writer.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>
#include <weft/backends/kokkos/kernel/slices.hpp>

namespace weft::detail::kokkos {

/// SpMV over a frozen matrix's slices: a warp takes a slice, and a thread adds up a row. In a narrow SpMM,
/// neighbouring threads share a row and take a pack each, so that their loads of the dense factor coalesce.
/// See detail/sparse/row_slices.hpp.
template <int N, class Factors, class Output, bool IsCoded>
struct team_sliced_product {
    static constexpr bool is_spmv = Output::rank == 1;
    static constexpr const char* name = is_spmv ? "weft::spmv_slices" : "weft::spmm_slices";
    static constexpr int resident_teams = !is_spmv ? 4 : IsCoded ? 6 : 5;
    static constexpr bool threads_work_alone = decltype(Output::totals)::size == 0;
    using shared_memory = typename team_output<Output>::shared_memory;
    using T = typename Factors::value_type;
    using sums = pack<T, N>;
    using stored_type = typename Factors::stored_type;
    static constexpr int items = sliced_columns_apart(Output::rank, N, sizeof(T));

    slice_grid grid;
    divisor sharers;
    Factors factors;
    slice_arrays<stored_type> layout;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const auto dense = opened_operand(writer.fault);
        auto part = static_cast<unsigned>(team.number() * grid.rounds);
        const unsigned end =
            smaller(static_cast<unsigned>(grid.parts), part + static_cast<unsigned>(grid.rounds));
        WEFT_NO_UNROLL
        for (; part < end; ++part) {
            unsigned window = part;
            auto place = static_cast<unsigned>(team.thread());
            unsigned j[items] = {};
            if constexpr (!is_spmv) {
                place += sharers.take_digit(window) * team_size;
                j[0] = sharers.take_digit(place) * N;
            }
            // The last thread of an odd width takes its column twice.
            if constexpr (items == 2)
                j[1] = j[0] + sharers.value < static_cast<unsigned>(grid.width) ? j[0] + sharers.value : j[0];
            window *= slice_window;
            const std::int32_t* starts = layout.starts + (window + place) / warp_size;
            const unsigned row = window + (IsCoded ? layout.order[window + place] : place);
            sums sum[items];
            const auto add = [&](auto kind) {
                add_row<decltype(kind)::value>(dense, j, static_cast<unsigned>(starts[0]),
                                               starts[1] - starts[0], place % warp_size, sum, writer.fault);
            };
            constexpr slice_kind one = IsCoded ? slice_kind::narrow : slice_kind::stencil;
            constexpr slice_kind other = IsCoded ? slice_kind::wide : slice_kind::diagonals;
            layout.kind == one ? add(std::integral_constant<slice_kind, one>{})
                               : add(std::integral_constant<slice_kind, other>{});
            if (row >= static_cast<unsigned>(grid.rows)) continue;
            if constexpr (is_spmv) {
                writer.template write<1>(per_axis<1>{}, row, sum[0]);
            } else {
                const auto line = writer.open(start_of_row(row));
                writer.template write_on<N>(line, j[0], sum[0]);
                if constexpr (items == 2) {
                    if (j[1] != j[0]) writer.template write_on<N>(line, j[1], sum[1]);
                }
            }
        }
        writer.finish(team, shared);
    }

private:
    /// Diagonals have no codes to hold.
    static constexpr int in_flight =
        is_spmv && !IsCoded && sizeof(T) <= sizeof(double) ? 2 * slots_in_flight : slots_in_flight;

    /// A vector is opened once, and a matrix at each entry's column.
    WEFT_KERNEL_FUNCTION auto opened_operand([[maybe_unused]] fault_note& fault) const {
        if constexpr (is_spmv) {
            return open_line(factors.operand, per_axis<1>{}, fault);
        } else {
            return nullptr;
        }
    }

    template <class Line>
    WEFT_KERNEL_FUNCTION void read_operand([[maybe_unused]] const Line& dense, int column,
                                           [[maybe_unused]] const unsigned (&j)[items], sums (&found)[items],
                                           fault_note& fault) const {
        if constexpr (is_spmv) {
            found[0] = dense.template read<1>(column, fault, unit_strides{});
        } else {
            const auto line = open_line(factors.operand, start_of_row(static_cast<unsigned>(column)), fault);
            WEFT_UNROLL
            for (int item = 0; item < items; ++item)
                found[item] = line.template read<N>(j[item], fault, unit_strides{});
        }
    }

    /// Each kind of load is issued for several slots before any is used, to overlap their latencies.
    template <slice_kind Kind, class Line>
    WEFT_KERNEL_FUNCTION void add_row(const Line& dense, const unsigned (&j)[items], std::uint64_t first,
                                      int count, unsigned lane, sums (&sum)[items], fault_note& fault) const {
        // An SpMM is bound by its instructions. A lane without an entry then reads another's column.
        constexpr bool always_reads = IsCoded && !is_spmv;
        using code = std::conditional_t<Kind == slice_kind::narrow, std::uint16_t, std::uint32_t>;
        constexpr bool is_constant = Kind == slice_kind::stencil;
        const int run = IsCoded ? layout.run : 1;
        const int pitch = is_constant ? 1 : run * warp_size;
        const slice_slot* slots = layout.slots + first;
        const code* codes =
            IsCoded ? static_cast<const code*>(layout.codes) + (first * warp_size + lane) : nullptr;
        const stored_type* values =
            layout.values + (first * static_cast<unsigned>(pitch) + (is_constant ? 0 : lane));
        WEFT_UNROLL
        for (sums& each : sum) each = Factors::template zero<N>();
        WEFT_NO_UNROLL
        for (; count > 0; count -= in_flight, slots += in_flight, values += in_flight * pitch) {
            int column[in_flight];
            bool has_entry[in_flight];
            WEFT_UNROLL
            for (int i = 0; i < in_flight; ++i) {
                const slice_slot own = i < count ? slots[i] : slice_slot{};
                const unsigned offset = !IsCoded ? lane : i < count ? load_once(codes + i * warp_size) : 0U;
                has_entry[i] = (own.lanes & 1U << lane) != 0;
                column[i] =
                    always_reads && i > 0 && i >= count ? column[0] : own.column + static_cast<int>(offset);
            }
            if constexpr (IsCoded) codes += in_flight * warp_size;
            WEFT_NO_UNROLL
            for (int k = 0; k < run; ++k) {
                stored_type stored[in_flight] = {};
                sums operand[in_flight][items] = {};
                WEFT_UNROLL
                for (int i = 0; i < in_flight; ++i) {
                    const stored_type* value = values + i * pitch + k * warp_size;
                    if (i < count) stored[i] = is_constant ? load_pack<1>(value) : load_once(value);
                }
                WEFT_UNROLL
                for (int i = 0; i < in_flight; ++i) {
                    if (always_reads || has_entry[i])
                        read_operand(dense, column[i] + k, j, operand[i], fault);
                }
                WEFT_UNROLL
                for (int i = 0; i < in_flight; ++i) {
                    if (!has_entry[i]) continue;
                    const T value = factors.value_from(stored[i], 0, 0, fault);
                    WEFT_UNROLL
                    for (int item = 0; item < items; ++item)
                        sum[item] = Factors::template add_term<N>(sum[item], value, operand[i][item]);
                }
            }
        }
    }
};

}  // namespace weft::detail::kokkos
