#pragma once

#include <weft/backends/kokkos/cpu/across_lanes.hpp>
#include <weft/backends/kokkos/cpu/elements.hpp>
#include <weft/backends/kokkos/kernel/line_stages.hpp>
#include <weft/backends/kokkos/kernel/quick_terms.hpp>

#include <array>
#include <utility>

// A thread takes a line or a few at a time through all of a kernel's stages: see
// detail/runtime/whole_lines.hpp. Its loads, arithmetic and stores then overlap those of the next, which a
// slab's do not.

namespace weft::detail::kokkos {

/// Loading an array again takes no longer than loading a copy.
template <class... Stages>
using cpu_kept_values = kept_values_of<least_kept_cost, Stages...>;

template <class Stage, int N>
concept has_simd_totals = !reduces_axis<Stage> || shuffles_lanes<quick_type_of<Stage>, N>;

template <class... Stages>
concept cpu_takes_whole_lines = may_take_whole_lines<Stages...> && line_axis<Stages...> == 0 &&
                                (has_simd_totals<Stages, line_pack<register_bytes, Stages...>> && ...);

/// Lines have N elements or more, and their last pack overlaps the one before.
template <int N, int ResultBytes, class Kept, class Lowered>
class cpu_lines;

template <int N, int ResultBytes, class... Kept, class Lowered>
class cpu_lines<N, ResultBytes, type_list<Kept...>,
                Lowered> {  // NOLINT(*-member-init): values are kept before they are read
public:
    /// `ahead` elements past each that it loads, it asks for another.
    cpu_lines(const Lowered& lowered, int length, int64_t ahead, bool streams)
        : lowered_(lowered), length_(length), ahead_(ahead), streams_(streams) {}

    using kept_bundle = bundle<pack<kernel_element<typename Kept::node_type>, N>...>;

    /// Takes up to N lines from `start` on through each stage in turn, since each of a short line's steps
    /// waits for the last.
    template <std::size_t Rank, std::size_t... S>
    void run(const per_axis<Rank>& start, int count, kept_bundle* kept, fault_note& fault,
             std::index_sequence<S...> /*stages*/) const {
        alignas(32) std::byte results[N][sizeof...(S) * ResultBytes];
        group lines{{}, count, (length_ - 1) / N + 1, results[0], sizeof results[0], kept};
        for (std::size_t axis = 1; axis != Rank; ++axis) lines.start.corner[axis] = start[axis];
        (run_stage<S>(item_of<S>(lowered_.stages), lines, fault), ...);
    }

private:
    using scope = binding<kept_name, kept_bundle, may_stream>;

    struct group {
        per_axis<in_slab> start;
        int count;
        int packs;  ///< in a line
        std::byte* results;
        int result_bytes;  ///< of a line
        kept_bundle* kept;

        [[nodiscard]] per_axis<in_slab> position_of(int line) const {
            per_axis<in_slab> position = start;
            position.corner[1] += line;
            position.room = results + line * result_bytes;
            return position;
        }
    };

    /// Gives a function that keeps the values of a pack which this stage defines, and then calls `use(j,
    /// scope)`.
    template <std::size_t Stage, std::size_t... K>
    auto keeper(const per_axis<in_slab>& position, kept_bundle* kept, fault_note& fault,
                std::index_sequence<K...> /*kept*/) const {
        [[maybe_unused]] const auto open = [&]<std::size_t Own, bool IsDue>(
                                               std::integral_constant<std::size_t, Own> /*own*/,
                                               std::bool_constant<IsDue> /*due*/) {
            if constexpr (IsDue) {
                return open_line(item_of<Own>(lowered_.definitions).reader, position, fault);
            } else {
                return keeps_nothing{};
            }
        };
        return [this, kept, &fault,
                lines = make_bundle(open(std::integral_constant<std::size_t, K>{},
                                         std::bool_constant<Kept::stage == Stage>{})...)](int number, int j,
                                                                                          const auto& use) {
            const may_stream root{streams_};
            scope values{kept[number], root};
            [[maybe_unused]] const auto define = [&]<class Line>(const Line& line, auto& in_scope,
                                                                 auto& for_later) {
                if constexpr (!std::is_same_v<Line, keeps_nothing>)
                    for_later = in_scope = line.template read<N>(j, fault, values);
            };
            (define(item_of<K>(lines), item_of<K>(values.value), item_of<K>(kept[number])), ...);
            return use(j, values);
        };
    }

    /// The later stages find their operands in the cache, which would leave the memory idle. So they ask for
    /// the first one's next lines.
    template <std::size_t Stage>
    auto asking_ahead([[maybe_unused]] const per_axis<in_slab>& position,
                      [[maybe_unused]] fault_note& fault) const {
        if constexpr (Stage == 0) {
            return [](int /*j*/) {};
        } else {
            return [this, first = open_line(item_of<0>(lowered_.stages).plain.value, position, fault)](
                       int j) { first.prefetch(j + ahead_, 1); };
        }
    }

    template <std::size_t Stage, class Plain>
    void run_stage(const line_stage<Plain, keeps_nothing>& /*repeat*/, const group& /*lines*/,
                   fault_note& /*fault*/) const {}

    template <std::size_t Stage, class Plain, class Value>
    void run_stage(const line_stage<Plain, Value>& stage, const group& lines, fault_note& fault) const {
        if constexpr (std::is_void_v<typename Plain::value_type>) {
            for (int line = 0; line < lines.count; ++line)
                store_line<Stage>(stage, lines.position_of(line), lines.kept + line * lines.packs, fault);
        } else {
            reduce_lines<Stage>(stage, lines, fault);
        }
    }

    template <std::size_t Stage, class Lowering>
    void store_line(const Lowering& stage, const per_axis<in_slab>& position, kept_bundle* kept,
                    fault_note& fault) const {
        auto at_pack = keeper<Stage>(position, kept, fault, std::index_sequence_for<Kept...>{});
        auto value = open_line(stage.kept.reader, position, fault);
        auto ask_for = asking_ahead<Stage>(position, fault);
        const int last = (length_ - 1) / N;
        auto target = stage.plain.open(position, fault).target;
        const auto read = [&](int j, const scope& values) {
            ask_for(j);
            return value.template read<N>(j, fault, values);
        };
        ask_for(length_ - 1);
        // Before any store, which may overwrite what it reads.
        const auto end = at_pack(last, length_ - N, read);
        for (int number = 0; number < last; ++number)
            target.template put<N>(number * N, fault, may_stream{streams_},
                                   at_pack(number, number * N, read));
        target.template put<N>(length_ - N, fault, may_stream{streams_}, end);
    }

    /// The lines' totals are found and finished together.
    template <std::size_t Stage, class Plain, class Value>
    void reduce_lines(const line_stage<Plain, Value>& stage, const group& lines, fault_note& fault) const {
        using T = typename Plain::value_type;
        using Out = typename decltype(Plain::result)::result_type;
        using operation = typename Plain::operation;
        using quick = quick_terms<T, line_of<Value, in_slab>>;
        using Q = typename quick::type;
        const auto nothing = identity_of<operation, Q, N>();
        const int last = lines.packs - 1;
        pack<Q, N> packs[N];
        for (int line = 0; line < lines.count; ++line) {
            auto position = lines.position_of(line);
            auto at_pack = keeper<Stage>(position, lines.kept + line * lines.packs, fault,
                                         std::index_sequence_for<Kept...>{});
            auto value = open_line(stage.kept.reader, position, fault);
            auto ask_for = asking_ahead<Stage>(position, fault);
            const auto read = [&](int j, const scope& values) {
                ask_for(j);
                return quick::template read<N>(value, j, fault, values);
            };
            // Two sums take turns, so that neither waits for its last addition.
            auto other = nothing;
            auto sums = nothing;
            for (int number = 0; number < last; ++number)
                other =
                    std::exchange(sums, combine<operation, Q, N>(other, at_pack(number, number * N, read)));
            other = combine<operation, Q, N>(
                other, lanes_from<N>(last * N - (length_ - N), at_pack(last, length_ - N, read), nothing));
            packs[line] = combine<operation, Q, N>(sums, other);
        }
        for (int line = lines.count; lines.count > 1 && line < N; ++line) packs[line] = packs[0];
        const auto totals = quick::template completed<N>(combine<operation, Q, N>(
            nothing, lines.count == 1 ? splat<N>(combine_lanes<operation, Q, N>(packs[0]))
                                      : totals_of_each<operation, Q, N>(packs)));
        const auto finished = stage.plain.result.template finished<N>(totals);
        for (int line = 0; line < lines.count; ++line)
            store_pack<1>(stage.plain.target.place_of(lines.position_of(line)).element(0),
                          lane_of<Out, N>(finished, line));
        if (quick::template hold<N>(totals)) [[likely]] {
            return;
        }
        for (int line = 0; line < lines.count; ++line) {
            auto position = lines.position_of(line);
            if (!quick::template hold<1>(lane_of<T, N>(totals, line)))
                stage.plain.store(position, 0,
                                  scaled_sum<operation, T, N>(open_line(stage.plain.value, position, fault),
                                                              0, length_, fault));
        }
    }

    const Lowered& lowered_;
    int length_;
    int64_t ahead_;
    bool streams_;
};

template <class... Statements>
[[gnu::noinline]] auto cpu_line_stages(const slab_plan& plan) {
    return kokkos::line_stages_of<Statements...>(plan, cpu_kept_values<Statements...>{},
                                                 std::index_sequence_for<Statements...>{});
}

inline int64_t lines_together(int64_t length, int pack) {
    return std::clamp<int64_t>(packs_together / divide_up(length, pack), 1, pack);
}

/// Consecutive lines. With none, it only says whether the stages can take them.
struct line_range {
    int64_t first = 0;
    int64_t count = 0;
    int64_t ahead = 0;
    bool streams = false;
    index_fault* faults = nullptr;
};

template <class... Statements>
[[gnu::flatten, gnu::noinline]] bool run_lines(const slab_plan& plan, const line_range& range) {
    constexpr int N = line_pack<register_bytes, Statements...>;
    constexpr std::size_t rank = last_of<Statements...>::rank;
    const auto lowered = cpu_line_stages<Statements...>(plan);
    const auto extents = extents_of<rank>(plan.last());
    if (!lowered.all_apply || extents[0] < N || extents[0] > N * most_kept_packs) return false;

    using lines_type = cpu_lines<N, line_result_bytes<Statements...>, cpu_kept_values<Statements...>,
                                 std::remove_const_t<decltype(lowered)>>;
    const lines_type lines(lowered, static_cast<int>(extents[0]), range.ahead, range.streams);
    typename lines_type::kept_bundle kept[most_kept_packs];
    fault_note fault;
    auto start = start_of_line(range.first, extents);
    const int64_t together = lines_together(extents[0], N);
    for (int64_t left = range.count; left != 0; to_next_line(start, extents)) {
        const int64_t count = std::min({together, left, extents[1] - start[1]});
        lines.run(start, static_cast<int>(count), kept, fault, std::index_sequence_for<Statements...>{});
        start[1] += count - 1;
        left -= count;
    }
    fault.report(range.faults);
    return true;
}

/// False, with nothing done, unless the plan has such lines.
bool ran_by_lines(const slab_plan& plan, int result_bytes, bool (*run)(const slab_plan&, const line_range&));

#if WEFT_DEFINITIONS

/// Only the last stage has a target in memory, which the others may read. Only the first reads from there.
inline memory_habits habits_of(const slab_plan& plan, std::size_t number) {
    const kernel& own = *plan.stages()[number].work;
    memory_habits habits = habits_of(own);
    for (const slab_stage& stage : plan.stages())
        habits.streams =
            habits.streams && &own == &plan.last() && !reads_from(*stage.work, own.operands.back());
    if (number > 0) habits.from_memory = 0;
    return habits;
}

WEFT_OUT_OF_LINE bool ran_by_lines(const slab_plan& plan, int result_bytes,
                                   bool (*run)(const slab_plan&, const line_range&)) {
    if (!has_whole_lines(plan) || !has_contiguous_stages(plan)) return false;
    place_line_results(plan, result_bytes);
    if (!run(plan, {})) return false;

    const kernel& last = plan.last();
    const operand& lead = plan.stages().front().largest_operand();
    const int64_t lines = last.positions() / last.extent(0);
    const int64_t together = divide_up(block_size, last.extent(0));
    const bool streams = !last.walks_axis() && habits_of(plan, plan.stages().size() - 1).streams &&
                         streams_directly(last, last.operands.back());
    const int64_t line_bytes = last.extent(0) * lead.element_bytes();
    const line_range all{0, lines, lead.stride(1) * larger<int64_t>(1, prefetched_bytes / line_bytes),
                         streams, fault_log<backend::cpu>::of_this_thread().record().address()};
    run_kernel_blocks("weft::lines", divide_up(lines, together), last, {},
                      [&](int64_t block, void* /*totals*/) {
                          line_range own = all;
                          own.first = block * together;
                          own.count = smaller(together, lines - own.first);
                          run(plan, own);
                      });
    return true;
}

#endif

}  // namespace weft::detail::kokkos
