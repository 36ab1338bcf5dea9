#pragma once

#include <weft/backends/gpu/grids.hpp>
#include <weft/backends/kokkos/kernel/pairs.hpp>

// Reductions over pairs of lines: see backends/kokkos/kernel/pairs.hpp.

namespace weft::detail::kokkos {

template <class Element, class Combine, class T, class Reader>
struct pair_totals : line_pairs<Element, Combine, T, Reader> {
    using base = line_pairs<Element, Combine, T, Reader>;
    using base::length, base::sides, base::terms;
    static constexpr int widest = team_pack_bytes / sizeof(Element);

    int pack;  ///< 0 if the kernel is no such reduction

    /// A team's threads take patches in this order, so that a warp loads few different lines of either side.
    WEFT_KERNEL_FUNCTION static void place_patch(std::uint32_t number, const divisor& across,
                                                 int64_t (&first)[2]) {
        std::uint32_t rest = number / 4;
        first[1] = int64_t{across.take_digit(rest)} * pair_side;
        first[0] = (int64_t{rest} * 4 + number % 4) * pair_side;
    }

    /// Stores the totals of the pairs from `first` on that lie before `end`. The first goes to `position`.
    template <class Walk, class Position>
    WEFT_KERNEL_FUNCTION void reduce(const int64_t (&first)[2], const int64_t (&end)[2], const Walk& walk,
                                     const Position& position) const {
        if (first[0] >= end[0] || first[1] >= end[1]) return;
        const int counts[2] = {static_cast<int>(smaller<int64_t>(end[0] - first[0], pair_side)),
                               static_cast<int>(smaller<int64_t>(end[1] - first[1], pair_side))};
        const Element* const starts[2] = {sides[0].first + first[0] * sides[0].pitch,
                                          sides[1].first + first[1] * sides[1].pitch};
        const auto line_at = [&](int side, int i, int j = 0) {
            return starts[side] + (smaller(i, counts[side] - 1) * sides[side].pitch + j);
        };
        fault_note none;
        const line opened = open_line(terms, per_axis<1>{}, none);
        Q sums[pair_side][pair_side];
        pack > 1 ? add_patch<widest>(opened, line_at, sums) : add_patch<1>(opened, line_at, sums);

        auto* const results = walk.target.place_of(position).element(0);
        const int pitches[2] = {walk.target.template stride_along<int>(sides[0].axis),
                                walk.target.template stride_along<int>(sides[1].axis)};
        // A pair past the end repeats the last, whose total it has: branches would cost more than the stores.
        const auto store = [&](int i, int k, const T& total) {
            walk.result.store(
                results + (smaller(i, counts[0] - 1) * pitches[0] + smaller(k, counts[1] - 1) * pitches[1]),
                total);
        };
        unsigned failed = 0;
        WEFT_UNROLL
        for (int pair = 0; pair < pair_side * pair_side; ++pair) {
            const T total = quick::template completed<1>(sums[pair / pair_side][pair % pair_side]);
            failed |= quick::template hold<1>(total) ? 0U : 1U << pair;
            store(pair / pair_side, pair % pair_side, total);
        }
        WEFT_NO_UNROLL
        for (int pair = 0; quick::may_fail && failed >> pair != 0; ++pair) {
            const int i = pair / pair_side;
            const int k = pair % pair_side;
            if (((failed >> pair) & 1U) != 0)
                store(i, k, this->scaled_sum(opened, line_at(0, i), line_at(1, k)));
        }
    }

private:
    using line = typename base::line;
    using quick = typename base::quick;
    using Q = typename quick::type;

    template <int N, class LineAt>
    WEFT_KERNEL_FUNCTION void add_patch(const line& opened, const LineAt& line_at,
                                        Q (&sums)[pair_side][pair_side]) const {
        fault_note none;
        WEFT_UNROLL
        for (int pair = 0; pair < pair_side * pair_side; ++pair)
            sums[pair / pair_side][pair % pair_side] = identity_of<Combine, Q>();
        WEFT_NO_UNROLL
        for (int j = 0; j < length; j += N) {
            kokkos::pack<Element, N> values[2][pair_side];
            WEFT_UNROLL
            for (int i = 0; i < 2 * pair_side; ++i)
                values[i / pair_side][i % pair_side] = load_pack<N>(line_at(i / pair_side, i % pair_side, j));
            WEFT_UNROLL
            for (int pair = 0; pair < pair_side * pair_side; ++pair) {
                Q& sum = sums[pair / pair_side][pair % pair_side];
                sum = Combine::apply(
                    sum, base::template with_pair<N>(values[0][pair / pair_side], values[1][pair % pair_side],
                                                     [&](const auto& scope) {
                                                         return combine_lanes<Combine, Q, N>(
                                                             quick::template read<N>(opened, j, none, scope));
                                                     }));
            }
        }
    }
};

template <class Element, class Combine, class T, class Reader>
auto in_team_packs(const line_pairs<Element, Combine, T, Reader>& pairs, const kernel& work) {
    using totals = pair_totals<Element, Combine, T, Reader>;
    const int pack =
        pairs.length % totals::widest == 0 && allows_packs(work, totals::widest) ? totals::widest : 1;
    return totals{pairs, pairs.length == 0 || pairs.length / pack > longest_run ? 0 : pack};
}

template <may_reduce_pairs Stage>
auto pair_totals_of(const kernel& work, int64_t length) {
    return kokkos::in_team_packs(line_pairs_of<Stage>(work, length), work);
}

/// Such a reduction as a kernel of its own.
template <class Pairs, class Walk>
struct team_pairs {
    static constexpr const char* name = "weft::pairs";
    static constexpr int resident_teams = 3;
    static constexpr bool threads_work_alone = true;

    struct shared_memory {};

    Pairs pairs;
    Walk walk;
    int64_t end[2] = {walk.strand_extents[static_cast<std::size_t>(pairs.sides[0].axis)],
                      walk.strand_extents[static_cast<std::size_t>(pairs.sides[1].axis)]};
    divisor across = divisor::of(divide_up(end[1], pair_side));

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& /*shared*/) const {
        int64_t first[2];
        Pairs::place_patch(static_cast<std::uint32_t>(team.number() * team_size + team.thread()), across,
                           first);
        const bool in_order = pairs.sides[0].axis == 1;
        pairs.reduce(first, end, walk,
                     per_axis<3>{{0, in_order ? first[0] : first[1], in_order ? first[1] : first[0]}});
    }
};

}  // namespace weft::detail::kokkos
