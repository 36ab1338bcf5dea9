#pragma once

#include <weft/backends/gpu/grids.hpp>
#include <weft/backends/gpu/launcher.hpp>
#include <weft/backends/gpu/solo_grids.hpp>
#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/faults.hpp>
#include <weft/detail/runtime/memory/scratch.hpp>
#include <weft/detail/runtime/queued_faults.hpp>
#include <weft/detail/runtime/room_for_totals.hpp>

// The launches of elementwise work, and those that finish any kernel's whole reductions. See gpu/launch.hpp.

namespace weft::detail {

template <class Write>
using total_of_totals = decltype(detail::make_write(
    write<>{}, detail::with_children(child_type<0, Write>{}, load_node<term_type<Write>, 1>{}),
    load_node<typename child_type<1, Write>::value_type, 0>{}));

template <class... Writes>
node<together, nothing, 1, total_of_totals<Writes>...> combining(type_list<Writes...>);

/// The statement that combines the totals of a kernel's teams.
template <class Statement>
using combining_of = decltype(detail::combining(totals_of<Statement>{}));

/// A counter for each team that `team_step` may count in. They are 0 between launches, and the queue runs one
/// at a time.
template <class B>
void* arrival_counters() {
    // Never destroyed: static objects may evaluate until the program ends.
    static const buffer& zeros = *[] {
        const unrecorded once;
        buffer created = allocate<B, unsigned>(most_arriving_teams);
        engine<B>::clear(created, most_arriving_teams * sizeof(unsigned));
        return new buffer(std::move(created));
    }();
    return zeros.handle();
}

/// Points `combine` at a section of `count` totals for each of a kernel's reductions.
inline void fill_combining(kernel& combine, const kernel& work, const buffer& totals, int64_t count) {
    combine.domain[0] = count;
    for (std::size_t i = 0; i != work.reductions.size(); ++i) {
        operand& terms = combine.operands[2 * i];
        terms.storage = &totals;
        terms.offset = static_cast<int64_t>(i) * count * (largest_total_bytes / terms.element_bytes());
        terms.dimensions[0] = {count == 1 ? 0 : 1, count};
        const reduction_slot& wanted = work.reductions[i];
        reduction_slot& own = combine.reductions[i];
        own.target->storage = wanted.target->storage;
        own.target->offset = wanted.target->offset;
        own.count = wanted.count;
        own.wanted = wanted.wanted;
    }
}

/// How a kernel's whole reductions end.
struct total_plan {
    const kernel& work;
    bool orders_teams;
    follow_up combine;  ///< an ordinary kernel, which takes the teams' totals in a fixed order
};

/// Calls `start(step)`, which starts `teams` teams `rounds` times, and sees to it that the totals are stored.
template <class B>
void launch_with_totals(const total_plan& plan, int64_t teams, int rounds,
                        function_ref<void(team_step)> start) {
    team_step step{.teams = teams, .faults = fault_log<B>::slot_for(plan.work)};
    const int64_t reductions = plan.work.type->totals;
    const int64_t count = teams * rounds;
    if (reductions == 0 || count == 1) return start(step);

    step.section = count * largest_total_bytes;
    const scratch<B> totals(reductions * step.section);
    step.totals = totals.storage().handle();
    step.stores = plan.orders_teams && rounds == 1 && 0 < count && count <= most_arriving_teams;
    if (step.stores) step.arrivals = arrival_counters<B>();
    // Once the kernel has written its other results, combining the totals must not fail.
    scratch<B> next(step.stores ? 0 : reductions * teams_to_combine(count) * largest_total_bytes);
    next.set_aside();
    if (count > 0) start(step);
    if (!step.stores)
        plan.combine([&](kernel& blank) { fill_combining(blank, plan.work, totals.storage(), count); });
}

/// It leaves the target's offset and strides as they are to be in shared memory.
inline bin_grid make_bin_grid(const kernel& work, team_variant variant) {
    operand& target = target_in(work);
    const auto [first, last] = reach(footprint_of(target));
    const int64_t bins = last - first + 1;
    const auto room = static_cast<std::uint64_t>(variant.bin_bytes() / (bins * target.element_bytes()));
    bin_grid grid{first, static_cast<int>(bins),
                  static_cast<int>(std::bit_floor(smaller<std::uint64_t>(room, warp_size))),
                  make_element_grid(work.domain, {.pack = variant.pack, .spaced = true}, false)};
    element_grid& elements = grid.elements;
    const int64_t teams =
        std::clamp<int64_t>(work.positions() / (least_additions_for_bin * larger<int64_t>(bins, team_size)),
                            1, most_binning_teams);
    elements.packs_per_thread = divide_up(elements.packs, teams * team_size);
    elements.teams = divide_up(elements.packs, team_size * elements.packs_per_thread);

    target.offset = (target.offset - first) * grid.copies;
    for (dimension& along : std::span(target.dimensions, target.type->rank + target.type->gathers))
        along.stride *= grid.copies;
    return grid;
}

/// Calls `use()` with the record narrowed to each part of its domain that one launch can take.
void for_launch_parts(kernel& work, function_ref<void()> use);

template <class B>
void launch_elements(kernel& work, const team_launcher& launcher, total_plan totals) {
    const team_variant variant = launcher.variant;
    if (variant.binned) {
        const bin_grid grid = make_bin_grid(work, variant);
        return launch_with_totals<B>(totals, grid.elements.teams, 1,
                                     [&](team_step step) { launcher.bins(grid, counted<B>(step)); });
    }
    const auto ordered = [&](auto grid) {
        grid.order = team_order::of(grid.teams, parts_sharing_memory(work, variant.tiled ? 2 : 1));
        return grid;
    };
    const auto tiles = [&] { return ordered(make_tile_grid(work.domain, variant)); };
    const auto elements = [&] {
        element_grid grid = make_element_grid(work.domain, variant, work.type->totals > 0);
        grid.is_banded =
            variant.interleaved && grid.packs_per_thread == 1 && reads_neighbouring_lines(work) ? 1 : 0;
        return variant.solo ? for_solo(grid) : ordered(grid);
    };
    // Calls `use(teams, start)` for the domain as it then is.
    const auto with_grid = [&](function_ref<void(int64_t, function_ref<void(team_step)>)> use) {
        const auto offer = [&](const auto& grid, auto form) {
            use(grid.teams, [&](team_step step) { (launcher.*form)(grid, counted<B>(step)); });
        };
        variant.boxed   ? offer(make_box_grid(work), &team_launcher::boxes)
        : variant.tiled ? offer(tiles(), &team_launcher::tiles)
                        : offer(elements(), &team_launcher::elements);
    };
    if (fits_one_launch(work))
        return with_grid([&](int64_t teams, auto start) { launch_with_totals<B>(totals, teams, 1, start); });

    // Refuses at once what would take days.
    teams_of<B>({.teams = work.positions() / (team_size * int64_t{team_pack_bytes})});
    int64_t all_teams = 0;
    for_launch_parts(work, [&] { with_grid([&](int64_t teams, auto /*start*/) { all_teams += teams; }); });
    totals.orders_teams = false;
    launch_with_totals<B>(totals, all_teams, 1, [&](team_step step) {
        for_launch_parts(work, [&] {
            with_grid([&](int64_t teams, auto start) {
                step.teams = teams;
                start(step);
                step.first_total += teams;
            });
        });
    });
}

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE void for_launch_parts(kernel& work, function_ref<void()> use) {
    if (fits_one_launch(work)) return use();
    const auto reach_of = [&](std::size_t axis) {
        return larger(work.extent(axis) - 1, widest_span(work, axis, work.extent(axis)));
    };
    // Parts of a line start on whole packs, unless it is spread out.
    const auto unit_of = [&](std::size_t axis) {
        return axis == 0 && work.extent(0) >= 2 * team_size ? team_size : 1;
    };
    std::size_t axis = work.rank() - 1;
    for (std::size_t other = axis; other-- != 0;) {
        const bool may_cut = other > 0 || unit_of(0) > 1 || reach_of(0) > most_positions_in_launch() / 2;
        if (may_cut && reach_of(other) > reach_of(axis)) axis = other;
    }
    const int64_t extent = work.extent(axis);
    const int64_t step = divide_up(extent, 2 * unit_of(axis)) * unit_of(axis);
    const auto move = [&](int64_t distance) {
        for (operand& each : work.operands) each.offset += distance * each.stride(axis);
    };
    for (int64_t first = 0; first < extent; first += step) {
        work.extent_to_change(axis) = smaller(step, extent - first);
        move(first);
        for_launch_parts(work, use);
        move(-first);
    }
    work.extent_to_change(axis) = extent;
}

#endif

}  // namespace weft::detail
