#pragma once

#include <weft/backends/gpu/aligned_copies.hpp>
#include <weft/backends/gpu/element_launch.hpp>
#include <weft/backends/gpu/merge_path_launch.hpp>
#include <weft/backends/gpu/ordered_scatter.hpp>
#include <weft/backends/gpu/row_totals_launch.hpp>
#include <weft/backends/gpu/scatter_launch.hpp>
#include <weft/backends/gpu/slab_launch.hpp>
#include <weft/backends/gpu/slices_launch.hpp>
#include <weft/backends/gpu/walk_launch.hpp>
#include <weft/detail/runtime/gemm.hpp>
#include <weft/detail/runtime/sibling_walks.hpp>
#include <weft/detail/runtime/whole_lines.hpp>

// The launches that make up one kernel on a device that runs teams of threads. `cuda` and `opencl` differ
// only in their `Launcher<Statement>`: a `team_launcher` with
//
//     Launcher(const kernel&, team_variant);
//     static constexpr bool can_order_teams;
//     static constexpr bool adds_packs;         whether one atomic addition takes four floats
//     static bool keeps_lines();                whether it has loops for whole lines and pairs of lines
//     static bool works_solo(const kernel&);    whether each team is one thread
//     static bool ran_in_slabs<B, Statements...>(const slab_plan&, follow_up combine);
//     static bool ran_together<Statements...>(std::span<const team_walk>);
//     static bool shares_rows(std::span<const slab_stage>);
//     static auto with_totals<Statements...>(std::span<const slab_stage>, team_variant);    a launcher too

namespace weft::detail {

template <class B, template <class> class Launcher>
class team_sequence {
public:
    template <class Statement>
    static void launch(bound_kernel<Statement>& work) {
        if constexpr (folds<Statement> && !has_product<Statement>) {
            fold_by_sorting<B>(work.statement);
        } else if constexpr (scans<Statement>) {
            launch_walk<Statement>(work, variant_for(work));
        } else if constexpr (walks_axis<Statement>) {
            team_variant variant = variant_for(work);
            const int pack = pack_with_copies(work, variant);
            variant.pack = larger(variant.pack, pack);
            with_aligned_copies<B>(work, pack, [&] { launch_walk<Statement>(work, variant); });
        } else {
            const total_plan totals = totals_in(work);
            if constexpr (has_product<Statement>) {
                using matrix = child_type<0, product_of<Statement>>;
                if (work.positions() == 0)
                    return launch_with_totals<B>(totals, 0, 1, [](team_step /*step*/) {});
                const auto launcher = launcher_for(work);
                if constexpr (has_frozen_product<Statement>) {
                    if (launcher.variant.sliced) return launch_slices<B>(launcher, totals);
                }
                launch_sparse_product<B, typename child_type<csr_part::offsets, matrix>::value_type>(
                    launcher, totals, has_shifted_rows<matrix>);
            } else {
                if constexpr (may_take_inverse<Statement>) {
                    if (suits_inverse(work) && !Launcher<Statement>::works_solo(work) &&
                        launched_through_inverse<B>(work, Launcher<Statement>(work, {.inverts = true})))
                        return;
                }
                const auto launcher = launcher_for(work);
                if constexpr (scatters_elements<Statement>) {
                    if (!launcher.variant.binned && launched_in_windows<B>(work, launcher)) return;
                }
                launch_elements<B>(work, launcher, totals);
            }
        }
    }

    template <class... Statements>
    static void launch_together(bound_kernel<Statements>&... works) {
        std::array walks{
            team_walk{works, prepare_for_teams(works, Launcher<Statements>::works_solo(works), false, true),
                      launch_filled<team_sequence, next_round_of<Statements>>, true}...};
        launch_walks<B>(walks, [&] {
            if (have_one_grid(walks) &&
                Launcher<last_of<Statements...>>::template ran_together<Statements...>(walks)) {
                counted<B>(walks[0].step);
                return;
            }
            const team_walk* next = walks.data();
            ((Launcher<Statements>(next->work, next->variant).walk(next->grid, counted<B>(next->step)),
              ++next),
             ...);
        });
    }

    template <class Statement>
    static void launch_gemm(bound_kernel<Statement>& work) {
        const gemm_grid grid = make_gemm_grid(work.statement.shape, depth_of(work));
        const team_step step = counted<B>({.teams = grid.teams});
        launcher_for(work).gemm(grid, step);
    }

    static slab_limits limits_of_slabs() {
        using any_launcher = Launcher<node<together, nothing, 0>>;
        slab_limits limits = team_slab_limits(any_launcher::keeps_lines());
        limits.shares_rows = any_launcher::shares_rows;
        return limits;
    }

    static slicing_rules rules_for_slices(const pattern_facts& matrix) {
        return Launcher<node<together, nothing, 0>>::keeps_lines() ? team_slicing_rules(matrix)
                                                                   : slicing_rules{};
    }

    template <class... Statements>
    static void launch_by_rows(std::span<const slab_stage> stages) {
        using last = last_of<Statements...>;
        using matrix = child_type<0, product_of<last>>;
        auto& work = static_cast<bound_kernel<last>&>(*stages.back().work);
        const team_variant variant = prepare_for_teams(work, Launcher<last>::works_solo(work));
        launch_after_totals<B, typename child_type<csr_part::offsets, matrix>::value_type>(
            stages, Launcher<last>::template with_totals<Statements...>(stages, variant), totals_in(work),
            has_shifted_rows<matrix>);
    }

    template <class... Statements>
    static bool ran_in_slabs(const slab_plan& plan) {
        using last = last_of<Statements...>;
        follow_up combine = nullptr;
        if constexpr (total_count<last> > 0) combine = launch_filled<team_sequence, combining_of<last>>;
        return Launcher<last>::template ran_in_slabs<B, Statements...>(plan, combine);
    }

    /// Allocates what the first kernel with totals would.
    static void prepare_totals() {
        if constexpr (Launcher<node<together, nothing, 0>>::can_order_teams) arrival_counters<B>();
    }

private:
    template <class Statement>
    static total_plan totals_in(bound_kernel<Statement>& work) {
        total_plan totals{work, Launcher<Statement>::can_order_teams, nullptr};
        if constexpr (total_count<Statement> > 0)
            totals.combine = launch_filled<team_sequence, combining_of<Statement>>;
        return totals;
    }

    template <class Statement>
    static void launch_walk(kernel& work, team_variant variant) {
        const Launcher<Statement> launcher(work, variant);
        if (variant.boxed) return launch_short_walks<B>(work, launcher);
        const follow_up next_round = launch_filled<team_sequence, next_round_of<Statement>>;
        if (scans<Statement> && !variant.solo) return launch_scan<B>(work, launcher, next_round);
        team_walk only{work, variant, next_round};
        launch_walks<B>({&only, 1}, [&] { launcher.walk(only.grid, counted<B>(only.step)); });
    }

    template <class Statement>
    static team_variant variant_for(bound_kernel<Statement>& work) {
        return prepare_for_teams(work, Launcher<Statement>::works_solo(work),
                                 Launcher<Statement>::adds_packs);
    }

    template <class Statement>
    static Launcher<Statement> launcher_for(bound_kernel<Statement>& work) {
        return {work, variant_for(work)};
    }
};

}  // namespace weft::detail
