#pragma once

#include <weft/backends/gpu/element_launch.hpp>
#include <weft/backends/gpu/paged_columns.hpp>
#include <weft/detail/runtime/strategy.hpp>
#include <weft/detail/runtime/transposed_origin.hpp>
#include <weft/detail/sparse/pattern.hpp>

// The launches of an SpMV or an SpMM. Its entries and row ends form a merge path, which is cut into equal
// tasks.

namespace weft::detail {

/// As far as is known without a sample. The first-level cache holds a short operand, and the table of a very
/// long one's ranks would outgrow the matrix.
inline bool may_have_hot_columns(const kernel& work, const resident_room& room) {
    if (!work.type->may_sum_segments || room.teams == 0) return false;
    const pattern_facts& matrix = *work.matrix;
    constexpr int64_t most_counted = std::numeric_limits<int>::max() / 2;
    return matrix.entries >= least_skewed_entries() && matrix.cols > room.hot_columns() &&
           matrix.cols <= smaller(2 * matrix.entries, most_counted) &&
           matrix.rows + matrix.entries / segmented_tile <= most_counted &&
           compressed_rows_of(matrix).is_skewed().value_or(true);
}

/// `cache_bytes` is 0 on a device that cannot add atomically.
inline strategy gpu_strategy(const kernel& work, bool solo, std::size_t cache_bytes,
                             const resident_room& room = {}) {
    if (solo) return strategy::rows;
    if (reads_slices(work, true)) return strategy::slices;
    if (may_have_hot_columns(work, room)) return strategy::hot_columns;
    return cache_bytes > 0 && reads_large_transpose(work, cache_bytes) ? strategy::columns
                                                                       : strategy::merge_path;
}

inline merge_path_grid grid_of(const kernel& work, const team_variant& variant) {
    const pattern_facts& matrix = *work.matrix;
    return make_merge_path_grid(matrix.rows, matrix.entries, matrix.longest_row,
                                work.rank() == 1 ? 0 : work.extent(0), variant.pack, variant.stages_values);
}

inline void take_tasks(team_step& step, const task_table& tasks) {
    step.task_starts = tasks.starts.handle();
    step.pages = tasks.pages->handle();
    step.codes = tasks.codes->handle();
}

/// Where each task starts, cached with the pattern.
template <class B, class Index>
const task_table& tasks_of(const team_launcher& launcher, const merge_path_grid& grid, bool may_page) {
    const auto& pattern = static_cast<const csr_pattern<Index>&>(*launcher.work.matrix);
    return pattern.partition({grid.task_size, grid.longest_whole_row}, [&] {
        task_table table{allocate<B, task_start>(grid.tasks + 1)};
        launcher.merge_path(grid, counted<B>({.teams = divide_up(grid.tasks + 1, team_size),
                                              .task_starts = table.starts.handle()}));
        if (may_page) page_columns<B>(table, grid, pattern.cols, borrow(pattern.columns));
        return table;
    });
}

template <class B>
void launch_tasks(const team_launcher& launcher, const total_plan& totals, const merge_path_grid& grid,
                  const task_table& tasks) {
    const kernel_type& type = *launcher.work.type;
    const int64_t teams = grid.tasks * grid.tiles;
    const bool last_piece_finishes =
        launcher.orders_teams && type.totals == 0 && grid.splits_rows() && teams <= most_arriving_teams;
    const int rounds = grid.splits_rows() && !last_piece_finishes ? 2 : 1;
    // A piece's softmax has a maximum and a sum.
    const int64_t piece_values = 2 * grid.tasks * grid.width + (type.takes_softmax ? 4 * teams : 0);
    const buffer row_pieces(engine<B>::memory(),
                            byte_count(grid.splits_rows() ? piece_values : 0, type.sum_bytes));
    launch_with_totals<B>(totals, teams, rounds, [&](team_step step) {
        take_tasks(step, tasks);
        step.row_pieces = row_pieces.handle();
        if (last_piece_finishes) step.row_arrivals = arrival_counters<B>();
        launcher.rows(grid, counted<B>(step));
        if (rounds == 1) return;

        // Most of these teams find nothing to do, and small ones retire sooner.
        const bool has_many_pieces = grid.longest_row > team_size * grid.task_size;
        if (!has_many_pieces) step.threads = grid.lanes == 1 ? warp_size : team_size / 2;
        step.first_total = step.teams;
        launcher.split_rows(grid, counted<B>(step));
    });
}

/// An SpMV with a cached transpose, in the order of the matrix that it was made from.
template <class B>
void launch_by_columns(const team_launcher& launcher, const total_plan& totals, const merge_path_grid& grid) {
    const std::size_t bytes = byte_count(grid.rows, launcher.work.type->sum_bytes);
    const buffer sums(engine<B>::memory(), bytes);
    engine<B>::clear(sums, bytes);
    launcher.add_by_columns(counted<B>({.teams = divide_up(grid.entries, added_entries),
                                        .faults = fault_log<B>::slot_for(launcher.work),
                                        .sums = sums.handle()}));
    launch_with_totals<B>(totals, divide_up(grid.rows, added_entries), 1, [&](team_step step) {
        step.sums = sums.handle();
        launcher.write_sums(counted<B>(step));
    });
}

/// The domain is not empty.
template <class B, class Index>
void launch_sparse_product(const team_launcher& launcher, const total_plan& totals, bool has_shifted_rows) {
    const kernel& work = launcher.work;
    const bool is_spmv = work.rank() == 1;
    const merge_path_grid grid = grid_of(work, launcher.variant);
    const strategy chosen = gpu_strategy(work, launcher.variant.solo, launcher.cache_bytes());
    if (chosen == strategy::rows) {
        const merge_path_grid alone = for_solo(grid, launcher.variant.pack);
        return launch_with_totals<B>(totals, alone.tasks * alone.tiles, 1,
                                     [&](team_step step) { launcher.rows(alone, counted<B>(step)); });
    }
    const task_table& tasks = tasks_of<B, Index>(launcher, grid, is_spmv && !has_shifted_rows);
    const bool is_banded = tasks.pages->handle() != nullptr;
    const bool has_crowded_sum = grid.longest_row > grid.entries / atomic_additions_at_once;
    if (chosen == strategy::columns && launcher.can_add_by_columns() && !is_banded && !has_crowded_sum)
        return launch_by_columns<B>(launcher, totals, grid);
    launch_tasks<B>(launcher, totals, grid, tasks);
}

}  // namespace weft::detail
