#pragma once

#include <weft/backends/gpu/divisor.hpp>
#include <weft/backends/gpu/element_launch.hpp>
#include <weft/backends/gpu/variant.hpp>
#include <weft/detail/runtime/slabs.hpp>

#include <array>
#include <bit>
#include <span>

namespace weft::detail {

// A team takes a slab through all of a kernel's stages, with a barrier after each, and keeps the temporaries
// in shared memory. The cuda and opencl skeletons take these structs as arguments.

inline slab_limits team_slab_limits(bool keeps_lines) {
    return {.bytes = team_slab_bytes,
            .least_run_bytes = team_slab_run_bytes,
            .local_bytes = team_local_bytes,
            .least_slabs = least_team_slabs,
            .most_positions = most_team_slab_positions,
            .longest_column = most_team_slab_positions,
            .most_column_bytes = 2 * team_slab_bytes,
            .least_columns = least_team_slab_columns,
            .longest_kept_column_bytes = keeps_lines ? longest_kept_column_bytes : 0,
            .longest_line_bytes = keeps_lines ? team_size * packs_in_registers * int64_t{team_pack_bytes} : 0,
            .takes_pairs = keeps_lines,
            .factor_bytes = most_team_factor_bytes,
            .deepest_product = deepest_team_product,
            .product_terms = std::numeric_limits<int64_t>::max(),
            .pack_bytes = team_pack_bytes};
}

/// See `slab_axis`.
struct team_slab_axis {
    int64_t extent = 1;
    divisor pieces;
    divisor period;
    divisor units;  ///< along it in a slab
    int step = 1;
};

/// A stage walks one axis: the one that it reduces, or else a long one. A unit is one such walk, of a pack
/// of columns unless it follows a line. A thread's number holds, from its lowest bits, its lane among
/// neighbouring units, its place among the threads that share a unit, and the rest of its unit.
struct team_slab_stage {
    int axis = 0;
    int units = 0;  ///< 0 if the stage does not run
    int lane_bits = 0;
    int sharer_bits = 0;
    int pack = 1;
    int is_contiguous = 0;
    int depth = 0;  ///< of a dense product, whose unit is a pack of columns in `slab_product_rows` rows
};

struct slab_grid {
    team_slab_stage stage;
    std::array<team_slab_axis, most_slab_rank> axes;
};

/// For a stage whose record is narrowed. Without `sharing`, each team is one thread.
slab_grid make_slab_grid(const slab_stage& cut, bool sharing);

/// `start` launches the kernel. `combine` is that of `total_plan`.
template <class B>
void launch_slabs(const slab_plan& plan, int64_t teams, bool orders_teams, follow_up combine,
                  function_ref<void(team_step)> start) {
    const fault_record faults = fault_log<B>::slot_for(plan.stages());
    launch_with_totals<B>({plan.last(), orders_teams, combine}, teams, 1, [&](team_step step) {
        step.faults = faults;
        start(counted<B>(step));
    });
}

#if WEFT_DEFINITIONS

inline int bits_up_to(int64_t count) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(larger<int64_t>(count, 1)))) - 1;
}

inline int bits_from(int64_t count) { return bits_up_to(2 * count - 1); }

inline team_slab_axis team_axis(const slab_axis& along, int64_t units) {
    return {along.extent, divisor::of(along.pieces), divisor::of(along.period), divisor::of(units),
            static_cast<int>(along.step)};
}

inline slab_grid make_product_grid(const slab_stage& cut) {
    const slab_product product(*cut.work);
    const auto widest = static_cast<int>(team_pack_bytes / cut.work->type->widest_element);
    const int pack = product.has_packs_of(widest) ? widest : 1;
    const int64_t across = product.columns / pack;
    const int64_t down = divide_up(cut.axes[1].step, slab_product_rows);
    return {
        {.units = static_cast<int>(across * down), .pack = pack, .depth = static_cast<int>(product.depth)},
        {team_axis(cut.axes[0], across), team_axis(cut.axes[1], down)}};
}

/// In a stage that works by position, short lines would leave a thread too little for each unit that it
/// finds.
inline std::size_t axis_to_walk(const slab_stage& cut, int pack) {
    const int64_t packs = cut.axes[0].step / pack;
    if (packs >= (pack > 1 ? least_team_slab_columns : 2 * warp_size)) return 0;
    std::size_t longest = 0;
    for (std::size_t axis = 1; axis < cut.work->rank(); ++axis)
        longest = cut.axes[axis].step > cut.axes[longest].step ? axis : longest;
    return longest;
}

WEFT_OUT_OF_LINE slab_grid make_slab_grid(const slab_stage& cut, bool sharing) {
    slab_grid grid;
    if (!cut.runs) return grid;
    const kernel& work = *cut.work;
    if (work.is(kernel_kind::opaque)) return make_product_grid(cut);
    int pack = team_pack(*work.type, work.rank());
    if (cut.axes[0].step % pack != 0 || cut.axes[0].extent % pack != 0 || !allows_packs(work, pack)) pack = 1;
    const std::size_t walked = work.walks_axis() ? work.axis : sharing ? axis_to_walk(cut, pack) : 0;

    int64_t units = 1;
    for (std::size_t axis = 0; axis != work.rank(); ++axis) {
        const slab_axis& along = cut.axes[axis];
        const int64_t count = axis == walked ? 1 : along.step / (axis == 0 ? pack : 1);
        grid.axes[axis] = team_axis(along, count);
        units *= count;
    }
    grid.stage = {.axis = static_cast<int>(walked),
                  .units = static_cast<int>(units),
                  .pack = pack,
                  .is_contiguous = has_contiguous_lines(work, work.walks_axis() ? role::target : 0)};
    if (!sharing) return grid;

    // Neighbouring threads take neighbours in memory, and each has several terms unless threads would idle.
    const operand& lead = cut.largest_operand();
    const bool walks_memory = walked == 0 && !crosses_lines(lead);
    const int64_t terms = cut.axes[walked].step / (walked == 0 ? pack : 1);
    const int lane_bits = walks_memory ? 0 : bits_from(smaller<int64_t>(units, warp_size));
    int sharer_bits =
        larger(lead.is(role::local) || !lead.is_load() || (work.walks_axis() && lead.is(role::target))
                   ? 0
                   : bits_up_to(terms / (pack > 1 ? packs_in_flight : 2 * packs_in_flight)),
               bits_up_to(team_size) - bits_up_to(units));
    // Stores should fill whole sectors of the cache.
    if (walks_memory && !work.walks_axis())
        sharer_bits =
            larger(sharer_bits,
                   bits_up_to(smaller(terms, 64 / (pack * static_cast<int64_t>(work.type->widest_element)))));
    // Within a warp, a total needs no barrier.
    if (units * warp_size >= team_size) sharer_bits = smaller(sharer_bits, bits_up_to(warp_size));
    grid.stage.lane_bits = lane_bits;
    grid.stage.sharer_bits = std::min({sharer_bits, bits_from(terms), bits_up_to(team_size) - lane_bits});
    return grid;
}

#endif

}  // namespace weft::detail
