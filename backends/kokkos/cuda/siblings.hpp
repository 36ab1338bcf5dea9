#pragma once

#include <weft/backends/gpu/walk_launch.hpp>
#include <weft/backends/kokkos/cuda/along_axis.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

namespace weft::detail::kokkos {

/// Several `team_reduce_axis` on one grid: see detail/runtime/sibling_walks.hpp. A thread takes a few terms
/// for each in turn, so that all but the first find them in the first-level cache.
template <int N, std::size_t Rank, class... Reductions>
struct team_siblings {
    static constexpr const char* name = "weft::reduce_axis";
    static constexpr int resident_teams = 2;  // with more, a variance's sums leave the registers

    struct shared_memory {
        alignas(32) std::byte room[std::max({sizeof(typename Reductions::shared_memory)...})];
    };

    bundle<Reductions...> members;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        run(team, shared, std::index_sequence_for<Reductions...>{});
    }

private:
    template <class Reduction>
    using quick =
        quick_terms<typename Reduction::T, line_of<decltype(Reduction::walk.value), stepped_mark + Rank>>;

    template <class Team, std::size_t... I>
    WEFT_KERNEL_FUNCTION void run(const Team& team, shared_memory& shared,
                                  std::index_sequence<I...> /*members*/) const {
        const axis_grid& grid = item_of<0>(members).grid;
        const auto own = item_of<0>(members).place_of(team);
        const int apart = static_cast<int>(grid.sharers) * (grid.axis == 0 ? N : 1);
        const bool is_regular = own.active && own.count % (sibling_terms * apart) == 0 &&
                                (N == 1 || (item_of<I>(members).is_contiguous && ...));
        per_axis<stepped_mark + Rank> at{moved_along(own.position, grid.axis, own.first),
                                         static_cast<int>(grid.axis), 0};
        at.start[0] = grid.axis == 0 ? own.first : own.column;

        auto sums = make_bundle(
            identity_of<typename Reductions::operation, typename quick<Reductions>::type, N>()...);
        WEFT_NO_UNROLL
        for (int k = own.sharer * (grid.axis == 0 ? N : 1); is_regular && k < own.count;
             k += sibling_terms * apart)
            (add_terms_of(item_of<I>(members), at, k, apart, item_of<I>(sums)), ...);
        (finish(team, shared, item_of<I>(members), own, is_regular, item_of<I>(sums)), ...);
    }

    template <class Reduction, class Sums>
    WEFT_KERNEL_FUNCTION static void add_terms_of(const Reduction& member, per_axis<stepped_mark + Rank> at,
                                                  int first, int apart, Sums& sums) {
        fault_note none;
        WEFT_UNROLL
        for (int i = 0; i < sibling_terms; ++i) {
            at.steps = static_cast<std::uint32_t>(first + i * apart);
            sums = combine<typename Reduction::operation, typename quick<Reduction>::type, N>(
                sums, quick<Reduction>::template read<N>(open_line(member.walk.value, at, none), 0, none,
                                                         contiguous{}));
        }
    }

    template <class Team, class Reduction, class Sums>
    WEFT_KERNEL_FUNCTION static void finish(const Team& team, shared_memory& shared, const Reduction& member,
                                            const axis_place<Rank>& own, bool is_regular, const Sums& sums) {
        auto total = quick<Reduction>::template completed<N>(sums);
        if (own.active && !(is_regular && quick<Reduction>::template hold<N>(total)))
            total = member.take_terms(own);
        member.combine_and_finish(team, *reinterpret_cast<typename Reduction::shared_memory*>(shared.room),
                                  own, total);
        team.barrier();
    }
};

template <int N, class Statement>
auto sibling_of(const team_walk& walk) {
    auto lowered = walk_of<Statement>(walk.work, walk.step.totals, false, nullptr);
    return team_reduce_axis<N, decltype(lowered)>{walk.grid, lowered,
                                                  has_contiguous_lines(walk.work, role::target)};
}

template <int N, class... Statements, std::size_t... I>
auto team_siblings_of(std::span<const team_walk> walks, std::index_sequence<I...> /*walks*/) {
    return team_siblings<N, std::max({Statements::rank...}),
                         decltype(sibling_of<N, Statements>(walks[I]))...>{
        {{sibling_of<N, Statements>(walks[I])}...}};
}

}  // namespace weft::detail::kokkos
