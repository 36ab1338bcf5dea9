#pragma once

#include <weft/detail/core/statistics.hpp>
#include <weft/detail/schedule/engine.hpp>
#include <weft/detail/schedule/faults.hpp>
#include <weft/detail/schedule/kernel.hpp>
#include <weft/detail/schedule/layout.hpp>
#include <weft/detail/schedule/team_grid.hpp>

#include <limits>

// The launches that make up one kernel on a device that runs teams of threads. Both cuda and opencl follow
// this sequence; a `Launcher` only knows how to start each step:
//
//     Launcher<Kernel>(kernel, pack length)
//     void elements(const element_grid&, const team_step&);
//     void partition / rows / split_rows(const product_grid&, const team_step&);

namespace weft::detail {

/// One launch: its size, and the handles of the scratch buffers that it uses.
struct team_step {
    int64_t teams = 0;
    int threads = team_size;
    void* faults = nullptr;
    void* task_starts = nullptr;
    void* row_pieces = nullptr;  ///< for each task, the end of a split row and then the start of another
    void* totals = nullptr;  ///< of a reduction, one for each team; if null, the one team stores the result
    int64_t first_total = 0;
};

template <class Kernel>
inline constexpr int team_pack = pack_length<Kernel>(team_pack_bytes);

/// The pack length that this kernel's operands allow: 16 bytes' worth, or one element.
template <class Kernel>
int choose_team_pack(const Kernel& work) {
    constexpr int pack = team_pack<Kernel>;
    // The lanes of a product have no way to finish a row's last few columns.
    if (has_product<typename Kernel::value_graph> && extent_of(work.domain, 0) % pack != 0) return 1;
    return allows_packs(work, pack) ? pack : 1;
}

template <class B, template <class> class Launcher>
class team_sequence {
public:
    template <class Kernel>
    static void launch(const Kernel& work) {
        if constexpr (has_product<typename Kernel::value_graph>) {
            launch_product(work);
        } else {
            launch_elements(with_longest_lines(work));
        }
    }

private:
    static team_step counted(const team_step& step) {
        if (step.teams > std::numeric_limits<int>::max()) {
            throw backend_error(text(B::name, ": ", step.teams, " teams are too many for one launch"));
        }
        ++counters<B>().launches;
        return step;
    }

    template <class Kernel>
    static void launch_elements(const Kernel& work) {
        const int pack = choose_team_pack(work);
        const element_grid grid = make_element_grid(work.domain, pack, Kernel::reduces);
        const bool needs_totals = Kernel::reduces && grid.teams > 1;
        const buffer totals = allocate<B, typename Kernel::value_type>(needs_totals ? grid.teams : 0);

        const team_step step{
            .teams = grid.teams, .faults = fault_log<B>::record_for(work), .totals = totals.handle()};
        Launcher<Kernel>(work, pack).elements(grid, counted(step));
        if (needs_totals) combine_totals(work, totals, grid.teams);
    }

    template <class Kernel>
    static void launch_product(const Kernel& work) {
        if (element_count(work.domain) == 0) return combine_totals(work, buffer{}, 0);

        const auto fused = product_in(work.value);
        const auto& matrix = matrix_of(fused);
        const int pack = choose_team_pack(work);
        const product_grid grid =
            make_product_grid(matrix.shape[0], entries_of(matrix), matrix.op.facts->longest_row(),
                              Kernel::rank == 1 ? 0 : work.domain.back(), pack);
        Launcher<Kernel> launcher(work, pack);

        const buffer& task_starts = matrix.op.facts->partition({grid.task_size, grid.longest_whole_row}, [&] {
            buffer starts = allocate<B, task_start>(grid.tasks + 1);
            launcher.partition(grid, counted({.teams = divide_up(grid.tasks + 1, team_size),
                                              .task_starts = starts.handle()}));
            return starts;
        });

        const int64_t teams = grid.tasks * grid.tiles;
        const int64_t total_count = !Kernel::reduces ? 0 : grid.splits_rows() ? 2 * teams : teams;
        const buffer totals = allocate<B, typename Kernel::value_type>(total_count);
        const buffer row_pieces = allocate<B, typename decltype(fused)::value_type>(
            grid.splits_rows() ? 2 * grid.tasks * grid.width : 0);

        team_step step{.teams = teams,
                       .faults = fault_log<B>::record_for(work),
                       .task_starts = task_starts.handle(),
                       .row_pieces = row_pieces.handle(),
                       .totals = totals.handle()};
        launcher.rows(grid, counted(step));
        if (grid.splits_rows()) {
            // Most of these teams find nothing to do, and small ones retire sooner.
            step.threads = grid.lanes == 1 ? warp_size : team_size / 2;
            step.first_total = teams;
            launcher.split_rows(grid, counted(step));
        }
        combine_totals(work, totals, total_count);
    }

    /// The teams' totals are reduced by an ordinary kernel, in a fixed order.
    template <class Kernel>
    static void combine_totals(const Kernel& work, const buffer& totals, int64_t count) {
        if constexpr (Kernel::reduces) {
            const auto partial = make_load<typename Kernel::value_type>(totals, shape_of_rank<1>{count});
            launch_elements(make_kernel(make_reduce<typename Kernel::reduction>(partial), work.target));
        }
    }
};

}  // namespace weft::detail
