#pragma once

#include <weft/detail/schedule/element_launch.hpp>
#include <weft/detail/schedule/paged_columns.hpp>
#include <weft/detail/schedule/transposed_origin.hpp>

// The launches of a kernel with a sparse product. See team_launch.hpp.

namespace weft::detail {

template <class B, template <class> class Launcher>
class product_sequence {
public:
    template <class Kernel>
    static void launch(const Kernel& work) {
        if (element_count(work.shape) == 0)
            return elements::with_totals(work, 0, 1, [](const team_step& /*step*/) {});

        const auto fused = product_in(work);
        const auto& matrix = matrix_of(fused);
        const team_variant variant = detail::variant_for<Launcher>(work);
        const product_grid grid =
            make_product_grid(matrix.shape[0], matrix.op.facts->entries, matrix.op.facts->longest_row,
                              Kernel::rank == 1 ? 0 : work.shape.back(), variant.pack);
        const Launcher<Kernel> launcher(work, variant);

        if (variant.solo) {
            const product_grid alone = for_solo(grid, variant.pack);
            return elements::with_totals(work, alone.tasks * alone.tiles, 1, [&](const team_step& step) {
                launcher.rows(alone, counted<B>(step));
            });
        }

        const task_table& tasks = tasks_of(work, launcher, grid);
        if constexpr (requires { Launcher<Kernel>::cache_bytes(); } && may_add_by_columns<Kernel>) {
            if (ran_by_columns(work, launcher, grid, tasks)) return;
        }
        launch_tasks(work, launcher, grid, tasks);
    }

private:
    using elements = element_sequence<B, Launcher>;

    template <class Kernel>
    static const task_table& tasks_of(const Kernel& work, const Launcher<Kernel>& launcher,
                                      const product_grid& grid) {
        const auto fused = product_in(work);
        const auto& matrix = matrix_of(fused);
        return matrix.op.facts->partition({grid.task_size, grid.longest_whole_row}, [&] {
            task_table table{allocate<B, task_start>(grid.tasks + 1)};
            launcher.partition(grid, counted<B>({.teams = divide_up(grid.tasks + 1, team_size),
                                                 .task_starts = table.starts.handle()}));
            if constexpr (Kernel::rank == 1 && !has_shifted_rows<matrix_of_kernel<Kernel>>)
                page_columns<B>(table, grid, matrix.shape[1], child<1>(matrix));
            return table;
        });
    }

    template <class Kernel>
    static void launch_tasks(const Kernel& work, const Launcher<Kernel>& launcher, const product_grid& grid,
                             const task_table& tasks) {
        const int64_t teams = grid.tasks * grid.tiles;
        const bool last_piece_finishes = Launcher<Kernel>::orders_teams && total_count<Kernel> == 0 &&
                                         grid.splits_rows() && teams <= most_arriving_teams;
        const int rounds = grid.splits_rows() && !last_piece_finishes ? 2 : 1;
        const buffer row_pieces = allocate<B, typename product_of_kernel<Kernel>::value_type>(
            grid.splits_rows() ? 2 * grid.tasks * grid.width : 0);

        elements::with_totals(work, teams, rounds, [&](team_step step) {
            step.task_starts = tasks.starts.handle();
            step.pages = tasks.pages->handle();
            step.codes = tasks.codes->handle();
            step.row_pieces = row_pieces.handle();
            if (last_piece_finishes) step.row_arrivals = elements::arrivals();
            launcher.rows(grid, counted<B>(step));
            if (rounds == 1) return;
            // Most of these teams find nothing to do, and small ones retire sooner.
            const bool has_many_pieces = grid.longest_row > team_size * grid.task_size;
            if (!has_many_pieces) step.threads = grid.lanes == 1 ? warp_size : team_size / 2;
            step.first_total = step.teams;
            launcher.split_rows(grid, counted<B>(step));
        });
    }

    /// Runs a product with a cached transpose in its origin's order, where that is faster.
    template <class Kernel>
    static bool ran_by_columns(const Kernel& work, const Launcher<Kernel>& launcher, const product_grid& grid,
                               const task_table& tasks) {
        using T = typename product_of_kernel<Kernel>::value_type;
        const auto* pattern = transpose_read_by(work, Launcher<Kernel>::cache_bytes());
        const bool is_banded = tasks.pages->handle() != nullptr;
        if (pattern == nullptr || is_banded || grid.longest_row > grid.entries / least_turns_of_longest_sum)
            return false;

        const buffer sums = allocate<B, T>(grid.rows);
        engine<B>::clear(sums, byte_count(grid.rows, sizeof(T)));
        // NOLINTNEXTLINE(*-optional-access): such a pattern has one
        launcher.add_by_columns(*pattern->origin, counted<B>({.teams = divide_up(grid.entries, added_entries),
                                                              .faults = fault_log<B>::slot_for(work),
                                                              .sums = sums.handle()}));
        elements::with_totals(work, divide_up(grid.rows, added_entries), 1, [&](team_step step) {
            step.sums = sums.handle();
            launcher.write_sums(grid, counted<B>(step));
        });
        return true;
    }
};

}  // namespace weft::detail
