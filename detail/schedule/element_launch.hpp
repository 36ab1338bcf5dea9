#pragma once

#include <weft/detail/memory/engine.hpp>
#include <weft/detail/memory/scratch.hpp>
#include <weft/detail/schedule/faults.hpp>
#include <weft/detail/schedule/solo_grid.hpp>
#include <weft/detail/schedule/team_step.hpp>
#include <weft/detail/schedule/team_variant.hpp>

// The launches of elementwise work, and those that finish any kernel's whole reductions. See team_launch.hpp.

namespace weft::detail {

/// The most teams, or blocks on `cpu`, that leave totals of an elementwise kernel: a tile has 64 elements or
/// more, and a thread of any other team takes two.
inline int64_t most_teams_for_totals(any_shape domain) {
    return divide_up(element_count(domain), domain.size() > 1 ? 64 : 2 * team_size);
}

/// The same for the kernel that combines those.
inline int64_t teams_to_combine(int64_t teams) {
    return teams > 2 * team_size ? divide_up(teams, 2 * team_size) : 0;
}

template <class B, template <class> class Launcher>
class element_sequence {
public:
    template <class Kernel>
    static void launch(const Kernel& work) {
        const team_variant variant = detail::variant_for<Launcher>(work);
        const Launcher<Kernel> launcher(work, variant);
        if constexpr (Kernel::rank > 1) {
            if (variant.tiled) {
                const tile_grid grid =
                    make_tile_grid(work.shape, variant.pack, shape_of_tiles(variant.spaced));
                return with_totals(work, grid.teams, 1,
                                   [&](const team_step& step) { launcher.tiles(grid, counted<B>(step)); });
            }
        }
        element_grid grid = make_element_grid(work.shape, variant.pack, total_count<Kernel> > 0);
        if (variant.solo) grid = for_solo(grid);
        with_totals(work, grid.teams, 1,
                    [&](const team_step& step) { launcher.elements(grid, counted<B>(step)); });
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

    /// Calls `start(step)`, which starts `teams` teams `rounds` times, and sees to it that the kernel's
    /// totals are stored.
    template <class Kernel, class Start>
    static void with_totals(const Kernel& work, int64_t teams, [[maybe_unused]] int rounds,
                            const Start& start) {
        team_step step{.teams = teams, .faults = fault_log<B>::slot_for(work)};
        if constexpr (total_count<Kernel> > 0) {
            if (const int64_t count = teams * rounds; count != 1) {
                step.section = count * largest_total_bytes;
                const scratch<B> totals(total_count<Kernel> * step.section);
                step.totals = totals.storage().handle();
                step.stores = Launcher<Kernel>::orders_teams && rounds == 1 && 0 < count &&
                              count <= most_arriving_teams;
                if (step.stores) step.arrivals = arrivals();
                // Once the kernel has written its other results, combining the totals must not fail.
                scratch<B> next(
                    step.stores ? 0 : total_count<Kernel> * teams_to_combine(count) * largest_total_bytes);
                next.set_aside();
                if (count > 0) start(step);
                if (!step.stores) combine_totals(work, totals.storage(), count);
                return;
            }
        }
        start(step);
    }

private:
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
        launch(again);
    }

    template <class Write>
    static auto reducing_instead(const Write& store, const buffer& totals, const shape_of_rank<1>& domain) {
        using T = typename child_type<0, child_type<0, Write>>::value_type;
        return detail::make_write(write<>{},
                                  detail::with_children(source_of(store), make_load<T>(totals, domain)),
                                  target_of(store));
    }
};

}  // namespace weft::detail
