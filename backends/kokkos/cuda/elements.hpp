#pragma once

#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>

namespace weft::detail::kokkos {

/// Elementwise work and whole reductions. Adjacent threads take adjacent packs, so accesses coalesce. A
/// thread takes `Items` of them at a time. `Widest` elements would fill a pack.
template <int N, int Items, bool Spaced, int Widest, class Output>
struct team_elements {
    static constexpr const char* name = "weft::elements";
    static constexpr bool threads_work_alone = decltype(Output::totals)::size == 0;

    /// Higher occupancy hides the latency of loads. Elements that are wider than a float, or more than four
    /// loads of each operand, need the registers.
    static constexpr int resident_teams = threads_work_alone && Widest >= 4 && (!Spaced || N <= 4) ? 6 : 4;

    using scope = std::conditional_t<has_contiguous_packs(Output::rank, !threads_work_alone) && (N > 1),
                                     contiguous, unit_strides>;
    using shared_memory = typename team_output<Output>::shared_memory;

    element_grid grid;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const auto share =
            static_cast<std::uint32_t>(threads_work_alone ? Items : grid.packs_per_thread) * team_size;
        const std::uint32_t first = grid.order.piece_of(static_cast<std::uint32_t>(number_of(team))) * share;
        const std::uint32_t end = smaller(static_cast<std::uint32_t>(grid.packs), first + share);
        std::uint32_t item = first + static_cast<std::uint32_t>(team.thread());
        if constexpr (threads_work_alone && Spaced && Output::rank > 1) {
            if (item < end) write_one(writer, grid.is_banded != 0 ? in_band(item) : item);
        } else if constexpr (threads_work_alone) {
            if (item < end) write_items(writer, item, end);
        } else {
            for (; item < end; item += Items * team_size) write_items(writer, item, end);
        }
        writer.finish(team, shared);
    }

private:
    template <class Team>
    WEFT_KERNEL_FUNCTION static int64_t number_of(const Team& team) {
        if constexpr (threads_work_alone) {
            return team.number();
        } else {
            return number_from_end(team);
        }
    }

    /// A band has a line for each of a team's warps. The lines that are left over stay as they are.
    WEFT_KERNEL_FUNCTION std::uint32_t in_band(std::uint32_t item) const {
        constexpr std::uint32_t warps = team_size / warp_size;
        std::uint32_t band = item / team_size * warp_size;
        const std::uint32_t column = grid.bases[0].take_digit(band) + item % warp_size;
        const std::uint32_t length = grid.bases[0].value;
        return (band + 1) * warps * std::uint64_t{length} <= static_cast<std::uint64_t>(grid.packs)
                   ? (band * warps + item / warp_size % warps) * length + column
                   : item;
    }

    WEFT_KERNEL_FUNCTION void write_items(team_writer<Output>& writer, std::uint32_t item,
                                          [[maybe_unused]] std::uint32_t end) const {
        [[maybe_unused]] const auto place_of = [&](int i) {
            const std::uint32_t own = item + static_cast<std::uint32_t>(i) * team_size;
            const auto position = digits_of(own < end ? own : item, grid.bases, to.output.extents);
            return pack_place<decltype(writer.open(position))>{writer.open(position),
                                                               static_cast<int>(position[0]) * N, own < end};
        };
        if constexpr (Items == 1) {
            write_one(writer, item);
        } else if constexpr (N == 1) {
            writer.template write_together<N, Items>(scope{}, place_of);
        } else {
            // A vector's only short pack is its last.
            const bool are_whole = grid.length % N == 0 || (Output::rank == 1 && end < grid.packs);
            if (are_whole) return writer.template write_together<N, Items>(scope{}, place_of);
            WEFT_NO_UNROLL
            for (int i = 0; i < Items && item < end; ++i, item += team_size) write_one(writer, item);
        }
    }

    WEFT_KERNEL_FUNCTION void write_one(team_writer<Output>& writer, std::uint32_t item) const {
        const auto length = static_cast<int>(grid.length);
        const auto position = digits_of(item, grid.bases, to.output.extents);
        const auto j = static_cast<std::uint32_t>(position[0]);
        if constexpr (Spaced) {
            if (grid.is_interleaved != 0)
                return writer.template write_up_to<N>(
                    length, position, j / warp_size * warp_size * N + j % warp_size, interleaved{});
            writer.template write_up_to<N>(length, position, j,
                                           lanes_apart{static_cast<std::uint32_t>(grid.lane_step)});
        } else {
            writer.template write_up_to<N>(length, position, j * N, scope{});
        }
    }
};

}  // namespace weft::detail::kokkos
