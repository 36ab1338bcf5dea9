#pragma once

#include <weft/backends/gpu/line_launch.hpp>
#include <weft/backends/kokkos/cuda/along_axis.hpp>
#include <weft/backends/kokkos/kernel/line_stages.hpp>
#include <weft/backends/kokkos/kernel/quick_terms.hpp>

#include <cstddef>
#include <utility>

// Reductions and their users, with each line in registers: see backends/gpu/line_launch.hpp.

namespace weft::detail::kokkos {

/// nvcc otherwise saves a register by computing such a value again at each use.
WEFT_KERNEL_FUNCTION int computed_once(int value) {
#if defined(__CUDA_ARCH__)
    asm volatile("" : "+r"(value));
#endif
    return value;
}

/// An array's integers, converted.
template <class Line>
inline constexpr bool converts_integers = false;

template <class To, class Result, integer From, class Loaded>
inline constexpr bool converts_integers<
    map_line<convert_to<To>, Result, types<From>, bundle_of<std::index_sequence<0>, Loaded>>> =
    is_strided_line<Loaded>;

/// A thread takes `Packs` packs of N, of a line along `Axis`. `Definitions` are the readers of the `Kept`
/// values.
template <int N, int Packs, std::size_t Rank, int Axis, int ResultBytes, class Kept, class Definitions,
          class Stages>
struct team_lines;

template <int N, int Packs, std::size_t Rank, int Axis, int ResultBytes, class... Kept, class Definitions,
          std::size_t... S, class... Stages>
struct team_lines<N, Packs, Rank, Axis, ResultBytes, type_list<Kept...>, Definitions,
                  bundle_of<std::index_sequence<S...>, Stages...>> {
    static constexpr const char* name = "weft::lines";
    static constexpr int resident_teams = 4;
    static constexpr std::size_t last_stage = sizeof...(Stages) - 1;
    static constexpr int warps = team_size / warp_size;

    struct shared_memory {
        alignas(32) std::byte results[last_stage * team_size * ResultBytes];
        /// Across memory, a warp has totals of several lines, and the stages take turns with the room.
        alignas(32) std::byte of_warps[Axis == 0 ? sizeof...(Stages) : 1]
                                      [(Axis == 0 ? warps : team_size) * largest_total_bytes];
    };

    line_grid grid;
    Definitions definitions;
    bundle<Stages...> stages;
    index_fault* faults;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        const int thread = team.thread();
        const int own_line =
            (thread >> (lane_bits() + grid.sharer_bits) << lane_bits()) | (thread & (lanes() - 1));
        auto line = static_cast<std::uint32_t>(team.number() * (team_size >> grid.sharer_bits) + own_line);
        thread_state own{};
        own.first = (thread >> lane_bits() & ((1 << grid.sharer_bits) - 1)) * N;
        // A thread past the last line joins the exchanges, but opens no line: its totals may be indices.
        own.length = line < grid.lines ? grid.length : 0;
        own.step = N << grid.sharer_bits;
        if constexpr (Axis != 0) {
            own.step = computed_once(own.step);
            own.packs = computed_once((own.length - own.first + own.step - 1) >> grid.sharer_bits);
        }
        for_axes<Rank>([&](std::size_t i) {
            constexpr std::size_t outermost = Axis + 1 == Rank ? Rank - 2 : Rank - 1;
            if (i == std::size_t{Axis}) return;
            const std::uint32_t digit = i == outermost ? line : grid.bases[i].take_digit(line);
            // Across memory each term finds its own address, so that must count in 32 bits.
            if constexpr (Axis == 0) {
                own.position.corner[i] = digit;
            } else {
                own.position.within[i] = computed_once(static_cast<int>(digit));
            }
        });
        own.position.axis = Axis;
        own.position.room = shared.results + thread * ResultBytes;
        (run_stage<S>(team, shared, own), ...);
        own.fault.report(faults);
    }

private:
    using kept_bundle = bundle<pack<kernel_element<typename Kept::node_type>, N>...>;
    using scope = binding<kept_name, kept_bundle, contiguous>;

    struct thread_state {
        per_axis<in_slab> position;
        int first;
        int length;
        int step;
        int packs;  ///< across memory, the terms that it has
        kept_bundle kept[Packs];
        fault_note fault;
    };

    WEFT_KERNEL_FUNCTION int lane_bits() const { return Axis == 0 ? 0 : grid.lane_bits; }
    WEFT_KERNEL_FUNCTION int lanes() const { return 1 << lane_bits(); }

    /// A function that gives the `term_place` of each j. Readers' own lines follow the innermost axis, so
    /// along any other each term has one.
    template <class Open>
    WEFT_KERNEL_FUNCTION static auto places_by(const thread_state& own, const Open& open) {
        using place = term_place<decltype(open(own.position))>;
        if constexpr (Axis == 0) {
            return [line = open(own.position)](int j) { return place{line, static_cast<std::uint32_t>(j)}; };
        } else {
            return [&own, open](int j) {
                per_axis<in_slab> position = own.position;
                position.steps = j;
                return place{open(position), static_cast<std::uint32_t>(position.within[0])};
            };
        }
    }

    template <class Reader>
    WEFT_KERNEL_FUNCTION static auto places_in(thread_state& own, const Reader& reader) {
        return places_by(
            own, [&own, &reader](const per_axis<in_slab>& at) { return open_line(reader, at, own.fault); });
    }

    /// Calls `use(pack number, column, scope)` for each of a thread's packs.
    template <class Use>
    WEFT_KERNEL_FUNCTION void for_kept_packs(const thread_state& own, const Use& use) const {
        const contiguous root;
        WEFT_UNROLL
        for (int i = 0; i < Packs; ++i) {
            const int j = own.first + i * own.step;
            if (Axis == 0 ? j >= own.length : i >= own.packs) break;
            use(i, j, scope{own.kept[i], root});
        }
    }

    template <class Use>
    WEFT_KERNEL_FUNCTION void for_packs(const thread_state& own, const Use& use) const {
        WEFT_NO_UNROLL
        for (int j = own.first; j < own.length; j += own.step) use(j);
    }

    template <std::size_t Stage, std::size_t... K>
    WEFT_KERNEL_FUNCTION void keep_values([[maybe_unused]] thread_state& own,
                                          std::index_sequence<K...> /*kept*/) const {
        (keep_value<K, Kept::stage == Stage>(own), ...);
    }

    template <std::size_t K, bool IsDue>
    WEFT_KERNEL_FUNCTION void keep_value([[maybe_unused]] thread_state& own) const {
        if constexpr (IsDue) {
            if (!item_of<K>(definitions).applies || own.length == 0) return;
            const auto place_of = places_in(own, item_of<K>(definitions).reader);
            const auto keep = [&](int i, int j, const auto& values) {
                const auto at = place_of(j);
                item_of<K>(own.kept[i]) = at.line.template read<N>(at.column, own.fault, values);
            };
            if constexpr (converts_integers<typename decltype(place_of(0))::line_type>) {
                // Under a branch for each, a load would wait until the one before it was converted. So in
                // place of a pack past the end, the line's first is read.
                const auto keep_first = [&](auto count) {
                    constexpr int packs = decltype(count)::value;
                    WEFT_UNROLL
                    for (int i = 0; i < packs; ++i) {
                        const int j = own.first + i * own.step;
                        keep(i, j < own.length ? j : 0, contiguous{});
                    }
                };
                grid.length <= 2 * own.step ? keep_first(std::integral_constant<int, 2>{})
                                            : keep_first(std::integral_constant<int, Packs>{});
            } else {
                for_kept_packs(own, keep);
            }
        }
    }

    template <std::size_t Stage, class Team>
    WEFT_KERNEL_FUNCTION void run_stage(const Team& team, shared_memory& shared, thread_state& own) const {
        const auto& stage = item_of<Stage>(stages);
        keep_values<Stage>(own, std::index_sequence_for<Kept...>{});
        if constexpr (std::is_void_v<typename decltype(stage.plain)::value_type>) {
            store(own, stage);
        } else if (stage.runs) {
            const auto total = reduce(team, shared.of_warps[Axis == 0 ? Stage : 0], own, stage);
            if (own.length > 0 && (Stage != last_stage || own.first == 0))
                stage.plain.store(own.position, own.position.within[0], total);
        }
    }

    template <class Writer, class Value>
    WEFT_KERNEL_FUNCTION void store(thread_state& own, const line_stage<Writer, Value>& stage) const {
        if (own.length == 0) return;
        bundle<> no_totals;
        const auto target_of = places_by(
            own, [&own, &stage](const per_axis<in_slab>& at) { return stage.plain.open(at, own.fault); });
        if (!stage.kept.applies) {
            return for_packs(own, [&](int j) {
                const auto to = target_of(j);
                to.line.template write<N>(to.column, own.fault, no_totals, contiguous{});
            });
        }
        const auto place_of = places_in(own, stage.kept.reader);
        for_kept_packs(own, [&](int /*i*/, int j, const scope& values) {
            const auto at = place_of(j);
            target_of(j).line.template put<N>(at.column, own.fault, no_totals, values,
                                              at.line.template read<N>(at.column, own.fault, values));
        });
    }

    /// Every thread that shares the line gets its total.
    template <class Team, class Walk, class Value>
    WEFT_KERNEL_FUNCTION auto reduce(const Team& team, std::byte* of_warps, thread_state& own,
                                     const line_stage<Walk, Value>& stage) const {
        using T = typename Walk::value_type;
        using operation = typename Walk::operation;
        using quick = quick_terms<T, line_of<decltype(Walk::value), in_slab>>;
        using Q = typename quick::type;

        Q sum = identity_of<operation, Q>();
        const auto add = [&]<class Line>(const term_place<Line>& at, const auto& values) {
            sum = operation::apply(sum, combine_lanes<operation, Q, N>(quick_terms<T, Line>::template read<N>(
                                            at.line, at.column, own.fault, values)));
        };
        if (own.length > 0 && !stage.kept.applies) {
            const auto place_of = places_in(own, stage.plain.value);
            for_packs(own, [&](int j) { add(place_of(j), contiguous{}); });
        } else if constexpr (!std::is_same_v<Value, keeps_nothing>) {
            if (own.length > 0) {
                const auto place_of = places_in(own, stage.kept.reader);
                for_kept_packs(own, [&](int /*i*/, int j, const scope& values) { add(place_of(j), values); });
            }
        }
        T total = quick::template completed<1>(combined_in_warp<operation>(team, sum));
        if constexpr (quick::may_fail) {
            if (team.any_in_warp(own.length > 0 && !quick::template hold<1>(total))) [[unlikely]] {
                T scaled = identity_of<operation, T>();
                for_packs(own, [&](int j) {
                    const auto at = places_in(own, stage.plain.value)(j);
                    scaled = operation::apply(scaled, combine_lanes<operation, T, N>(at.line.template read<N>(
                                                          at.column, own.fault, contiguous{})));
                });
                scaled = combined_in_warp<operation>(team, scaled);
                // A line's bits must not depend on its neighbours.
                if (!quick::template hold<1>(total)) total = scaled;
            }
        }
        if (const int sharing_warps = (lanes() << grid.sharer_bits) / warp_size; sharing_warps > 1) {
            T* const totals = reinterpret_cast<T*>(of_warps) + (team.thread() & (lanes() - 1));
            const int warp = team.thread() / warp_size;
            if (team.thread() % warp_size < lanes()) totals[warp * lanes()] = total;
            team.barrier();
            total = totals[(warp & -sharing_warps) * lanes()];
            WEFT_NO_UNROLL
            for (int i = 1; i < sharing_warps; ++i)
                total = operation::apply(total, totals[((warp & -sharing_warps) + i) * lanes()]);
            if constexpr (Axis != 0) team.barrier();
        }
        return total;
    }

    template <class Combine, class Team, class T>
    WEFT_KERNEL_FUNCTION T combined_in_warp(const Team& team, T own) const {
        const int end = smaller(lanes() << grid.sharer_bits, int{warp_size});
        WEFT_UNROLL
        for (int bit = 1; bit < warp_size; bit *= 2) {
            if (bit >= end) break;
            if (bit >= lanes()) own = Combine::apply(own, team.from_lane(own, bit));
        }
        // The maximum of two zeros depends on their order.
        return is_addition<Combine> ? own : team.from_lane(own, team.thread() & (end - lanes()));
    }
};

template <int N, int Widest, class... Statements>
auto team_lines_of(const slab_plan& plan, const line_grid& grid, index_fault* faults) {
    auto lowered = kokkos::line_stages_of<Statements...>(plan, kept_values_of<0, Statements...>{},
                                                         std::index_sequence_for<Statements...>{});
    return team_lines<N, kept_packs(N, Widest), last_of<Statements...>::rank, line_axis<Statements...>,
                      line_result_bytes<Statements...>, kept_values_of<0, Statements...>,
                      decltype(lowered.definitions), decltype(lowered.stages)>{grid, lowered.definitions,
                                                                               lowered.stages, faults};
}

}  // namespace weft::detail::kokkos
