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
template <int N, class... Reductions>
struct team_siblings {
    static constexpr const char* name = "weft::reduce_axis";
    static constexpr int resident_teams = sizeof...(Reductions) > 3 ? 2 : 3;

    struct shared_memory {
        alignas(32) std::byte room[std::max({sizeof(typename Reductions::shared_memory)...})];
    };

    bundle<Reductions...> members;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        run(team, shared, std::index_sequence_for<Reductions...>{});
    }

private:
    template <class Team, std::size_t... I>
    WEFT_KERNEL_FUNCTION void run(const Team& team, shared_memory& shared,
                                  std::index_sequence<I...> /*members*/) const {
        const axis_grid& grid = item_of<0>(members).grid;
        const auto own = item_of<0>(members).place_of(team);
        const int step = sibling_terms * static_cast<int>(grid.sharers) * (grid.axis == 0 ? N : 1);
        auto totals =
            make_bundle(identity_of<typename Reductions::operation, typename Reductions::T, N>()...);
        WEFT_NO_UNROLL
        for (int done = 0; own.active && done < own.count; done += step) {
            ((item_of<I>(totals) = combine<typename Reductions::operation, typename Reductions::T, N>(
                  item_of<I>(totals),
                  item_of<I>(members).take_terms(own.position, own.column, own.first + done,
                                                 smaller(step, own.count - done), own.sharer))),
             ...);
        }
        ((item_of<I>(members).combine_and_finish(
              team, *reinterpret_cast<typename Reductions::shared_memory*>(shared.room), own,
              item_of<I>(totals)),
          team.barrier()),
         ...);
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
    return team_siblings<N, decltype(sibling_of<N, Statements>(walks[I]))...>{
        {{sibling_of<N, Statements>(walks[I])}...}};
}

}  // namespace weft::detail::kokkos
