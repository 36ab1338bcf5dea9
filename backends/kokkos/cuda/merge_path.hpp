#pragma once

#include <weft/backends/gpu/grids.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>
#include <weft/backends/kokkos/kernel/row_search.hpp>

// The merge path partition that balances SpMV and SpMM. See `task_start` in backends/gpu/grids.hpp.

namespace weft::detail::kokkos {

/// Finds where each task starts by binary search, one thread a task. One more start marks the end.
template <class Index>
struct team_merge_path {
    static constexpr const char* name = "weft::merge_path";
    static constexpr int resident_teams = 4;
    static constexpr bool threads_work_alone = true;
    struct shared_memory {};

    merge_path_grid grid;
    const Index* offsets;
    task_start* starts;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& /*shared*/) const {
        const int64_t task = team.number() * team_size + team.thread();
        if (task > grid.tasks) return;
        task_start start = place_after(task * grid.task_size, offsets, 0, grid.rows);
        if (start.row == grid.rows || offsets[start.row + 1] - offsets[start.row] <= grid.longest_whole_row) {
            start.entry = offsets[start.row];
        }
        starts[task] = start;
    }
};

/// The partial sums, or pieces, of rows that are split between tasks. A task has at most two.
template <class T>
struct row_pieces {
    T* sums;
    int64_t width;
    unsigned* arrivals;  ///< for each team, how many pieces of the row that it closes are written

    /// The piece of the row that began in an earlier task and ends in this one.
    WEFT_KERNEL_FUNCTION T* closing(int64_t task) const { return sums + 2 * task * width; }

    /// The piece of the row that goes on past this task.
    WEFT_KERNEL_FUNCTION T* open(int64_t task) const { return sums + (2 * task + 1) * width; }
};

/// The arguments that all launches of one SpMV or SpMM share.
template <class Factors>
struct team_product {
    merge_path_grid grid;
    Factors factors;
    const task_start* starts;
    row_pieces<typename Factors::value_type> pieces;

    /// Whether some of its row's entries come before this place.
    WEFT_KERNEL_FUNCTION bool is_inside_row(const task_start& place) const {
        return place.entry > factors.offsets[place.row];
    }

    WEFT_KERNEL_FUNCTION bool closes_row(int64_t task) const {
        return starts[task].row < starts[task + 1].row && is_inside_row(starts[task]);
    }

    /// Valid only for a split row.
    WEFT_KERNEL_FUNCTION int64_t first_task_of(int64_t row) const {
        return (factors.offsets[row] + row) / grid.task_size;
    }

    WEFT_KERNEL_FUNCTION int64_t last_task_of(int64_t row) const {
        return (factors.offsets[row + 1] + row) / grid.task_size;
    }
};

/// A thread's share of a task: `lanes` neighbouring threads form a group, and take one pack of columns each.
struct lane_place {
    int64_t task;
    int64_t column;
    int lane;
    int group;
    int groups;
    bool active;

    template <class Team>
    WEFT_KERNEL_FUNCTION lane_place(const Team& team, const merge_path_grid& grid, int pack_length) {
        const auto lanes = static_cast<int>(grid.lanes);
        const auto tiles = static_cast<int>(grid.tiles);
        const auto number = static_cast<int>(team.number());
        lane = team.thread() % lanes;
        group = team.thread() / lanes;
        groups = team.threads() / lanes;
        task = number / tiles;
        column = (int64_t{number % tiles} * lanes + lane) * pack_length;
        active = column < grid.width && group < groups;
    }
};

}  // namespace weft::detail::kokkos
