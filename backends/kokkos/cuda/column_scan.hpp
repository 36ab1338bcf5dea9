#pragma once

#include <weft/backends/gpu/scan_grid.hpp>
#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/kernel/lower.hpp>

// The walks of a scan, and the skeleton in which a thread takes one alone. See backends/gpu/scan_grid.hpp.

namespace weft::detail::kokkos {

/// A thread's part in one of its team's walks.
template <std::size_t Rank>
struct scan_place {
    per_axis<Rank> start;  ///< of the thread's first term
    int axis;
    int64_t total;         ///< the walk's place among the chunks' totals
    bool follows_chunk;    ///< whether another comes before it
    std::uint32_t count;   ///< of the terms from there on; 0 if there is no such walk
    std::uint32_t number;  ///< of the walk, in its tile
    std::uint32_t sharer;

    WEFT_KERNEL_FUNCTION per_axis<stepped_mark + Rank> at(std::uint32_t steps,
                                                          std::uint32_t step_length = 1) const {
        return {start, axis, steps, step_length};
    }

    WEFT_KERNEL_FUNCTION void skip(std::uint32_t terms) {
        for_axes<Rank>([&](std::size_t each) { start[each] += static_cast<int>(each) == axis ? terms : 0; });
        count -= smaller(count, terms);
    }
};

template <std::size_t Rank>
struct team_scan_grid : scan_grid {
    wide_divisor tiles;
    wide_divisor width;
    wide_divisor strands;
    line_numbers<Rank> positions;

    static team_scan_grid of(const scan_grid& grid, const per_axis<Rank>& strand_extents) {
        return {grid, wide_divisor::of(grid.cut.tiles), wide_divisor::of(grid.cut.width),
                wide_divisor::of(grid.cut.strands), line_numbers<Rank>::of(strand_extents)};
    }

    WEFT_KERNEL_FUNCTION std::uint32_t walks() const { return lanes.value * rows.value; }

    template <class Team>
    WEFT_KERNEL_FUNCTION scan_place<Rank> place_of(const Team& team, const tile_order& order) const {
        auto rest = static_cast<std::uint32_t>(team.thread());
        const std::uint32_t in_group = order.group.take_digit(rest);
        const std::uint32_t sharer = sharers.take_digit(rest);
        std::uint32_t walk = in_group + rest * order.group.value;
        bool exists = walk < walks();
        if (order.rows_first != 0 && exists) {
            const std::uint32_t lane = rows.quotient(walk);
            walk = lane + (walk - lane * rows.value) * lanes.value;
        }

        int64_t number = team.number() * walks() + walk;
        if (cut.tiles > 1) {
            std::uint32_t row = walk;
            int64_t down = team.number();
            const int64_t along = tiles.take_digit(down) * lanes.value + lanes.take_digit(row);
            exists &= along < row_length;
            number = along + (down * rows.value + row) * row_length;
        }
        const int64_t column = cut.width > 1 ? width.take_digit(number) : 0;
        scan_place<Rank> own{
            {}, static_cast<int>(cut.axis), 0, false, static_cast<std::uint32_t>(cut.chunk), walk, sharer};
        if (cut.chunks > 1) {
            const int64_t strand = strands.take_digit(number);
            exists &= number < cut.chunks;
            own.total = (strand * cut.chunks + number) * cut.width + column;
            own.follows_chunk = exists && number > 0;
            own.count = static_cast<std::uint32_t>(smaller(cut.extent - number * cut.chunk, cut.chunk));
            own.start = moved_along(positions.start_of(strand), cut.axis, number * cut.chunk);
            own.start[0] = cut.axis == 0 ? number * cut.chunk : column;
        } else {
            exists &= number < cut.strands;
            own.start = positions.start_of(number);
            own.start[0] = column;
        }
        own.count = exists ? own.count : 0;
        own.skip(sharer);
        return own;
    }
};

/// A scan across wide lines, with its totals in registers.
template <class Walk>
struct team_column_scan {
    static constexpr const char* name = "weft::scan";
    static constexpr int resident_teams = 4;
    static constexpr bool threads_work_alone = true;
    using T = typename Walk::value_type;
    using operation = typename Walk::operation;
    static constexpr int batch = scanned_terms(sizeof(T));

    struct shared_memory {};

    team_scan_grid<Walk::rank> grid;
    Walk walk;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& /*shared*/) const {
        auto own = grid.place_of(team, walk.stores ? grid.stores : grid.loads);
        if (own.count == 0) return;
        fault_note fault;
        T low = identity_of<operation, T>();
        T high = walk.stores && own.follows_chunk ? walk.totals[own.total - grid.cut.width] : low;
        WEFT_NO_UNROLL
        for (std::uint32_t done = batch; own.count > 0; done += batch, own.skip(batch)) {
            T terms[batch] = {};
            const auto take = [&](auto wholeness) {
                constexpr bool is_whole = decltype(wholeness)::value;  // its conversion is host-only to nvcc
                WEFT_UNROLL
                for (std::uint32_t i = 0; i < batch; ++i) {
                    if (!is_whole && i % 4 == 0 && i >= own.count) break;
                    terms[i] = open_line(walk.value, own.at(is_whole ? i : smaller(i, own.count - 1)), fault)
                                   .template read<1>(0, fault, unit_strides{});
                }
                WEFT_UNROLL
                for (std::uint32_t i = 0; i < batch; ++i) {
                    if (!is_whole && i >= own.count) break;
                    low = operation::apply(low, terms[i]);
                    if (walk.stores) walk.store(own.at(i), 0, operation::apply(high, low));
                }
            };
            // A whole batch takes no test for each term, so that all its loads are in flight together.
            own.count >= batch ? take(std::true_type{}) : take(std::false_type{});
            if (done % longest_scanned_run < batch) carry<operation, T, 1>(high, low);
        }
        if (!walk.stores) walk.totals[own.total] = operation::apply(high, low);
        fault.report(walk.faults);
    }
};

}  // namespace weft::detail::kokkos
