#pragma once

#include <weft/backends/kokkos/cpu/across_lanes.hpp>
#include <weft/backends/kokkos/cpu/extremes.hpp>
#include <weft/backends/kokkos/cpu/narrow_integers.hpp>
#include <weft/backends/kokkos/cpu/side_by_side.hpp>
#include <weft/backends/kokkos/cpu/untracked.hpp>
#include <weft/backends/kokkos/cpu/walk.hpp>

namespace weft::detail::kokkos {

/// A reduction along the lines.
template <int N, bool GathersLines, class Walk>
class line_reduction {
public:
    explicit line_reduction(const cpu_walk<N, Walk>& shared) : on_(shared) {}

    /// No lane of its sum has more terms than a run of `running_total`.
    static constexpr int64_t longest_short_line = 32 * N;

    /// Each is a unit, which must cost little beside its few terms.
    void reduce_short_lines(int64_t first, int64_t last, fault_note& fault) const {
        auto position = start_of_line(first, on_.walk.strand_extents);
        if constexpr (shuffles_lanes<Q, N> && !search::applies) {
            for (; on_.grid.extent >= N && first < last; first += N)
                reduce_side_by_side(position, first, static_cast<int>(smaller<int64_t>(N, last - first)),
                                    fault);
        }
        for (; first < last; ++first, to_next_line(position, on_.walk.strand_extents)) {
            prefetch_after(first, 0);
            on_.ahead.passed(on_.grid.extent * on_.term_bytes);
            line terms = open_line(on_.walk.value, position, fault);
            on_.finish({position, 0, 0, 0, 1, first}, 0,
                       searches(on_.grid.extent) ? searched(terms, 0, on_.grid.extent, fault)
                                                 : short_total(terms, on_.grid.extent, fault));
        }
    }

    void reduce_line(const axis_unit<Walk::rank>& part, fault_note& fault) const {
        if constexpr (Walk::rank == 2) prefetch_after(part.position[1], part.first);
        on_.ahead.passed((part.last - part.first) * on_.term_bytes);
        line terms = open_line(on_.walk.value, part.position, fault);
        if (searches(part.last - part.first))
            return on_.finish(part, 0, searched(terms, part.first, part.last, fault));

        pairwise_total<combine_op, T> runs;
        int64_t rest = part.first;
        if constexpr (constexpr int M = narrow::length; M > 0) {
            const side_by_side order(part.last - part.first, M);
            auto sums = identity_of<combine_op, T, N>();
            for (int64_t j = part.first; j != part.first + order.end; j += order.step) {
                for (int run = 0; run != side_by_side::runs; ++run)
                    sums += narrow::along(terms, untracked(j + run * order.apart), fault);
            }
            runs.add(combine_lanes<combine_op, T, N>(sums));
            rest += order.covered;
        } else if constexpr (N > 1) {
            const side_by_side order(part.last - part.first, N);
            pairwise_total<combine_op, Q> quick_runs;
            running_total<combine_op, Q, N> all(quick_runs);
            const bool asks_ahead = on_.lines_ahead > 0 && order.apart == N;
            const auto add_runs = [&]<class Scope>(Scope scope) {
                constexpr bool is_plain = std::is_same_v<Scope, contiguous>;
                [[maybe_unused]] line next = is_plain ? terms : line_after(part.position);
                for (int64_t j = part.first; j != part.first + order.end; j += order.step) {
                    if (!is_plain && asks_ahead) next.prefetch(untracked(j), side_by_side::runs * N);
                    auto sums = identity_of<combine_op, Q, N>();
                    for (int run = 0; run != side_by_side::runs; ++run) {
                        const int64_t own = j + run * order.apart;
                        sums = combine<combine_op, Q, N>(
                            sums,
                            quick::template read<N>(terms, is_plain ? own : untracked(own), fault, scope));
                    }
                    all.template add<N>(sums);
                }
            };
            on_.is_contiguous && !asks_ahead ? add_runs(contiguous{}) : add_runs(any_strides{});
            if (const T total = quick::template completed<1>(all.take()); quick::template hold<1>(total)) {
                runs.add(total);
                rest += order.covered;
            }
        }
        for (; rest < part.last; rest += longest_short_line)
            runs.add(scaled_sum<combine_op, T, N>(terms, rest, smaller(part.last, rest + longest_short_line),
                                                  fault));
        on_.finish(part, 0, runs.take());
    }

private:
    using T = typename Walk::value_type;
    using combine_op = typename Walk::operation;
    using line = line_of<decltype(Walk::value), Walk::rank>;
    using quick = quick_terms<T, line>;
    using Q = typename quick::type;
    using search = extreme_search<combine_op, line, N>;
    using narrow = narrow_integers<combine_op, line, N>;

    /// The hardware follows a gathered line only after its first few misses.
    void prefetch_after([[maybe_unused]] int64_t row, [[maybe_unused]] int64_t first) const {
        if constexpr (GathersLines && Walk::rank == 2) {
            constexpr int64_t most_elements = 512 / sizeof(T);
            if (row + lines_ahead >= on_.grid.strands) return;
            fault_note ignored;
            open_line(on_.walk.value, start_of_row(row + lines_ahead), ignored)
                .prefetch(first, smaller(on_.grid.extent - first, most_elements));
        }
    }

    /// The one to prefetch, or the last along the next axis.
    [[nodiscard]] line line_after(per_axis<Walk::rank> position) const {
        fault_note ignored;
        if constexpr (Walk::rank > 1)
            position[1] = smaller(position[1] + on_.lines_ahead, on_.walk.strand_extents[1] - 1);
        return open_line(on_.walk.value, position, ignored);
    }

    static T short_total(const line& terms, int64_t length, fault_note& fault) {
        if (quick::may_fail && length < 2 * N) {
            Q sum = identity_of<combine_op, Q>();
            for (int64_t j = 0; j < length; ++j)
                sum = combine_op::apply(sum, quick::template read<1>(terms, j, fault, any_strides{}));
            if (const T total = quick::template completed<1>(sum); quick::template hold<1>(total))
                return total;
        }
        return scaled_sum<combine_op, T, N>(terms, 0, length, fault);
    }

    /// Of a line of N elements or more. Its last pack overlaps the one before.
    pack<Q, N> quick_sums(const line& terms, fault_note& fault) const {
        const auto nothing = identity_of<combine_op, Q, N>();
        const int64_t last_pack = on_.grid.extent - N;
        auto sums = nothing;
        int64_t j = 0;
        if constexpr (constexpr int M = narrow::length; M > 0) {
            for (; j + M <= on_.grid.extent; j += M) sums += narrow::along(terms, untracked(j), fault);
        }
        for (; on_.is_contiguous && j <= last_pack; j += N)
            sums = combine<combine_op, Q, N>(sums, quick::template read<N>(terms, j, fault, contiguous{}));
        for (; j < on_.grid.extent; j += N) {
            auto values = quick::template read<N>(terms, smaller(j, last_pack), fault, any_strides{});
            if (j > last_pack) values = lanes_from<N>(j - last_pack, values, nothing);
            sums = combine<combine_op, Q, N>(sums, values);
        }
        return sums;
    }

    /// The totals of up to N lines are found and stored together. It moves `position` past them.
    void reduce_side_by_side(per_axis<Walk::rank>& position, int64_t number, int count,
                             fault_note& fault) const {
        const per_axis<Walk::rank> start = position;
        pack<Q, N> packs[N];
        for (int i = 0; i < count; ++i, to_next_line(position, on_.walk.strand_extents)) {
            prefetch_after(number + i, 0);
            on_.ahead.passed(on_.grid.extent * on_.term_bytes);
            packs[i] = quick_sums(open_line(on_.walk.value, position, fault), fault);
        }
        for (int i = count; i < N; ++i) packs[i] = packs[0];
        const auto totals = quick::template completed<N>(totals_of_each<combine_op, Q, N>(packs));
        const bool hold = quick::template hold<N>(totals);
        if constexpr (Walk::rank > 1) {
            if (hold && count == N && on_.walk.stores && start[1] + N <= on_.walk.strand_extents[1])
                return on_.template store_results<N>(on_.walk.target.line_at(start),
                                                     on_.walk.target.strides[1], totals);
        }
        auto each = start;
        for (int i = 0; i < count; ++i, to_next_line(each, on_.walk.strand_extents)) {
            T total = lane_of<T, N>(totals, i);
            if (!quick::template hold<1>(total))
                total = scaled_sum<combine_op, T, N>(open_line(on_.walk.value, each, fault), 0,
                                                     on_.grid.extent, fault);
            on_.finish({each, 0, 0, 0, 1, number + i}, 0, total);
        }
    }

    [[nodiscard]] bool searches(int64_t length) const {
        return search::applies && on_.is_contiguous && length >= N;
    }

    static T searched([[maybe_unused]] const line& terms, [[maybe_unused]] int64_t first,
                      [[maybe_unused]] int64_t last, [[maybe_unused]] fault_note& fault) {
        if constexpr (search::applies) {
            return search::along_line(terms, first, last, fault);
        } else {
            return {};
        }
    }

    const cpu_walk<N, Walk>& on_;
};

}  // namespace weft::detail::kokkos
