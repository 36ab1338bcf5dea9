#pragma once

#include <weft/backends/gpu/grids.hpp>
#include <weft/detail/kernel/traits.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/layout.hpp>
#include <weft/detail/runtime/loop_order.hpp>

// Which form of a kernel suits its operands, on a device that runs teams of threads.

namespace weft::detail {

/// The choices that change a kernel's code.
struct team_variant {
    int pack = 1;
    bool tiled = false;
    bool spaced = false;         ///< see `make_element_grid` and `shape_of_tiles`
    bool interleaved = false;    ///< likewise
    bool solo = false;           ///< see solo_grids.hpp
    bool binned = false;         ///< see `bin_grid`
    bool stages_values = false;  ///< see `largest_staged_task`
    bool stages_rows = false;
    bool guarded = false;  ///< see `fault_record`; only generated code depends on it
};

constexpr int team_pack(const kernel_type& type, std::size_t rank) {
    const bool goes_singly = type.kind == kernel_kind::scan || type.kind == kernel_kind::opaque;
    return goes_singly ? 1 : pack_length(type, rank, team_pack_bytes);
}

/// More loads than this for each operand would not fit the registers.
constexpr int spaced_pack(int pack) { return smaller(pack, 8); }

/// Puts a kernel's loops in order, and then chooses. Packs are 16 bytes' worth of neighbours if the operands
/// allow it.
team_variant prepare_for_teams(kernel& work, bool solo = false);

#if WEFT_DEFINITIONS

inline bool adds_to_few_bins(const kernel& work) {
    if (!work.type->only_adds || work.positions() == 0 || work.positions() > most_positions_in_launch())
        return false;
    const operand& target = target_in(work);
    const auto [first, last] = reach(footprint_of(target));
    const int64_t bins = last - first + 1;
    return fills_its_span(target) && bins * target.element_bytes() <= team_bin_bytes &&
           work.positions() >= 4 * least_additions_for_bin * larger<int64_t>(bins, team_size);
}

inline bool is_worth_staging_rows(const kernel& work, int pack) {
    if (!work.type->stages_rows) return false;
    const auto is_gathered = [](const operand& each) {
        return each.is(role::in_factor) && each.type->gathers > 0;
    };
    return (pack > 1 && work.extent(0) >= least_staged_packs * pack) ||
           std::any_of(work.operands.begin(), work.operands.end(), is_gathered);
}

WEFT_OUT_OF_LINE team_variant prepare_for_teams(kernel& work, bool solo) {
    const int pack = team_pack(*work.type, work.rank());
    if (!solo && adds_to_few_bins(work)) return {.pack = spaced_pack(pack), .spaced = true, .binned = true};
    if (work.is(kernel_kind::elementwise) || work.walks_axis()) order_loops(work);
    // The other skeletons have no way to finish a line's last few elements.
    if (!work.is(kernel_kind::elementwise)) {
        const int whole = work.extent(0) % pack == 0 && allows_packs(work, pack) ? pack : 1;
        const bool stages_rows = !solo && is_worth_staging_rows(work, whole);
        return {.pack = whole,
                .solo = solo,
                .stages_values = work.type->computes_values || stages_rows,
                .stages_rows = stages_rows};
    }
    if (wants_tiles(work))
        return {.pack = pack, .tiled = true, .spaced = !allows_packs(work, 2 * pack, true), .solo = solo};
    const bool suits_lines =
        !has_contiguous_packs(work.rank(), work.type->totals > 0) || has_contiguous_lines(work);
    // Atomic additions take one element at a time, so only spaced ones coalesce.
    const bool adds_rows =
        !solo && std::any_of(work.operands.begin(), work.operands.end(), [](const operand& each) {
            return each.is(role::added_to) && each.stride(0) != 0;
        });
    if (suits_lines && !adds_rows && allows_packs(work, pack)) return {.pack = pack, .solo = solo};
    if (solo) return {.solo = true};
    const bool has_long_lines = work.extent(0) >= 2 * warp_size * spaced_pack(pack);
    return {.pack = spaced_pack(pack),
            .spaced = true,
            .interleaved = pack > 1 && has_long_lines && has_contiguous_lines(work)};
}

#endif

}  // namespace weft::detail
