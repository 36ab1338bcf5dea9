#pragma once

#include <weft/detail/schedule/axis_rounds.hpp>
#include <weft/detail/schedule/element_launch.hpp>
#include <weft/detail/schedule/gemm_call.hpp>
#include <weft/detail/schedule/ordered_scatter.hpp>
#include <weft/detail/schedule/product_launch.hpp>

// The launches that make up one kernel on a device that runs teams of threads. Both cuda and opencl follow
// this sequence; a `Launcher` only knows how to start each step:
//
//     Launcher<Kernel>(kernel, team_variant)
//     static constexpr bool orders_teams;    whether a team can read what those that ended before it wrote
//     static bool works_solo();              optional: whether each team is one thread
//     void elements / tiles / walk / dense / partition / rows / split_rows(const grid&, const team_step&);
//     cache_bytes, add_by_columns, write_sums    optional: where the device adds atomically

namespace weft::detail {

template <class B, template <class> class Launcher>
class team_sequence {
public:
    template <class Kernel>
    static void launch(const Kernel& work) {
        if constexpr (has_product<Kernel>) {
            product_sequence<B, Launcher>::launch(work);
        } else if constexpr (multiplies_dense<Kernel>) {
            launch_dense_product(work);
        } else if constexpr (folds<Kernel>) {
            fold_by_sorting<B>(work);
        } else if constexpr (walks_axis<Kernel>) {
            walk_in_rounds<B, team_sequence>(for_launch(work));
        } else {
            element_sequence<B, Launcher>::launch(for_launch(work));
        }
    }

    /// Allocates what the first kernel with totals would.
    static void prepare_totals() {
        if constexpr (Launcher<node<together, nothing, 0>>::orders_teams)
            element_sequence<B, Launcher>::arrivals();
    }

    // The steps of `walk_in_rounds`.
    template <walks_axis Kernel>
    static axis_grid grid_for(const Kernel& work) {
        if (scans<Kernel>) return cut_for_scan(uncut_grid(work));
        const team_variant variant = detail::variant_for<Launcher>(work);
        return (variant.solo ? cut_for_solo_reduction : cut_for_reduction)(uncut_grid(work), variant.pack);
    }

    template <walks_axis Kernel>
    static void walk(const Kernel& work, const axis_grid& grid, void* totals, bool stores) {
        const team_variant variant = detail::variant_for<Launcher>(work);
        const int64_t units = scans<Kernel> ? grid.totals() : grid.units();
        const int64_t teams = variant.solo ? solo_walkers(grid, units)
                                           : divide_up(units * grid.lanes * grid.sharers, team_size);
        const Kernel strands = over_strands(work);
        Launcher<Kernel>(strands, variant)
            .walk(grid, counted<B>({.teams = teams,
                                    .faults = fault_log<B>::slot_for(work),
                                    .totals = totals,
                                    .stores = stores}));
    }

private:
    template <class Kernel>
    static void launch_dense_product(const Kernel& work) {
        const dense_grid grid = make_dense_grid(work.shape, depth_of(work));
        const team_step step = counted<B>({.teams = grid.teams});
        if (!ran_on_library<engine<B>>(work))
            Launcher<Kernel>(work, team_variant{.solo = detail::variant_for<Launcher>(work).solo})
                .dense(grid, step);
    }
};

}  // namespace weft::detail
