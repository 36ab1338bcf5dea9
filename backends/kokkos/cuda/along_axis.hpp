#pragma once

#include <weft/backends/kokkos/cuda/writer.hpp>
#include <weft/backends/kokkos/kernel/quick_terms.hpp>

#include <bit>

// Reductions and scans along one axis. See detail/runtime/axis_rounds.hpp for strands and chunks.

namespace weft::detail::kokkos {

/// A line, and the column of a pack in it.
template <class Line>
struct term_place {
    using line_type = Line;
    Line line;
    int64_t column;
};

/// Combines the pack at `place_of(k)` for every `step`-th k before `last`. Contiguous operands need no test
/// of strides, so the loads of several terms can be in flight at once.
template <class Combine, class T, int N, class Index, class Place>
WEFT_KERNEL_FUNCTION pack<T, N> add_terms(Index first, Index last, Index step, bool is_contiguous,
                                          fault_note& fault, const Place& place_of) {
    using quick = quick_terms<typename decltype(place_of(first))::line_type>;
    auto total = identity_of<Combine, T, N>();
    Index k = first;
    WEFT_NO_UNROLL
    for (; is_contiguous && k + (packs_in_flight - 1) * step < last; k += packs_in_flight * step) {
        WEFT_UNROLL
        for (int i = 0; i < packs_in_flight; ++i) {
            const auto place = place_of(k + i * step);
            total = combine<Combine, T, N>(total, quick::template read<N>(place.line, place.column, fault));
        }
    }
    bool holds = true;
    WEFT_UNROLL
    for (int lane = 0; lane < N; ++lane) holds &= quick::holds(lane_of<T, N>(total, lane));
    if (!holds) {
        total = identity_of<Combine, T, N>();
        k = first;
    }
    WEFT_NO_UNROLL
    for (; k < last; k += step) {
        const auto place = place_of(k);
        total =
            combine<Combine, T, N>(total, place.line.template read<N>(place.column, fault, unit_strides{}));
    }
    return total;
}

/// Each unit of work reduces one chunk of one strand, for a tile of columns. It has `lanes` threads across
/// the columns by `sharers` along the axis, and a team holds as many units as fit.
template <int N, class Walk>
struct team_reduce_axis {
    static constexpr const char* name = "weft::reduce_axis";
    static constexpr int resident_teams = 4;
    using T = typename Walk::value_type;
    using operation = typename Walk::operation;

    struct shared_memory {
        pack<T, N> totals[team_size];
    };

    axis_grid grid;
    Walk walk;
    bool is_contiguous;
    // For shifts: dividing by these powers of two would take as long as summing a short line.
    int lane_bits = std::countr_zero(static_cast<unsigned>(grid.lanes));
    int unit_bits = std::countr_zero(static_cast<unsigned>(grid.lanes * grid.sharers));

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        const auto lanes = static_cast<int>(grid.lanes);
        const auto sharers = static_cast<int>(grid.sharers);
        const int lane = team.thread() & (lanes - 1);
        const int sharer = (team.thread() >> lane_bits) & (sharers - 1);
        const int64_t unit = (team.number() * team_size + team.thread()) >> unit_bits;
        const int64_t piece = grid.tiles == 1 ? unit : unit / grid.tiles;
        const int64_t strand = grid.chunks == 1 ? piece : piece / grid.chunks;
        const int64_t column = ((unit - piece * grid.tiles) * lanes + lane) * N;
        const bool active = strand < grid.strands && column < grid.width;
        const auto position = start_of_line(strand, walk.strand_extents);

        auto total = identity_of<operation, T, N>();
        if (active) total = take_terms(position, column, (piece - strand * grid.chunks) * grid.chunk, sharer);
        if (sharers > 1)
            total = combine_across<operation, T, N>(team, shared.totals + team.thread() - sharer * lanes,
                                                    sharer, sharers, lanes, total);
        if (!active || sharer != 0) return;

        if (grid.axis == 0) return finish(position, piece, 0, combine_lanes<operation, T, N>(total));
        WEFT_UNROLL
        for (int i = 0; i < N; ++i) finish(position, piece, column + i, lane_of<T, N>(total, i));
    }

private:
    WEFT_KERNEL_FUNCTION pack<T, N> take_terms(const per_axis<Walk::rank>& position, int64_t column,
                                               int64_t first, int sharer) const {
        fault_note fault;
        auto total = identity_of<operation, T, N>();
        const int64_t last = smaller(grid.extent, first + grid.chunk);
        using place = term_place<line_of<decltype(walk.value), Walk::rank>>;
        if (grid.axis != 0) {
            total = add_terms<operation, T, N>(
                first + sharer, last, grid.sharers, N == 1 || is_contiguous, fault, [&](int64_t k) {
                    return place{open_line(walk.value, moved_along(position, grid.axis, k), fault), column};
                });
        } else if (first < last) {
            const auto line = open_line(walk.value, position, fault);
            total = add_terms<operation, T, N>(first + sharer * N, last, grid.sharers * N,
                                               N == 1 || is_contiguous, fault,
                                               [&](int64_t k) { return place{line, k}; });
        }
        fault.report(walk.faults);
        return total;
    }

    WEFT_KERNEL_FUNCTION void finish(const per_axis<Walk::rank>& position, int64_t piece, int64_t column,
                                     T total) const {
        if (walk.stores) {
            walk.store(position, column, total);
        } else {
            walk.totals[piece * grid.width + column] = total;
        }
    }
};

/// A thread scans one chunk of one column.
template <class Walk>
struct team_scan {
    static constexpr const char* name = "weft::scan";
    static constexpr int resident_teams = 4;
    using operation = typename Walk::operation;
    struct shared_memory {};

    axis_grid grid;
    Walk walk;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& /*shared*/) const {
        const int64_t place = team.number() * team_size + team.thread();
        const int64_t strand = place / grid.width / grid.chunks;
        if (strand >= grid.strands) return;
        const int64_t column = place % grid.width;
        const int64_t first = place / grid.width % grid.chunks * grid.chunk;
        const auto start = start_of_line(strand, walk.strand_extents);

        fault_note fault;
        using T = typename Walk::value_type;
        T low = identity_of<operation, T>();
        T high = walk.stores && first > 0 ? walk.totals[place - grid.width] : low;
        const int64_t last = smaller(grid.extent, first + grid.chunk);
        for (int64_t k = first; k < last; carry<operation, T, 1>(high, low)) {
            for (const int64_t end = smaller(last, k + longest_scanned_run); k < end; ++k) {
                const auto position = moved_along(start, grid.axis, k);
                const int64_t j = grid.axis == 0 ? k : column;
                low = operation::apply(
                    low, open_line(walk.value, position, fault).template read<1>(j, fault, unit_strides{}));
                if (walk.stores) walk.store(position, j, operation::apply(high, low));
            }
        }
        if (!walk.stores) walk.totals[place] = operation::apply(high, low);
        fault.report(walk.faults);
    }
};

}  // namespace weft::detail::kokkos
