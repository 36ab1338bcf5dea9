#pragma once

#include <weft/backends/gpu/grids.hpp>
#include <weft/backends/gpu/scan_grid.hpp>
#include <weft/backends/gpu/scatter_grid.hpp>
#include <weft/backends/gpu/segment_grid.hpp>
#include <weft/backends/gpu/step.hpp>
#include <weft/backends/gpu/variant.hpp>

namespace weft::detail {

/// Starts the launches of one kernel, on `cuda` or `opencl`. The code in this folder says which, and in what
/// order. It asks only for those that the kernel's kind has.
class team_launcher {
public:
    const kernel& work;
    const team_variant variant;
    const bool orders_teams;  ///< whether a team can read what those that ended before it wrote

    team_launcher(const kernel& record, team_variant chosen, bool orders)
        : work(record), variant(chosen), orders_teams(orders) {}
    team_launcher(const team_launcher&) = delete;
    team_launcher& operator=(const team_launcher&) = delete;

    virtual void elements(const element_grid& grid, const team_step& step) const = 0;
    virtual void bins(const bin_grid& grid, const team_step& step) const = 0;
    virtual void tiles(const tile_grid& grid, const team_step& step) const = 0;
    virtual void walk(const axis_grid& grid, const team_step& step) const = 0;
    virtual void scan(const scan_grid& grid, const team_step& step) const = 0;
    virtual void scatter(const scatter_grid& grid, const team_step& step) const = 0;
    virtual void boxes(const box_grid& grid, const team_step& step) const = 0;
    virtual void gemm(const gemm_grid& grid, const team_step& step) const = 0;

    /// The most terms of a thread in a scan's tile.
    [[nodiscard]] virtual int tile_run() const { return longest_tile_run(work.type->sum_bytes); }

    /// The terms of a team in a scan that `launch_chained_scan` cuts.
    [[nodiscard]] virtual int64_t chained_chunk() const { return 0; }

    // SpMV and SpMM: finding where each task starts on the merge path, the tasks, and the rows that they
    // split.
    virtual void merge_path(const merge_path_grid& grid, const team_step& step) const = 0;
    virtual void rows(const merge_path_grid& grid, const team_step& step) const = 0;
    virtual void split_rows(const merge_path_grid& grid, const team_step& step) const = 0;

    virtual void slices(const slice_grid& grid, const team_step& step) const = 0;

    // For `strategy::columns`: the size of the cache (0 if unknown), whether this kernel's sums allow it, and
    // its launches.
    [[nodiscard]] virtual std::size_t cache_bytes() const { return 0; }
    [[nodiscard]] virtual bool can_add_by_columns() const { return false; }
    virtual void add_by_columns(const team_step& /*step*/) const {}
    virtual void write_sums(const team_step& /*step*/) const {}

    // Likewise for `strategy::hot_columns`.
    [[nodiscard]] virtual resident_room room_for_hot_columns() const { return {}; }
    virtual void pack_hot_columns(const segment_grid& /*grid*/, const team_step& /*step*/) const {}
    virtual void sum_segments(const segment_grid& /*grid*/, const team_step& /*step*/) const {}
    virtual void join_segments(const segment_grid& /*grid*/, const team_step& /*step*/) const {}

protected:
    ~team_launcher() = default;
};

}  // namespace weft::detail
