#pragma once

#include <weft/backends/gpu/launcher.hpp>
#include <weft/backends/gpu/solo_grids.hpp>
#include <weft/detail/runtime/axis_rounds.hpp>
#include <weft/detail/runtime/faults.hpp>
#include <weft/detail/runtime/memory/scratch.hpp>

#include <span>

// The launches of reductions and scans along an axis. See gpu/launch.hpp.

namespace weft::detail {

struct team_walk {
    kernel& work;
    team_variant variant;
    follow_up next_round;
    bool has_siblings = false;

    // Of the round that is to start.
    axis_grid grid{};
    team_step step{};
};

inline axis_grid grid_of_walk(const team_walk& walk) {
    const kernel& work = walk.work;
    const axis_grid whole = uncut_grid(work);
    if (work.is(kernel_kind::scan)) return cut_for_solo_scan(whole);  // teams take `launch_scan`
    if (walk.variant.solo) return cut_for_solo_reduction(whole, walk.variant.pack);
    const auto bytes = static_cast<std::size_t>(largest_operand(work).element_bytes());
    axis_grid grid =
        cut_for_reduction(whole, walk.variant.pack, reads_across_lines(work), is_narrow_element(bytes));
    // Strands that share a large operand take each chunk of it together. Siblings gain more from equal grids.
    if (grid.chunks > 1 && !walk.has_siblings && parts_sharing_memory(work, work.axis + 1) > 1)
        grid.strands_first = 1;
    return grid;
}

/// Calls `start()` for each round that reads the operands, once each walk's grid and step are set for it.
template <class B>
void launch_walks(std::span<team_walk> walks, function_ref<void()> start) {
    if (walks.empty()) return start();
    team_walk& own = walks.front();
    const axis_grid& grid = own.grid = grid_of_walk(own);
    const int64_t units = own.work.is(kernel_kind::scan) ? grid.totals() : grid.units();
    const int64_t teams = own.variant.solo ? solo_walkers(grid, units)
                                           : divide_up(units * grid.lanes * grid.sharers, team_size);
    const auto round = [&](void* totals, bool stores) {
        own.step = team_step{
            .teams = teams, .faults = fault_log<B>::slot_for(own.work), .totals = totals, .stores = stores};
        launch_walks<B>(walks.subspan(1), start);
    };
    walk_in_rounds(own.work, grid, engine<B>::memory(), round, own.next_round);
}

template <class B>
void launch_short_walks(kernel& work, const team_launcher& launcher) {
    const box_grid grid = make_box_grid(work);
    work.extent_to_change(work.axis) = 1;
    launcher.boxes(grid, counted<B>({.teams = grid.teams, .faults = fault_log<B>::slot_for(work)}));
}

/// A scan of long lines in one launch, where teams can wait for one another: see kokkos/cuda/look_back.hpp.
template <class B>
void launch_chained_scan(kernel& work, const team_launcher& launcher) {
    axis_grid grid = uncut_grid(work);
    grid.cut_into(launcher.chained_chunk());
    const int64_t words = divide_up(static_cast<int64_t>(work.type->sum_bytes), 4);
    const int64_t bytes = grid.chunks == 1 ? 0 : 16 * (1 + grid.totals() * words);
    const scratch<B> chain(bytes);
    if (bytes > 0) engine<B>::clear(chain.storage(), static_cast<std::size_t>(bytes));
    work.extent_to_change(0) = 1;
    launcher.walk(grid, counted<B>({.teams = grid.totals(),
                                    .faults = fault_log<B>::slot_for(work),
                                    .arrivals = chain.storage().handle()}));
}

template <class B>
void launch_scan(kernel& work, const team_launcher& launcher, follow_up next_round) {
    const scan_grid grid = make_scan_grid(work, launcher.tile_run());
    const int64_t chunk = launcher.chained_chunk();
    const int64_t length = work.extent(0);
    if (chunk > 0 && work.axis == 0 && grid.is_crossed == 0 &&
        3 * length >= 2 * divide_up(length, chunk) * chunk)
        return launch_chained_scan<B>(work, launcher);

    const auto round = [&](void* totals, bool stores) {
        launcher.scan(grid, counted<B>({.teams = grid.teams(),
                                        .faults = fault_log<B>::slot_for(work),
                                        .totals = totals,
                                        .stores = stores}));
    };
    walk_in_rounds(work, grid.cut, engine<B>::memory(), round, next_round);
}

/// Whether one launch can take these reductions, which then all leave totals for a second round.
inline bool have_one_grid(std::span<const team_walk> walks) {
    const team_walk& first = walks.front();
    return std::all_of(walks.begin(), walks.end(), [&](const team_walk& each) {
        return each.grid == first.grid && each.variant.pack == first.variant.pack && !each.variant.solo &&
               !each.step.stores &&
               std::equal(each.work.domain.begin(), each.work.domain.end(), first.work.domain.begin());
    });
}

}  // namespace weft::detail
