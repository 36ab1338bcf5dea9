#pragma once

#include <weft/backends/kokkos/cuda/digits.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>
#include <weft/backends/kokkos/kernel/quick_terms.hpp>

#include <bit>

// Reductions along one axis. See detail/runtime/axis_rounds.hpp for strands and chunks.

namespace weft::detail::kokkos {

/// A line, and the column of a pack in it.
template <class Line>
struct term_place {
    using line_type = Line;
    Line line;
    std::uint32_t column;
};

/// The arrays that a line reads. One that gathers or binds a name counts as too many for a long batch.
template <class Line>
inline constexpr int arrays_in = is_strided_line<Line> ? 1
                                 : Line::varies        ? most_narrow_operands + 1
                                                       : 0;

template <class F, class Result, class Types, class Numbers, class... Lines>
inline constexpr int arrays_in<map_line<F, Result, Types, bundle_of<Numbers, Lines...>>> =
    (arrays_in<Lines> + ...);

/// How a thread combines the packs that it has loaded together, before they join its total.
template <class Combine, class T, int N, class Line>
struct batch_terms : quick_terms<T, Line> {};

/// Sums of narrow integers have 64 bits, but a batch's fits 32.
template <class Combine, integer Wide, integer Narrow, class Line>
    requires(is_addition<Combine> && sizeof(Wide) == sizeof(int64_t) && is_narrow_element(sizeof(Narrow)) &&
             arrays_in<Line> <= most_narrow_operands)
struct batch_terms<Combine, Wide, 1,
                   map_line<convert_to<Wide>, Wide, types<Narrow>, bundle_of<std::index_sequence<0>, Line>>> {
    using type = std::int32_t;

    template <int N, class Widened, class Scope>
    WEFT_KERNEL_FUNCTION static type read(const Widened& line, int64_t j, fault_note& fault,
                                          const Scope& scope) {
        return line.template read<N, convert_to<type>, type>(j, fault, scope);
    }
};

/// Combines the pack at `place_of(k)` for every `step`-th k before `last`, with several loads in flight.
/// Contiguous operands need no test of strides. A caller that `HasRoom` in its registers for a long batch
/// also gives `place_of(k, i)`, which lies i steps further.
template <class Combine, class T, int N, bool HasRoom = false, class Place>
WEFT_KERNEL_FUNCTION pack<T, N> add_terms(int first, int last, int step, bool is_contiguous,
                                          fault_note& fault, const Place& place_of) {
    using line_type = typename decltype(place_of(first))::line_type;
    using quick = quick_terms<T, line_type>;
    using Q = typename quick::type;
    using terms = std::conditional_t<HasRoom, batch_terms<Combine, T, N, line_type>, quick>;
    using P = typename terms::type;
    constexpr bool is_narrow = !std::is_same_v<P, Q>;
    constexpr int batch = is_narrow                               ? narrow_terms_in_flight
                          : N == 1 && sizeof(Q) <= sizeof(double) ? 2 * packs_in_flight
                                                                  : packs_in_flight;
    constexpr int last_batch = is_narrow ? 2 * packs_in_flight : 3;
    const auto read = [&](int k, int i, auto scope) {
        // Counting from k takes fewer instructions, but nvcc would then hold back some loads of wider terms.
        if constexpr (is_narrow) {
            const auto place = place_of(k, i);
            return terms::template read<N>(place.line, place.column, fault, scope);
        } else {
            const auto place = place_of(k + i * step);
            return terms::template read<N>(place.line, place.column, fault, scope);
        }
    };
    auto sums = identity_of<Combine, Q, N>();
    int k = first;
    WEFT_NO_UNROLL
    for (; is_contiguous && k + (batch - 1) * step < last; k += batch * step) {
        auto part = read(k, 0, contiguous{});
        WEFT_UNROLL
        for (int i = 1; i < batch; ++i) part = combine<Combine, P, N>(part, read(k, i, contiguous{}));
        sums = combine<Combine, Q, N>(sums, convert_pack<Q, P, N>(part));
    }
    // A term past the end is read in place of the first, since a branch would hold back the next load.
    WEFT_NO_UNROLL
    for (; k < last; k += last_batch * step) {
        auto part = read(k, 0, unit_strides{});
        WEFT_UNROLL
        for (int i = 1; i < last_batch; ++i) {
            const bool is_inside = k + i * step < last;
            const auto more =
                combine<Combine, P, N>(part, read(is_inside ? k + i * step : k, 0, unit_strides{}));
            part = make_pack<P, N>(
                [&](int lane) { return is_inside ? lane_of<P, N>(more, lane) : lane_of<P, N>(part, lane); });
        }
        sums = combine<Combine, Q, N>(sums, convert_pack<Q, P, N>(part));
    }
    auto total = quick::template completed<N>(sums);
    if constexpr (quick::may_fail) {
        if (quick::template hold<N>(total)) return total;
        total = identity_of<Combine, T, N>();
        WEFT_NO_UNROLL
        for (k = first; k < last; k += step) {
            const auto place = place_of(k);
            total = combine<Combine, T, N>(total,
                                           place.line.template read<N>(place.column, fault, unit_strides{}));
        }
    }
    return total;
}

/// Where a thread works in a reduction.
template <std::size_t Rank>
struct axis_place {
    per_axis<Rank> position;
    int64_t column;
    int64_t first;  ///< of its chunk's terms
    int64_t piece;  ///< the number of that chunk among all strands'
    int count;
    int sharer;
    bool active;
};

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
    // Dividing would take as long as summing a short line.
    int lane_bits = std::countr_zero(static_cast<unsigned>(grid.lanes));
    int unit_bits = std::countr_zero(static_cast<unsigned>(grid.lanes * grid.sharers));
    wide_divisor tiles = wide_divisor::of(grid.tiles);
    wide_divisor pieces = wide_divisor::of(grid.strands_first != 0 ? grid.strands : grid.chunks);
    line_numbers<Walk::rank> strands = line_numbers<Walk::rank>::of(walk.strand_extents);

    using place = axis_place<Walk::rank>;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        const place own = place_of(team);
        auto total = identity_of<operation, T, N>();
        if (own.active) total = take_terms(own);
        combine_and_finish(team, shared, own, total);
    }

    template <class Team>
    WEFT_KERNEL_FUNCTION place place_of(const Team& team) const {
        const int lane = team.thread() & (static_cast<int>(grid.lanes) - 1);
        int64_t outer = (number_from_end(team) * team_size + team.thread()) >> unit_bits;
        const int64_t column = ((tiles.take_digit(outer) << lane_bits) + lane) * N;
        const int64_t inner = pieces.take_digit(outer);
        const int64_t strand = grid.strands_first != 0 ? inner : outer;
        const int64_t chunk = grid.strands_first != 0 ? outer : inner;
        return {strands.start_of(strand),
                column,
                chunk * grid.chunk,
                strand * grid.chunks + chunk,
                static_cast<int>(smaller(grid.extent - chunk * grid.chunk, grid.chunk)),
                (team.thread() >> lane_bits) & (static_cast<int>(grid.sharers) - 1),
                strand < grid.strands && chunk < grid.chunks && column < grid.width};
    }

    /// Every thread of the team must call this.
    template <class Team>
    WEFT_KERNEL_FUNCTION void combine_and_finish(const Team& team, shared_memory& shared, const place& own,
                                                 pack<T, N> total) const {
        const auto lanes = static_cast<int>(grid.lanes);
        const auto sharers = static_cast<int>(grid.sharers);
        if (grid.axis == 0) {
            const T of_line = combine_sharers<operation>(team, reinterpret_cast<T*>(shared.totals), 0,
                                                         unit_bits, combine_lanes<operation, T, N>(total));
            if (own.active && own.sharer == 0) finish(own.position, own.piece, 0, of_line);
            return;
        }
        if (sharers > 1)
            total = combine_across<operation, T, N>(team, shared.totals + team.thread() - own.sharer * lanes,
                                                    own.sharer, sharers, lanes, total);
        if (!own.active || own.sharer != 0) return;
        WEFT_UNROLL
        for (int i = 0; i < N; ++i) finish(own.position, own.piece, own.column + i, lane_of<T, N>(total, i));
    }

    WEFT_KERNEL_FUNCTION pack<T, N> take_terms(const place& own) const {
        const int count = own.count;
        const int sharer = own.sharer;
        using step = per_axis<stepped_mark + Walk::rank>;
        fault_note fault;
        auto total = identity_of<operation, T, N>();
        const auto sharers = static_cast<int>(grid.sharers);
        const auto axis = static_cast<int>(grid.axis);
        auto start = moved_along(own.position, axis, own.first);
        start[0] = axis == 0 ? own.first : own.column;
        using term = term_place<line_of<decltype(walk.value), stepped_mark + Walk::rank>>;
        constexpr bool has_room = Walk::rank <= most_narrow_axes;
        if (axis != 0) {
            total = add_terms<operation, T, N, has_room>(
                sharer, count, sharers, N == 1 || is_contiguous, fault, [&](int k, int i = 0) {
                    const step at{start, axis, static_cast<std::uint32_t>(i),
                                  static_cast<std::uint32_t>(sharers), static_cast<std::uint32_t>(k)};
                    return term{open_line(walk.value, at, fault), 0};
                });
        } else if (count > 0) {
            const auto line = open_line(walk.value, step{start, 0, 0}, fault);
            total = add_terms<operation, T, N, has_room>(
                sharer * N, count, sharers * N, N == 1 || is_contiguous, fault, [&](int k, int i = 0) {
                    return term{line, static_cast<std::uint32_t>(k + i * (sharers * N))};
                });
        }
        fault.report(walk.faults);
        return total;
    }

private:
    WEFT_KERNEL_FUNCTION void finish(const per_axis<Walk::rank>& position, int64_t piece, int64_t column,
                                     T total) const {
        if (walk.stores) {
            walk.store(position, column, total);
        } else {
            walk.totals[piece * grid.width + column] = total;
        }
    }
};

}  // namespace weft::detail::kokkos
