#pragma once

#include <weft/backends/gpu/box_grid.hpp>
#include <weft/backends/gpu/tuning.hpp>
#include <weft/detail/kernel/traits.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/layout.hpp>
#include <weft/detail/runtime/loop_order.hpp>
#include <weft/detail/runtime/strategy.hpp>

// Which form of a kernel suits its operands, on a device that runs teams of threads.

namespace weft::detail {

/// The choices that change a kernel's code.
struct team_variant {
    int pack = 1;
    bool tiled = false;
    bool spaced = false;         ///< see `make_element_grid` and `packs_across_tile`
    bool interleaved = false;    ///< likewise
    bool boxed = false;          ///< see box_grid.hpp
    int items = 1;               ///< the packs, in different places, that a thread loads before it stores any
    bool solo = false;           ///< see solo_grids.hpp
    bool binned = false;         ///< see `bin_grid`
    bool halves_bins = false;    ///< it takes half of their room, so that more teams fit beside it
    bool inverts = false;        ///< see scatter_grid.hpp
    bool stages_values = false;  ///< see `largest_staged_task`
    bool stages_rows = false;
    bool sliced = false;   ///< see slices_launch.hpp
    bool guarded = false;  ///< see `fault_record`; only generated code depends on it

    [[nodiscard]] int bin_bytes() const { return halves_bins ? team_bin_bytes / 2 : team_bin_bytes; }
};

constexpr int team_pack(const kernel_type& type, std::size_t rank) {
    if (type.kind == kernel_kind::scan || type.kind == kernel_kind::opaque) return 1;
    const int pack = pack_length(type, rank, team_pack_bytes);
    // An SpMM's time goes to loading the dense rows, so those loads set the length, and not the sums.
    if (type.has_half_rows && type.totals == 0 && type.widest_element == sizeof(float)) return 2 * pack;
    // Integer sums and a join's positions have 64 bits, so elements would otherwise be loaded two at a time.
    // A join finds its operand once for each pack, which takes as long as loading two.
    if (pack == 1 || type.widest_narrow_load == 0 || (type.joins && type.is_compute_bound)) return pack;
    const std::size_t bytes = type.joins ? 2 * team_pack_bytes : team_pack_bytes;
    return std::clamp(static_cast<int>(bytes / type.widest_narrow_load), pack, larger(pack, 8));
}

/// A pack whose address comes from an index takes two trips to memory, and one of 16-bit reals is half as
/// many bytes. A reduction has fewer threads to hide its loads' latency.
constexpr int packs_side_by_side(const kernel_type& type, int pack) {
    if (pack == 1) return elements_side_by_side;
    if (type.checks_indices && type.totals == 0) return larger(2, 8 / pack);
    const bool only_reduces =
        type.totals == 1 && !type.is_sequence && !type.checks_indices && !type.is_compute_bound;
    return type.uses_halves || (only_reduces && pack <= 4) ? 2 : 1;
}

/// Whether a kernel uses packs only if no operand is broadcast, and so need not test strides. Those tests are
/// a tenth of a compute-bound kernel's time, and operands of rank 1 are seldom broadcast.
constexpr bool has_contiguous_packs(std::size_t rank, bool reduces) { return rank == 1 && !reduces; }

/// More loads than this for each operand would not fit the registers.
constexpr int spaced_pack(int pack) { return smaller(pack, 8); }

/// Puts a kernel's loops in order, and then chooses. Packs are 16 bytes' worth of neighbours if the operands
/// allow it. A reduction that `has_siblings` shares their pass, and so takes no boxes.
team_variant prepare_for_teams(kernel& work, bool solo = false, bool adds_packs = false,
                               bool has_siblings = false);

/// The most elements that one of a kernel's arrays spans along an axis, in `count` positions.
int64_t widest_span(const kernel& work, std::size_t axis, int64_t count);

/// Whether one elementwise launch can count its positions and its operands' offsets in 32 bits.
bool fits_one_launch(const kernel& work);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE int64_t widest_span(const kernel& work, std::size_t axis, int64_t count) {
    int64_t widest = 0;
    for (const operand& each : work.operands)
        widest = larger(widest, each.is_load() ? (count - 1) * std::abs(each.stride(axis)) : 0);
    return widest;
}

WEFT_OUT_OF_LINE bool fits_one_launch(const kernel& work) {
    if (work.positions() == 0) return true;
    for (const operand& each : work.operands) {
        int64_t span = 0;
        for (std::size_t axis = 0; axis != work.rank() && each.is_load(); ++axis)
            span += (work.extent(axis) - 1) * std::abs(each.stride(axis));
        if (span > most_positions_in_launch()) return false;
    }
    return work.positions() <= most_positions_in_launch();
}

inline bool adds_to_few_bins(const kernel& work) {
    if (!work.type->only_adds || work.positions() == 0 || !fits_one_launch(work)) return false;
    const operand& target = target_in(work);
    const auto [first, last] = reach(footprint_of(target));
    const int64_t bins = last - first + 1;
    return fills_its_span(target) && bins * target.element_bytes() <= team_bin_bytes &&
           work.positions() >= 4 * least_additions_for_bin * larger<int64_t>(bins, team_size);
}

inline bool suits_short_walks(const kernel& work) {
    if (!work.walks_axis() || work.rank() < 2 || work.rank() > most_slab_rank) return false;
    const int64_t terms = work.extent(work.axis);
    const int64_t most_along =
        work.is(kernel_kind::scan) ? most_short_scanned_terms_in_line : most_short_terms_in_line;
    const int64_t most = work.is(kernel_kind::axis_reduction) && reads_across_lines(work)
                             ? most_short_terms_across_operands
                             : most_short_terms_across_layouts;
    if (terms == 0 || terms > most || work.positions() / terms < least_box_threads() ||
        reads_pairs_of_lines(work) || !fits_one_launch(work))
        return false;
    if (terms <= (work.axis == 0 ? most_along : most_short_terms)) return true;
    return work.axis != 0 && has_crossing_layouts(work);
}

inline bool is_worth_staging_rows(const kernel& work, int pack) {
    if (!work.type->stages_rows) return false;
    const auto is_gathered = [](const operand& each) {
        return each.is(role::in_factor) && each.type->gathers > 0;
    };
    return (pack > 1 && work.extent(0) >= least_staged_packs * pack) ||
           std::any_of(work.operands.begin(), work.operands.end(), is_gathered);
}

WEFT_OUT_OF_LINE team_variant prepare_for_teams(kernel& work, bool solo, bool adds_packs, bool has_siblings) {
    const int pack = team_pack(*work.type, work.rank());
    const auto has_whole_packs = [&] { return work.extent(0) % pack == 0 && allows_packs(work, pack); };
    if (!solo && reads_slices(work, true)) {
        const int whole = pack > 1 && has_whole_packs() ? pack : 1;
        return {.pack = whole,
                .items = sliced_columns_apart(work.rank(), whole, work.type->sum_bytes),
                .sliced = true};
    }
    if (!solo && adds_to_few_bins(work)) return {.pack = spaced_pack(pack), .spaced = true, .binned = true};
    if (work.is(kernel_kind::elementwise) || work.walks_axis()) order_loops(work);
    if (!solo && !has_siblings && suits_short_walks(work)) return {.boxed = true};
    // The other skeletons have no way to finish a line's last few elements.
    if (!work.is(kernel_kind::elementwise)) {
        // Packs of a later round's totals would leave it too few threads.
        const bool has_few_totals = work.is(kernel_kind::axis_reduction) && !solo &&
                                    work.positions() <= most_terms_of_small_reduction &&
                                    pack * work.operands[0].element_bytes() > int64_t{team_pack_bytes};
        const int whole = !has_few_totals && has_whole_packs() ? pack : 1;
        const bool stages_rows = !solo && is_worth_staging_rows(work, whole);
        return {.pack = whole,
                .solo = solo,
                .stages_values = work.type->computes_values || stages_rows,
                .stages_rows = stages_rows};
    }
    // Launches may have to cut such lines anywhere, and so not at whole packs.
    const bool is_spread_out =
        work.rank() > 0 && widest_span(work, 0, smaller<int64_t>(work.extent(0), 2 * team_size)) >
                               most_positions_in_launch() / 2;
    const bool may_take_boxes =
        !solo && work.rank() > 1 && work.rank() <= most_slab_rank && work.positions() > 0;
    const team_variant in_boxes{.pack = elements_side_by_side, .boxed = true};
    const bool has_short_lines = work.extent(0) < shortest_spaced_line;
    if (!is_spread_out && crosses_any_lines(work)) {
        const bool has_packs = allows_packs(work, 2 * pack, true);
        if (solo && smaller(work.extent(0), work.extent(1)) >= least_solo_tile_side)
            return {.pack = pack, .tiled = true, .spaced = !has_packs, .solo = true};
        if (!solo && has_packs && !has_short_lines && work.extent(1) >= least_patched_height)
            return {.pack = pack, .tiled = true};
        if (may_take_boxes) return in_boxes;
    }
    if (may_take_boxes &&
        work.extent(0) * static_cast<int64_t>(work.type->widest_element) < least_packed_line_bytes &&
        has_crossing_layouts(work))
        return in_boxes;
    const bool suits_lines =
        !has_contiguous_packs(work.rank(), work.type->totals > 0) || has_contiguous_lines(work);
    // Where atomic additions take one element at a time, only spaced ones coalesce.
    const bool adds_rows =
        !solo && std::any_of(work.operands.begin(), work.operands.end(), [&](const operand& each) {
            const bool adds_four = adds_packs && pack == 4 && each.type->element == type_of<float> &&
                                   !each.type->gathers_elements;
            return each.is(role::added_to) && each.stride(0) != 0 && !adds_four;
        });
    if (suits_lines && !adds_rows && !is_spread_out && allows_packs(work, pack))
        return {.pack = pack, .items = solo ? 1 : packs_side_by_side(*work.type, pack), .solo = solo};
    if (solo) return {.solo = true};
    if (may_take_boxes && has_short_lines && pack > 1) return in_boxes;
    const bool has_long_lines = work.extent(0) >= 2 * warp_size * spaced_pack(pack);
    return {.pack = spaced_pack(pack),
            .spaced = true,
            .interleaved = pack > 1 && has_long_lines && has_contiguous_lines(work)};
}

#endif

}  // namespace weft::detail
