#pragma once

#include <weft/backends/gpu/element_launch.hpp>
#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/sparse/row_slices.hpp>

// The launch of an SpMV or a narrow SpMM over a frozen matrix's slices. A thread takes a pack of a row's
// results, so a window of rows has a part for each pack, and a team takes a part at a time.

namespace weft::detail {

static_assert(slice_window == team_size && tallest_slice == warp_size);

inline slicing_rules team_slicing_rules(const pattern_facts& matrix) {
    // One thread adds up a row, which should take less time than the device takes for all the others.
    return {.for_teams = true,
            .coded_height = tallest_slice,
            .longest_row = std::clamp<int64_t>(matrix.entries / entries_for_sliced_term, 32, longest_run),
            .diagonal_cost = 3,
            .narrow_cost = 3,
            .wide_cost = 3,
            .compressed_cost = 5,
            .row_cost = 8,
            .widest_factor = widest_sliced_factor};
}

template <class B>
void launch_slices(const team_launcher& launcher, const total_plan& totals) {
    const pattern_facts& matrix = *launcher.work.matrix;
    const int64_t packs = launcher.work.rank() == 1 ? 1 : launcher.work.extent(0) / launcher.variant.pack;
    const int64_t parts = divide_up(matrix.rows, slice_window) * packs;
    const slice_grid grid{parts,
                          matrix.rows,
                          smaller(divide_up(parts, most_arriving_teams), most_windows_of_team),
                          static_cast<int64_t>(matrix.slices->kind),
                          matrix.slices->run,
                          packs};
    launch_with_totals<B>(totals, divide_up(parts, grid.rounds), 1,
                          [&](team_step step) { launcher.slices(grid, counted<B>(step)); });
}

}  // namespace weft::detail
