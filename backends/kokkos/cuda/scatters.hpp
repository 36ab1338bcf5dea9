#pragma once

#include <weft/backends/gpu/scatter_grid.hpp>
#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/kernel/lower.hpp>

namespace weft::detail::kokkos {

/// A large scatter of single elements: see backends/gpu/scatter_grid.hpp.
template <class Output, class Stored, bool MayInvert>
struct team_scatter {
    static constexpr const char* name = "weft::scatter";
    static constexpr int resident_teams = sizeof(Stored) <= 4 ? 6 : 4;
    static constexpr bool threads_work_alone = true;
    static constexpr int items = elements_side_by_side;

    struct shared_memory {};

    scatter_grid grid;
    Output output;
    const Stored* lowest;    ///< of the target's elements
    std::uint32_t* inverse;  ///< counts columns from 1, and has 0 for a place that none goes to
    bool stores;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& /*shared*/) const {
        auto window = static_cast<std::uint32_t>(team.number());
        const std::uint32_t share = grid.rounds * items * team_size;
        const std::uint32_t first = grid.pieces.take_digit(window) * share;
        const std::uint32_t end = smaller(first + share, grid.items);
        const std::uint32_t own = first + static_cast<std::uint32_t>(team.thread());
        if (own >= end) return;
        fault_note fault;
        if (grid.windows > 1) {
            write_window(window, first, own, end, fault);
        } else if constexpr (MayInvert) {
            if (!stores) invert(own, end, fault);
            WEFT_NO_UNROLL
            for (std::uint32_t next = own; stores && next < end; next += items * team_size)
                write_places(next, end, fault);
        }
        fault.report(output.faults);
    }

private:
    using position = narrow_position<Output::rank>;
    using line_type =
        decltype(std::declval<const Output&>().writer.open(position{}, std::declval<fault_note&>()));
    using value_type = decltype(std::declval<line_type>().value.template read<1>(
        0, std::declval<fault_note&>(), unit_strides{}));

    /// Of a thread's `i`-th item. In place of one past the end it takes its first, and stores nothing.
    WEFT_KERNEL_FUNCTION position position_of(std::uint32_t own, int i, std::uint32_t end) const {
        return digits_of(exists(own, i, end) ? own + static_cast<std::uint32_t>(i) * team_size : own,
                         grid.bases, output.extents);
    }

    WEFT_KERNEL_FUNCTION static bool exists(std::uint32_t own, int i, std::uint32_t end) {
        return own + static_cast<std::uint32_t>(i) * team_size < end;
    }

    /// Stores as the statement's target does, at one address.
    template <class Combine, class T, class Target>
    static target_line<Combine, T, strided_line<Stored*, false>> one_of_target(
        const target_line<Combine, T, Target>&);
    using one_element = decltype(one_of_target(std::declval<line_type>().target));

    WEFT_KERNEL_FUNCTION static void put_all(Stored* const (&addresses)[items],
                                             const value_type (&values)[items], fault_note& fault) {
        WEFT_UNROLL
        for (int i = 0; i < items; ++i) {
            if (addresses[i] != nullptr)
                one_element{{{addresses[i], 0}}}.template put<1>(0, fault, unit_strides{}, values[i]);
        }
    }

    WEFT_KERNEL_FUNCTION void write_window(std::uint32_t window, std::uint32_t first, std::uint32_t own,
                                           std::uint32_t end, fault_note& fault) const {
        const auto offset_of = [&](std::uint32_t item) {
            const position at = digits_of(item, grid.bases, output.extents);
            return output.writer.open(at, fault).target.target.at(at[0], fault) - lowest;
        };
        // Indices that lie close together, as sorted ones do, are all taken in the first visit.
        const int64_t middle = offset_of(first + (end - first) / 2);
        const int64_t before = middle - offset_of(first);
        const int64_t after = offset_of(end - 1) - middle;
        const bool are_close = larger(larger(before, -before), larger(after, -after)) < grid.window / 32;
        if (are_close && window > 0) return;
        const Stored* const start = lowest + window * grid.window;
        const auto length = static_cast<std::uint64_t>(are_close ? grid.windows * grid.window : grid.window);

        WEFT_NO_UNROLL
        for (; own < end; own += items * team_size) {
            Stored* addresses[items];
            value_type values[items];
            WEFT_UNROLL
            for (int i = 0; i < items; ++i) {
                const position at = position_of(own, i, end);
                const line_type line = output.writer.open(at, fault);
                values[i] = line.value.template read<1>(at[0], fault, unit_strides{});
                Stored* const address = line.target.target.at(at[0], fault);
                const bool is_inside = static_cast<std::uint64_t>(address - start) < length;
                addresses[i] = is_inside && exists(own, i, end) ? address : nullptr;
            }
            put_all(addresses, values, fault);
        }
    }

    WEFT_KERNEL_FUNCTION void invert(std::uint32_t own, std::uint32_t end, fault_note& fault) const {
        const line_type line = output.writer.open(position{}, fault);
        WEFT_NO_UNROLL
        for (; own < end; own += team_size)
            inverse[item_of<0>(line.target.target.indices).template read<1>(own, fault, unit_strides{})] =
                own + 1;
    }

    WEFT_KERNEL_FUNCTION void write_places(std::uint32_t own, std::uint32_t end, fault_note& fault) const {
        Stored* addresses[items];
        value_type values[items];
        WEFT_UNROLL
        for (int i = 0; i < items; ++i) {
            const position at = position_of(own, i, end);
            const std::uint32_t column = inverse[at[0]];
            const line_type line = output.writer.open(at, fault);
            values[i] = line.value.template read<1>(larger(column, 1U) - 1, fault, unit_strides{});
            const auto& target = line.target.target;
            Stored* const address = target.base.at(0, fault) + at[0] * target.gather_strides[0];
            addresses[i] = column > 0 && exists(own, i, end) ? address : nullptr;
        }
        put_all(addresses, values, fault);
    }
};

}  // namespace weft::detail::kokkos
