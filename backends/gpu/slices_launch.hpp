#pragma once

#include <weft/backends/gpu/element_launch.hpp>
#include <weft/detail/core/long_sums.hpp>
#include <weft/detail/sparse/row_slices.hpp>

// The launch of an SpMV or a narrow SpMM over a frozen matrix's slices. A window of rows has as many parts as
// there are threads to a row, and a team takes a part at a time.

namespace weft::detail {

static_assert(slice_window == team_size && tallest_slice == warp_size);

inline slicing_rules team_slicing_rules(const pattern_facts& matrix) {
    // One thread adds up a row, which should take less time than the device takes for all the others.
    const auto of_small = smaller<int64_t>(
        sliced_row_of_any_matrix + matrix.entries / entries_for_term_of_small_slices(), tallest_slice);
    return {
        .for_teams = true,
        .coded_height = tallest_slice,
        .longest_row = std::clamp<int64_t>(matrix.entries / entries_for_sliced_term, of_small, longest_run),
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
    const kernel& work = launcher.work;
    const int64_t width = work.rank() == 1 ? 1 : work.extent(0);
    const int64_t sharers = divide_up(width, launcher.variant.pack * launcher.variant.items);
    const int64_t parts = divide_up(matrix.rows, slice_window) * sharers;
    // Scattered columns gain nothing from neighbouring windows, and short teams end more evenly.
    const int64_t most_rounds = work.rank() == 2                                      ? most_parts_of_team
                                : matrix.slices->is_coded() && work.type->totals == 0 ? 1
                                                                                      : most_windows_of_team;
    const slice_grid grid{parts,
                          matrix.rows,
                          smaller(divide_up(parts, most_arriving_teams), most_rounds),
                          static_cast<int64_t>(matrix.slices->kind),
                          matrix.slices->run,
                          sharers,
                          width};
    launch_with_totals<B>(totals, divide_up(parts, grid.rounds), 1,
                          [&](team_step step) { launcher.slices(grid, counted<B>(step)); });
}

}  // namespace weft::detail
