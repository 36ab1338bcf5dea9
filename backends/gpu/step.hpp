#pragma once

#include <weft/backends/gpu/grids.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/runtime/memory/index_fault.hpp>

#include <limits>

// The description of one kernel launch on `cuda` or `opencl`.

namespace weft::detail {

/// A launch's size, and the handles of the scratch buffers that it uses.
struct team_step {
    int64_t teams = 0;
    int threads = team_size;
    fault_record faults{};
    void* task_starts = nullptr;
    void* pages = nullptr;  ///< null unless the columns are compressed: see paged_columns.hpp
    void* codes = nullptr;
    void* row_pieces = nullptr;    ///< each task's partial sums of the split rows that it ends and leaves
    void* sums = nullptr;          ///< the atomic accumulators of a transposed SpMV, or the sums of segments
    void* row_arrivals = nullptr;  ///< if set, counts a split row's pieces; the last team finishes the row
    void* totals = nullptr;        ///< a section for each reduction, with a total for each team
    int64_t section = 0;           ///< the bytes in a section
    int64_t first_total = 0;
    bool stores = true;        ///< whether the launch stores results, rather than only `totals`
    void* arrivals = nullptr;  ///< if set, counts finished teams, and the last one combines `totals`
};

/// Skeletons number their teams with an int, and Kokkos refuses the largest.
template <class B>
int teams_of(const team_step& step) {
    if (step.teams < std::numeric_limits<int>::max()) return static_cast<int>(step.teams);
    throw backend_error(text(B::name, ": ", step.teams, " teams are too many for one launch"));
}

/// The same step, checked and added to the stats.
template <class B>
team_step counted(const team_step& step) {
    teams_of<B>(step);
    ++counters<B>().launches;
    return step;
}

}  // namespace weft::detail
