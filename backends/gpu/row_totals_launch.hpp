#pragma once

#include <weft/backends/gpu/merge_path_launch.hpp>
#include <weft/detail/runtime/row_totals.hpp>

#include <optional>
#include <span>

// A team finds the row totals of its task with the SpMV's skeleton, and then multiplies the same task.

namespace weft::detail {

/// The product's tasks, if each has whole rows to itself: no team can wait for another's totals.
inline std::optional<merge_path_grid> grid_for_totals(const kernel& product, const team_variant& variant) {
    merge_path_grid grid = grid_of(product, variant);
    if (variant.solo) {
        grid = for_solo(grid, variant.pack);
    } else if (grid.task_size + grid.longest_row > staged_entries) {
        // The totals' terms must fit in shared memory, even where a task grows by a row.
        if (product.rank() == 1 || 3 * grid.longest_row > staged_entries) return std::nullopt;
        const int64_t groups = team_size / grid.lanes;
        grid.task_size = (staged_entries - grid.longest_row) / groups * groups;
        grid.longest_whole_row = grid.task_size / 2;
        grid.tasks = divide_up(grid.rows + grid.entries, grid.task_size);
    }
    if (grid.splits_rows() || grid.tiles > 1) return std::nullopt;
    return grid;
}

/// `cache_bytes` is that of `gpu_strategy`.
inline bool teams_share_rows(std::span<const slab_stage> stages, bool solo, std::size_t cache_bytes) {
    kernel& product = *stages.back().work;
    return gpu_strategy(product, solo, cache_bytes) != strategy::columns &&
           grid_for_totals(product, prepare_for_teams(product, solo));
}

/// The `rows` of this launcher runs all the stages.
template <class B, class Index>
void launch_after_totals(std::span<const slab_stage> stages, const team_launcher& launcher,
                         const total_plan& totals, bool has_shifted_rows) {
    // NOLINTNEXTLINE(*-optional-access): `teams_share_rows` has asked
    const merge_path_grid grid = *grid_for_totals(launcher.work, launcher.variant);
    const task_table* tasks =
        launcher.variant.solo
            ? nullptr
            : &tasks_of<B, Index>(launcher, grid, launcher.work.rank() == 1 && !has_shifted_rows);
    const fault_record faults = fault_log<B>::slot_for(stages);
    launch_with_totals<B>(totals, grid.tasks, 1, [&](team_step step) {
        step.faults = faults;
        if (tasks != nullptr) take_tasks(step, *tasks);
        launcher.rows(grid, counted<B>(step));
    });
}

}  // namespace weft::detail
