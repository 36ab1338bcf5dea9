#pragma once

#include <weft/backends/gpu/slab_launch.hpp>
#include <weft/backends/kokkos/cuda/along_axis.hpp>
#include <weft/backends/kokkos/cuda/pairs.hpp>
#include <weft/backends/kokkos/cuda/slab_gemm.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>

#include <cstddef>
#include <utility>

namespace weft::detail::kokkos {

// Reductions and their users, a slab to a team: see backends/gpu/slab_launch.hpp.

/// One thread's part of a unit.
struct slab_walk {
    per_axis<in_slab> position;
    int terms;  ///< the positions along the walked axis; 0 past the edge of the domain
    int sharer;
};

template <std::size_t Rank>
struct team_slab_grid : team_slab_stage {
    team_slab_axis axes[Rank];

    static team_slab_grid of(const slab_grid& grid) {
        team_slab_grid own{grid.stage, {}};
        std::copy_n(grid.axes.begin(), Rank, own.axes);
        return own;
    }

    template <class Team>
    WEFT_KERNEL_FUNCTION void find_slab(const Team& team, int64_t* corner, int* size) const {
        for_axes<Rank>([&](std::size_t i) {
            std::uint32_t number = axes[i].period.quotient(static_cast<std::uint32_t>(team.number()));
            corner[i] = int64_t{axes[i].pieces.take_digit(number)} * axes[i].step;
            size[i] = static_cast<int>(smaller<int64_t>(axes[i].step, axes[i].extent - corner[i]));
        });
    }

    /// Calls `use(walk)` for each of a thread's units, and as often for every thread.
    template <class Team, class Use>
    WEFT_KERNEL_FUNCTION void for_units(const Team& team, std::byte* room, const Use& use) const {
        slab_walk walk{};
        walk.position.room = room;
        int size[Rank];
        find_slab(team, walk.position.corner, size);
        const int thread = team.thread();
        walk.sharer = (thread >> lane_bits) & ((1 << sharer_bits) - 1);
        const int own =
            (thread >> (lane_bits + sharer_bits) << lane_bits) | (thread & ((1 << lane_bits) - 1));
        WEFT_NO_UNROLL
        for (int first = 0; first < units; first += team_size >> sharer_bits) {
            auto rest = static_cast<std::uint32_t>(first + own);
            bool is_inside = true;
            for_axes<Rank>([&](std::size_t i) {
                const int within = static_cast<int>(i + 1 == Rank ? rest : axes[i].units.take_digit(rest)) *
                                   (i == 0 ? pack : 1);
                const bool is_walked = static_cast<int>(i) == axis;
                is_inside &= within < (is_walked ? 1 : size[i]);
                walk.terms = is_walked ? size[i] : walk.terms;
                walk.position.within[i] = within;
            });
            walk.terms = is_inside ? walk.terms : 0;
            use(walk);
        }
    }
};

/// A stage that works by position. Only the last has totals.
template <int N, class Output>
struct slab_elements {
    team_slab_grid<Output::rank> grid;
    team_output<Output> to;

    static constexpr std::size_t exchanged_bytes = sizeof(typename team_output<Output>::shared_memory);

    template <class Team>
    WEFT_KERNEL_FUNCTION void run(const Team& team, std::byte* room, std::byte* exchange) const {
        team_writer<Output> writer(to);
        grid.for_units(team, room, [&](const slab_walk& walk) {
            N > 1 && grid.pack > 1 ? write_walk<N>(writer, walk) : write_walk<1>(writer, walk);
        });
        writer.finish(team, *reinterpret_cast<typename team_output<Output>::shared_memory*>(exchange));
    }

private:
    template <int M>
    WEFT_KERNEL_FUNCTION void write_walk(team_writer<Output>& writer, const slab_walk& walk) const {
        constexpr int together = M == 1 ? elements_side_by_side : 2;
        const int unit = grid.axis == 0 ? M : 1;
        const int step = unit << grid.sharer_bits;
        per_axis<in_slab> position = walk.position;
        position.axis = grid.axis;
        WEFT_NO_UNROLL
        for (int done = walk.sharer * unit; done < walk.terms; done += together * step) {
            writer.template write_together<M, together, M == 1>(unit_strides{}, [&](int i) {
                const bool is_inside = done + i * step < walk.terms;
                position.steps = is_inside ? done + i * step : done;
                return pack_place<decltype(writer.open(position))>{writer.open(position), position.within[0],
                                                                   is_inside};
            });
        }
    }
};

template <int N, class Walk>
struct slab_reduction {
    using T = typename Walk::value_type;
    using operation = typename Walk::operation;

    team_slab_grid<Walk::rank> grid;
    Walk walk;

    static constexpr std::size_t exchanged_bytes = team_size * sizeof(T);

    template <class Team>
    WEFT_KERNEL_FUNCTION void run(const Team& team, std::byte* room, std::byte* exchange) const {
        fault_note fault;
        grid.for_units(team, room, [&](const slab_walk& unit) {
            auto totals = identity_of<operation, T, N>();
            if (unit.terms > 0 && N > 1 && grid.pack > 1) {
                totals = take_terms<N>(unit, fault);
            } else if (unit.terms > 0) {
                const T total = take_terms<1>(unit, fault);
                totals = make_pack<T, N>(
                    [&](int lane) { return lane == 0 ? total : identity_of<operation, T>(); });
            }
            const int results = grid.axis == 0 ? 1 : grid.pack;
            WEFT_NO_UNROLL
            for (int i = 0; i < results; ++i) {
                const T own =
                    grid.axis == 0 ? combine_lanes<operation, T, N>(totals) : lane_of<T, N>(totals, 0);
                const T total = combine_sharers<operation>(team, reinterpret_cast<T*>(exchange),
                                                           grid.lane_bits, grid.sharer_bits, own);
                if (unit.terms > 0 && unit.sharer == 0)
                    walk.store(unit.position, unit.position.within[0] + i, total);
                // Indexing by `i` would take the totals out of registers.
                totals = make_pack<T, N>([&](int lane) { return lane_of<T, N>(totals, (lane + 1) % N); });
            }
        });
        fault.report(walk.faults);
    }

private:
    template <int M>
    WEFT_KERNEL_FUNCTION pack<T, M> take_terms(const slab_walk& unit, fault_note& fault) const {
        using place = term_place<line_of<decltype(walk.value), in_slab>>;
        const bool is_contiguous = M == 1 || grid.is_contiguous != 0;
        if (grid.axis == 0) {
            const auto line = open_line(walk.value, unit.position, fault);
            return add_terms<operation, T, M>(
                unit.sharer * M, unit.terms, M << grid.sharer_bits, is_contiguous, fault,
                [&](int k) { return place{line, static_cast<std::uint32_t>(k)}; });
        }
        return add_terms<operation, T, M>(unit.sharer, unit.terms, 1 << grid.sharer_bits, is_contiguous,
                                          fault, [&](int k) {
                                              per_axis<in_slab> position = unit.position;
                                              position.axis = grid.axis;
                                              position.steps = k;
                                              return place{open_line(walk.value, position, fault),
                                                           static_cast<std::uint32_t>(position.within[0])};
                                          });
    }
};

/// A reduction that may be one over pairs of lines: see pairs.hpp.
template <class Reduction, class Pairs>
struct slab_pairs : Reduction {
    Pairs pairs;
    divisor across;
    int patches;

    template <class Team>
    WEFT_KERNEL_FUNCTION void run(const Team& team, std::byte* room, std::byte* exchange) const {
        if (pairs.pack == 0) return Reduction::run(team, room, exchange);
        per_axis<in_slab> position{};
        position.room = room;
        int size[3];
        this->grid.find_slab(team, position.corner, size);
        const bool in_order = pairs.sides[0].axis == 1;
        const int64_t corner[2] = {in_order ? position.corner[1] : position.corner[2],
                                   in_order ? position.corner[2] : position.corner[1]};
        const int64_t end[2] = {corner[0] + (in_order ? size[1] : size[2]),
                                corner[1] + (in_order ? size[2] : size[1])};
        WEFT_NO_UNROLL
        for (int patch = team.thread(); patch < patches; patch += team_size) {
            int64_t within[2];
            Pairs::place_patch(static_cast<std::uint32_t>(patch), across, within);
            const int64_t first[2] = {corner[0] + within[0], corner[1] + within[1]};
            position.within[1] = static_cast<int>(in_order ? within[0] : within[1]);
            position.within[2] = static_cast<int>(in_order ? within[1] : within[0]);
            pairs.reduce(first, end, this->walk, position);
        }
    }
};

/// A patch of totals takes more registers.
template <class Stage>
inline constexpr int resident_slabs = 4;

template <class Reduction, class Pairs>
inline constexpr int resident_slabs<slab_pairs<Reduction, Pairs>> = 3;

template <class... Stages>
struct team_slabs {
    static constexpr const char* name = "weft::slabs";
    static constexpr int resident_teams = std::min({resident_slabs<Stages>...});

    struct shared_memory {
        alignas(32) std::byte room[team_local_bytes];
        alignas(32) std::byte exchange[std::max({Stages::exchanged_bytes...})];
    };

    bundle<Stages...> stages;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        run(team, shared, std::index_sequence_for<Stages...>{});
    }

private:
    template <class Team, std::size_t... I>
    WEFT_KERNEL_FUNCTION void run(const Team& team, shared_memory& shared,
                                  std::index_sequence<I...> /*stages*/) const {
        (run_stage(team, shared, item_of<I>(stages), I > 0), ...);
    }

    template <class Team, class Stage>
    WEFT_KERNEL_FUNCTION static void run_stage(const Team& team, shared_memory& shared, const Stage& stage,
                                               bool waits) {
        if (stage.grid.units == 0) return;
        if (waits) team.barrier();
        stage.run(team, shared.room, shared.exchange);
    }
};

template <class Statement>
auto slab_stage_of(const slab_stage& cut, const team_step& step) {
    constexpr int widest = team_pack(kernel_type_of<Statement>, Statement::rank);
    const auto grid = team_slab_grid<Statement::rank>::of(make_slab_grid(cut, true));
    if constexpr (walks_axis<Statement>) {
        auto lowered = walk_of<Statement>(*cut.work, nullptr, true, step.faults.address());
        using reduction = slab_reduction<widest, decltype(lowered)>;
        if constexpr (may_reduce_pairs<Statement>) {
            auto pairs = pair_totals_of<Statement>(*cut.work, cut.work->extent(0));
            const auto extent_of_side = [&](int side) {
                return cut.work->extent(static_cast<std::size_t>(pairs.sides[side].axis));
            };
            return slab_pairs<reduction, decltype(pairs)>{
                {grid, lowered},
                pairs,
                divisor::of(divide_up(extent_of_side(1), pair_side)),
                static_cast<int>(pair_patches(extent_of_side(0), extent_of_side(1)))};
        } else {
            return reduction{grid, lowered};
        }
    } else {
        return slab_elements<widest, output_for<Statement>>{grid, team_output_of<Statement>(*cut.work, step)};
    }
}

template <is_opaque Statement>
auto slab_stage_of(const slab_stage& cut, const team_step& /*step*/) {
    return team_slab_gemm<kernel_element<child_type<0, Statement>>>::of(cut);
}

template <class... Statements, std::size_t... I>
auto team_slabs_of(const slab_plan& plan, const team_step& step, std::index_sequence<I...> /*stages*/) {
    return team_slabs<decltype(slab_stage_of<Statements>(plan.stages()[I], step))...>{
        {{slab_stage_of<Statements>(plan.stages()[I], step)}...}};
}

}  // namespace weft::detail::kokkos
