#pragma once

#include <weft/detail/core/statistics.hpp>
#include <weft/detail/memory/engine.hpp>
#include <weft/detail/schedule/axis_rounds.hpp>
#include <weft/detail/schedule/faults.hpp>
#include <weft/detail/schedule/gemm_call.hpp>
#include <weft/detail/schedule/paged_columns.hpp>
#include <weft/detail/schedule/solo_grid.hpp>
#include <weft/detail/schedule/team_step.hpp>
#include <weft/detail/schedule/transposed_origin.hpp>

#include <limits>

// The launches that make up one kernel on a device that runs teams of threads. Both cuda and opencl follow
// this sequence; a `Launcher` only knows how to start each step:
//
//     Launcher<Kernel>(kernel, team_variant)
//     static constexpr bool orders_teams;    whether a team can read what those that ended before it wrote
//     static bool works_solo();              optional: whether each team is one thread
//     void elements / tiles / walk / dense / partition / rows / split_rows(const grid&, const team_step&);
//     cache_bytes, add_by_columns, write_sums    optional, where the device adds atomically: see
//     `ran_by_columns`

namespace weft::detail {

template <class B, template <class> class Launcher>
class team_sequence {
public:
    template <class Kernel>
    static void launch(const Kernel& work) {
        if constexpr (has_product<Kernel>) {
            launch_product(work);
        } else if constexpr (multiplies_dense<Kernel>) {
            launch_dense_product(work);
        } else if constexpr (walks_axis<Kernel>) {
            walk_in_rounds<B, team_sequence>(for_launch(work));
        } else {
            launch_elements(for_launch(work));
        }
    }

    // The steps of `walk_in_rounds`.
    template <walks_axis Kernel>
    static axis_grid grid_for(const Kernel& work) {
        if (scans<Kernel>) return cut_for_scan(uncut_grid(work));
        const team_variant variant = variant_for(work);
        return (variant.solo ? cut_for_solo_reduction : cut_for_reduction)(uncut_grid(work), variant.pack);
    }

    template <walks_axis Kernel>
    static void walk(const Kernel& work, const axis_grid& grid, void* totals, bool stores) {
        const team_variant variant = variant_for(work);
        const int64_t units = scans<Kernel> ? grid.totals() : grid.units();
        const int64_t teams = variant.solo ? solo_walkers(grid, units)
                                           : divide_up(units * grid.lanes * grid.sharers, team_size);
        const Kernel strands = over_strands(work);
        Launcher<Kernel>(strands, variant)
            .walk(grid, counted({.teams = teams,
                                 .faults = fault_log<B>::record_for(work),
                                 .totals = totals,
                                 .stores = stores}));
    }

private:
    template <class Kernel>
    static team_variant variant_for(const Kernel& work) {
        team_variant variant = choose_variant(work);
        if constexpr (requires { Launcher<Kernel>::works_solo(); })
            variant.solo = Launcher<Kernel>::works_solo();
        return variant;
    }

    static team_step counted(const team_step& step) {
        if (step.teams > std::numeric_limits<int>::max()) {
            throw backend_error(text(B::name, ": ", step.teams, " teams are too many for one launch"));
        }
        ++counters<B>().launches;
        return step;
    }

    /// A counter for each team that `team_step` may count in. They are 0 between launches, and the queue runs
    /// one at a time.
    static void* arrivals() {
        // Never destroyed: static objects may evaluate until the program ends.
        static const buffer& zeros = *[] {
            buffer created = allocate<B, unsigned>(most_arriving_teams);
            engine<B>::clear(created, most_arriving_teams * sizeof(unsigned));
            return new buffer(std::move(created));
        }();
        return zeros.handle();
    }

    /// Calls `launch(step)`, which starts `teams` teams `rounds` times, and sees to it that the kernel's
    /// totals are stored.
    template <class Kernel, class Launch>
    static void with_totals(const Kernel& work, int64_t teams, [[maybe_unused]] int rounds,
                            const Launch& launch) {
        team_step step{.teams = teams, .faults = fault_log<B>::record_for(work)};
        if constexpr (total_count<Kernel> > 0) {
            if (const int64_t count = teams * rounds; count != 1) {
                step.section = count * largest_total_bytes;
                const buffer totals = allocate<B, std::byte>(total_count<Kernel> * step.section);
                step.totals = totals.handle();
                step.stores = Launcher<Kernel>::orders_teams && rounds == 1 && 0 < count &&
                              count <= most_arriving_teams;
                if (step.stores) step.arrivals = arrivals();
                if (count > 0) launch(step);
                if (!step.stores) combine_totals(work, totals, count);
                return;
            }
        }
        launch(step);
    }

    /// The teams' totals are reduced by an ordinary kernel, in a fixed order.
    template <class Kernel>
    static void combine_totals(const Kernel& work, const buffer& totals, int64_t count) {
        const shape_of_rank<1> domain{count};
        auto again = hana::unpack(totals_of(work), [&](const auto&... stores) {
            return make_node<nothing>(together{}, domain, reducing_instead(stores, totals, domain)...);
        });
        int64_t section = 0;
        visit<node_kind::reduce>(again, [&]<class Total>(Total& total) {
            child<0>(total).op.address.offset =
                section++ * count * (largest_total_bytes / element_bytes<child_type<0, Total>>);
        });
        launch_elements(again);
    }

    template <class Write>
    static auto reducing_instead(const Write& store, const buffer& totals, const shape_of_rank<1>& domain) {
        using T = typename child_type<0, child_type<0, Write>>::value_type;
        return detail::make_write(write<>{},
                                  detail::with_children(source_of(store), make_load<T>(totals, domain)),
                                  target_of(store));
    }

    template <class Kernel>
    static void launch_elements(const Kernel& work) {
        const team_variant variant = variant_for(work);
        const Launcher<Kernel> launcher(work, variant);
        if constexpr (Kernel::rank > 1) {
            if (variant.tiled) {
                const tile_grid grid =
                    make_tile_grid(work.shape, variant.pack, shape_of_tiles(variant.spaced));
                return with_totals(work, grid.teams, 1,
                                   [&](const team_step& step) { launcher.tiles(grid, counted(step)); });
            }
        }
        element_grid grid = make_element_grid(work.shape, variant.pack, total_count<Kernel> > 0);
        if (variant.solo) grid = for_solo(grid);
        with_totals(work, grid.teams, 1,
                    [&](const team_step& step) { launcher.elements(grid, counted(step)); });
    }

    template <class Kernel>
    static void launch_dense_product(const Kernel& work) {
        const dense_grid grid = make_dense_grid(work.shape, depth_of(work));
        const team_step step = counted({.teams = grid.teams});
        if (!ran_on_library<engine<B>>(work))
            Launcher<Kernel>(work, team_variant{.solo = variant_for(work).solo}).dense(grid, step);
    }

    template <class Kernel>
    static void launch_product(const Kernel& work) {
        if (element_count(work.shape) == 0) return with_totals(work, 0, 1, [](const team_step& /*step*/) {});

        const auto fused = product_in(work);
        const auto& matrix = matrix_of(fused);
        const team_variant variant = variant_for(work);
        const product_grid grid =
            make_product_grid(matrix.shape[0], matrix.op.facts->entries, matrix.op.facts->longest_row,
                              Kernel::rank == 1 ? 0 : work.shape.back(), variant.pack);
        const Launcher<Kernel> launcher(work, variant);

        if (variant.solo) {
            const product_grid alone = for_solo(grid, variant.pack);
            return with_totals(work, alone.tasks * alone.tiles, 1,
                               [&](const team_step& step) { launcher.rows(alone, counted(step)); });
        }

        const task_table& tasks = tasks_of(work, launcher, grid);
        if constexpr (requires { Launcher<Kernel>::cache_bytes(); } && may_add_by_columns<Kernel>) {
            if (ran_by_columns(work, launcher, grid, tasks)) return;
        }
        launch_tasks(work, launcher, grid, tasks);
    }

    template <class Kernel>
    static const task_table& tasks_of(const Kernel& work, const Launcher<Kernel>& launcher,
                                      const product_grid& grid) {
        const auto fused = product_in(work);
        const auto& matrix = matrix_of(fused);
        return matrix.op.facts->partition({grid.task_size, grid.longest_whole_row}, [&] {
            task_table table{allocate<B, task_start>(grid.tasks + 1)};
            launcher.partition(grid, counted({.teams = divide_up(grid.tasks + 1, team_size),
                                              .task_starts = table.starts.handle()}));
            if constexpr (Kernel::rank == 1 &&
                          !has_shifted_rows<child_type<0, std::remove_const_t<decltype(fused)>>>)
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
        const buffer row_pieces = allocate<B, typename decltype(product_in(work))::value_type>(
            grid.splits_rows() ? 2 * grid.tasks * grid.width : 0);

        with_totals(work, teams, rounds, [&](team_step step) {
            step.task_starts = tasks.starts.handle();
            step.pages = tasks.pages->handle();
            step.codes = tasks.codes->handle();
            step.row_pieces = row_pieces.handle();
            if (last_piece_finishes) step.row_arrivals = arrivals();
            launcher.rows(grid, counted(step));
            if (rounds == 1) return;
            // Most of these teams find nothing to do, and small ones retire sooner.
            const bool has_many_pieces = grid.longest_row > team_size * grid.task_size;
            if (!has_many_pieces) step.threads = grid.lanes == 1 ? warp_size : team_size / 2;
            step.first_total = step.teams;
            launcher.split_rows(grid, counted(step));
        });
    }

    /// Runs a product with a cached transpose in its origin's order, where that is faster.
    template <class Kernel>
    static bool ran_by_columns(const Kernel& work, const Launcher<Kernel>& launcher, const product_grid& grid,
                               const task_table& tasks) {
        using T = typename decltype(product_in(work))::value_type;
        const auto* pattern = transpose_read_by(work, Launcher<Kernel>::cache_bytes());
        const bool is_banded = tasks.pages->handle() != nullptr;
        if (pattern == nullptr || is_banded || grid.longest_row > grid.entries / least_turns_of_longest_sum)
            return false;

        const buffer sums = allocate<B, T>(grid.rows);
        engine<B>::clear(sums, byte_count(grid.rows, sizeof(T)));
        // NOLINTNEXTLINE(*-optional-access): such a pattern has one
        launcher.add_by_columns(*pattern->origin, counted({.teams = divide_up(grid.entries, added_entries),
                                                           .faults = fault_log<B>::record_for(work),
                                                           .sums = sums.handle()}));
        with_totals(work, divide_up(grid.rows, added_entries), 1, [&](team_step step) {
            step.sums = sums.handle();
            launcher.write_sums(grid, counted(step));
        });
        return true;
    }
};

}  // namespace weft::detail
