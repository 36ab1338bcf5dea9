#pragma once

#include <weft/backends/kokkos/cpu/across_lanes.hpp>
#include <weft/backends/kokkos/cpu/result_stream.hpp>
#include <weft/backends/kokkos/cpu/untracked.hpp>
#include <weft/backends/kokkos/cpu/walk.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace weft::detail::kokkos {

/// How many of a scan's results, in the order in which it finds them, lie side by side in memory.
inline int64_t scanned_run(const kernel& work, const axis_grid& grid) {
    const operand& target = work.operands.back();
    const int64_t line = work.axis == 0 ? grid.extent : grid.width;
    if (target.stride(larger<std::size_t>(1, work.axis)) != line) return line;
    return line * (work.axis == 0 ? work.extent(1) : grid.extent);
}

/// As a line's `prefetch`, for elements that may lie past its end. A gather would have to read an index
/// there.
template <class Line>
void prefetch_arrays([[maybe_unused]] const Line& line, [[maybe_unused]] int64_t j,
                     [[maybe_unused]] int64_t count) {
    if constexpr (is_strided_line<Line>) {
        line.prefetch(j, count);
    } else if constexpr (requires { line.operands; }) {
        line.operands.for_each([&](const auto& each) { prefetch_arrays(each, j, count); });
    }
}

template <int N, class Walk>
class cpu_scan {
public:
    cpu_scan(const cpu_walk<N, Walk>& shared, result_stream& stream) : on_(shared), stream_(stream) {}

    /// Its sums need no high part.
    static constexpr int64_t longest_short_line() {
        return shuffles_lanes<Q, N> ? piece : longest_scanned_run;
    }

    /// Whole lines of at most that length. Each is a unit, which must cost little beside its few terms.
    void scan_short_lines(int64_t first, int64_t last, fault_note& fault) const {
        auto position = start_of_line(first, on_.walk.strand_extents);
        const int64_t length = on_.grid.extent;
        const bool in_packs = shuffles_lanes<Q, N> && length >= 2 * N;  // a single pack would gain nothing
        for (; first < last; ++first, to_next_line(position, on_.walk.strand_extents)) {
            line terms = open_line(on_.walk.value, position, fault);
            const destination results = place_for(position, 0, length, in_packs);
            prefetch_arrays(terms, terms_ahead, length);
            if constexpr (shuffles_lanes<Q, N>) {
                static_assert(2 * N <= longest_scanned_run);
                if (in_packs) {
                    if (scanned_in_packs(terms, length, results, fault)) continue;
                    running<T> scaled{identity_of<combine_op, T>(), identity_of<combine_op, T>()};
                    if constexpr (quick::may_fail) scan_scaled(terms, 0, length, results, scaled, fault);
                    continue;
                }
            }
            scan_few(terms, length, results, fault);
        }
    }

    /// A sum that rescales goes without for as long as its totals are ordinary.
    void scan_line(const axis_unit<Walk::rank>& part, fault_note& fault) const {
        line terms = open_line(on_.walk.value, part.position, fault);
        const T* const earlier = carried(part);
        running<T> scaled{earlier == nullptr ? identity_of<combine_op, T>() : *earlier,
                          identity_of<combine_op, T>()};
        running<Q> plain{unscaled(scaled.high), identity_of<combine_op, Q>()};
        bool is_quick = quick::template hold<1>(scaled.high);
        for (int64_t first = part.first; first < part.last; first += piece) {
            const int64_t last = smaller(part.last, first + piece);
            const destination results = place_for(part.position, first, last - first, shuffles_lanes<Q, N>);
            int64_t j = first;
            if (is_quick) {
                if constexpr (shuffles_lanes<Q, N>) j = scan_packs(terms, j, last, results, plain, fault);
                j = scan_singly(terms, j, last, results, plain, fault);
                if (j == last) continue;
                is_quick = false;
                scaled = {quick::template completed<1>(plain.high), quick::template completed<1>(plain.low)};
            }
            if constexpr (quick::may_fail) scan_scaled(terms, j, last, results, scaled, fault);
        }
    }

    void scan_columns(const axis_unit<Walk::rank>& part, fault_note& fault) const {
        column_packs highs;
        column_packs lows;
        const T* const earlier = carried(part);
        // Without them, the rest has more of the cache.
        const bool has_highs =
            rounds<combine_op, T> && (earlier != nullptr || part.last - part.first > longest_scanned_run);
        on_.for_columns(part, [&]<int M>(int64_t j) {
            const auto nothing = identity_of<combine_op, T, M>();
            (has_highs ? highs : lows).template at<M>(j) =
                earlier == nullptr ? nothing : load_pack<M>(earlier + j);
            if (has_highs) lows.template at<M>(j) = nothing;
        });
        const auto total_at = [&highs, has_highs]<int M>(int64_t j, const pack<T, M>& low) {
            return has_highs ? combine<combine_op, T, M>(highs.template at<M>(j), low) : low;
        };
        const bool stores = on_.walk.stores;
        const auto position_at = [&](int64_t k) { return moved_along(part.position, on_.grid.axis, k); };
        const auto place_at = [&](int64_t k, int64_t j, int64_t count, bool are_packs_in_order) {
            if (!stores) return destination{};
            destination results = place_for(position_at(k), part.column + j, count, are_packs_in_order);
            results.start = j;
            return results;
        };
        const auto step = [&]<int M>(const line& terms, int64_t j, pack<T, M>& low,
                                     const destination& results) {
            low =
                combine<combine_op, T, M>(low, terms.template read<M>(part.column + j, fault, any_strides{}));
            if (stores)
                results.template put<M>(
                    j, on_.walk.result.template finished<M>(total_at.template operator()<M>(j, low)));
        };
        // Narrow lines are taken a batch at a time, down which each pack's total stays in a register.
        const int64_t pitch = on_.walk.target.strides[static_cast<std::size_t>(on_.grid.axis)];
        const int64_t batch = on_.streams && pitch != part.columns ? 0 : widest_piece / part.columns;
        int64_t k = part.first;
        while (batch >= least_scanned_batch && k < part.last) {
            const int64_t count =
                std::min({batch, part.last - k, longest_scanned_run - k % longest_scanned_run});
            std::array<line, longest_scanned_run> lines;  // NOLINT(*-member-init)
            const std::span own(lines.data(), static_cast<std::size_t>(count));
            const destination first = place_at(k, 0, count * part.columns, false);
            for (line& terms : own) terms = open_line(on_.walk.value, position_at(k++), fault);
            on_.for_columns(part, [&]<int M>(int64_t j) {
                auto low = lows.template at<M>(j);
                for (int64_t i = 0; const line& terms : own)
                    step.template operator()<M>(terms, j, low, first.moved(stores ? i++ * pitch : 0));
                if (has_highs && k % longest_scanned_run == 0)
                    carry<combine_op, T, M>(highs.template at<M>(j), low);
                lows.template at<M>(j) = low;
            });
        }
        for (; k < part.last; ++k) {
            line terms = open_line(on_.walk.value, position_at(k), fault);
            // The hardware follows a line only after its first few misses.
            line next = open_line(on_.walk.value, position_at(smaller(k + 1, part.last - 1)), fault);
            const bool carries = has_highs && (k + 1) % longest_scanned_run == 0;
            for (int64_t first = 0; first < part.columns; first += widest_piece) {
                const int64_t last = smaller(part.columns, first + widest_piece);
                const destination results = place_at(k, first, last - first, N > 1);
                const auto add = [&]<int M>(int64_t j) {
                    step.template operator()<M>(terms, j, lows.template at<M>(j), results);
                    if (carries) carry<combine_op, T, M>(highs.template at<M>(j), lows.template at<M>(j));
                };
                int64_t j = first;
                for (; N > 1 && j + N <= last; j += N) {
                    next.prefetch(part.column + j, 1);
                    add.template operator()<N>(j);
                }
                for (; j < last; ++j) add.template operator()<1>(j);
            }
        }
        if (on_.walk.stores) return;
        on_.for_columns(part, [&]<int M>(int64_t j) {
            store_pack<M>(on_.walk.totals + part.total + j,
                          total_at.template operator()<M>(j, lows.template at<M>(j)));
        });
    }

private:
    using T = typename Walk::value_type;
    using Out = typename decltype(Walk::result)::result_type;
    using destination = result_piece<Out>;
    using combine_op = typename Walk::operation;
    using unit = axis_unit<Walk::rank>;
    using line = line_of<decltype(Walk::value), Walk::rank>;
    using quick = quick_terms<T, line>;
    using Q = typename quick::type;

    static constexpr int64_t widest_piece = result_stream::longest_piece / sizeof(Out);

    /// The hardware's prefetcher falls behind a loop that has this much to do.
    static constexpr int64_t terms_ahead = prefetched_bytes / 2 / sizeof(Q);

    /// Of a line. Its packs are added to the low part in turn, which is then carried.
    static constexpr int64_t piece = smaller<int64_t>(widest_piece, longest_scanned_run* N);

    /// See long_sums.hpp.
    template <class Total>
    struct running {
        Total high;
        Total low;
    };

    /// For a tile's packs of columns, and for the single ones after those.
    struct column_packs {
        pack<T, N> packs[cpu_walk<N, Walk>::tile_width / N];
        T singles[N];

        template <int M>
        pack<T, M>& at(int64_t j) {
            if constexpr (M == N) {
                return packs[static_cast<std::size_t>(j) / N];
            } else {
                return singles[static_cast<std::size_t>(j) % N];
            }
        }
    };

    /// For `count` results of a line, from `j` on.
    [[nodiscard]] destination place_for(const per_axis<Walk::rank>& position, int64_t j, int64_t count,
                                        bool are_packs_in_order) const {
        const int64_t stride = on_.walk.target.strides[0];
        Out* const first = on_.walk.target.line_at(position) + j * stride;
        if (!can_stream || !on_.streams || stride != 1) return {first, j, stride, false};
        if (are_packs_in_order && fills_cache_lines<N>(first, count)) return {first, j, 1, true};
        return {stream_.place_for(first, count), j, 1, false};
    }

    template <int M>
    static bool holds(const pack<Q, M>& totals) {
        return quick::template hold<M>(quick::template completed<M>(totals));
    }

    /// Of totals that hold.
    template <int M>
    [[nodiscard]] pack<Out, M> finished(const pack<Q, M>& totals) const {
        if constexpr (quick::may_fail) {
            return convert_pack<Out, Q, M>(totals);
        } else {
            return on_.walk.result.template finished<M>(totals);
        }
    }

    static Q unscaled(const T& total) {
        if constexpr (!quick::may_fail) {
            return total;
        } else if constexpr (is_complex<Q>) {
            return {total.x, total.z};
        } else {
            return total.x;
        }
    }

    /// The totals before a unit, or null. A tile is one chunk, and has only those that it starts from.
    [[nodiscard]] const T* carried(const unit& part) const {
        const bool is_tile = on_.grid.chunks == 1;
        if (!on_.walk.stores || on_.walk.totals == nullptr || (!is_tile && part.first == 0)) return nullptr;
        return on_.walk.totals + part.total - (is_tile ? 0 : on_.grid.width);
    }

    /// The running totals of a pack's lanes. `before` has the total so far in every lane, and takes in the
    /// pack.
    static pack<Q, N> scanned_after(pack<Q, N>& before, const pack<Q, N>& values) {
        const auto own = scanned_lanes<combine_op, Q, N>(values);
        const auto sums = combine<combine_op, Q, N>(before, own);
        before = combine<combine_op, Q, N>(before, last_lane_everywhere<N>(own));
        return sums;
    }

    /// Of a short line. False, with nothing stored, if its totals do not hold.
    bool scanned_in_packs(const line& terms, int64_t length, const destination& results,
                          fault_note& fault) const {
        const auto nothing = identity_of<combine_op, Q, N>();
        pack<Q, N> totals[piece / N];  // the target may be the operand
        auto before = nothing;
        bool hold = true;
        const auto scanned = [&](const pack<Q, N>& values) {
            const auto sums = scanned_after(before, values);
            hold &= holds<N>(sums);
            return sums;
        };
        const auto read = [&](int64_t j) {
            return quick::template read<N>(terms, untracked(j), fault, any_strides{});
        };
        const int64_t packs = length / N;
        for (int64_t i = 0; i != packs; ++i) totals[i] = scanned(read(i * N));
        if (const int64_t rest = length - packs * N; rest != 0) {
            // It overlaps the last whole pack, which is stored over it.
            const auto ending = scanned(lanes_from<N>(N - rest, read(length - N), nothing));
            if (hold) results.template put<N>(length - N, finished<N>(ending));
        }
        for (int64_t i = 0; hold && i != packs; ++i) results.template put<N>(i * N, finished<N>(totals[i]));
        return hold;
    }

    /// Of a line that is no longer than a run.
    void scan_few(const line& terms, int64_t length, const destination& results, fault_note& fault) const {
        std::array<Q, longest_scanned_run> kept;  // NOLINT(*-member-init): the target may be the operand
        Q total = identity_of<combine_op, Q>();
        for (int64_t j = 0; j < length; ++j) {
            const Q term = quick::template read<1>(terms, j, fault, any_strides{});
            if constexpr (quick::may_fail) kept[static_cast<std::size_t>(j)] = term;
            total = combine_op::apply(total, term);
            results.template put<1>(j, finished<1>(total));
        }
        // A sum that has overflowed stays so.
        if (holds<1>(total)) return;
        T scaled = identity_of<combine_op, T>();
        for (int64_t j = 0; j < length; ++j) {
            scaled =
                combine_op::apply(scaled, quick::template completed<1>(kept[static_cast<std::size_t>(j)]));
            results.template put<1>(j, on_.walk.result.template finished<1>(scaled));
        }
    }

    /// Stops before totals that do not hold, and returns where.
    int64_t scan_packs(const line& terms, int64_t j, int64_t last, const destination& results,
                       running<Q>& total, fault_note& fault) const {
        const auto highs = splat<N>(total.high);
        auto lows = splat<N>(total.low);
        for (; j + N <= last; j += N) {
            prefetch_arrays(terms, j + terms_ahead, 1);
            auto next = lows;
            const auto totals = combine<combine_op, Q, N>(
                highs,
                scanned_after(next, quick::template read<N>(terms, untracked(j), fault, any_strides{})));
            if (!holds<N>(totals)) break;
            results.template put<N>(j, finished<N>(totals));
            lows = next;
        }
        total.low = lane_of<Q, N>(lows, 0);
        carry<combine_op, Q, 1>(total.high, total.low);
        return j;
    }

    /// Likewise.
    int64_t scan_singly(const line& terms, int64_t j, int64_t last, const destination& results,
                        running<Q>& total, fault_note& fault) const {
        for (; j < last; ++j) {
            const Q low =
                combine_op::apply(total.low, quick::template read<1>(terms, j, fault, any_strides{}));
            const Q sum = combine_op::apply(total.high, low);
            if (!holds<1>(sum)) break;
            results.template put<1>(j, finished<1>(sum));
            total.low = low;
            if ((j + 1) % longest_scanned_run == 0) carry<combine_op, Q, 1>(total.high, total.low);
        }
        return j;
    }

    void scan_scaled(const line& terms, int64_t j, int64_t last, const destination& results,
                     running<T>& total, fault_note& fault) const {
        for (; j < last; ++j) {
            total.low = combine_op::apply(total.low, terms.template read<1>(j, fault, any_strides{}));
            results.template put<1>(
                j, on_.walk.result.template finished<1>(combine_op::apply(total.high, total.low)));
            if ((j + 1) % longest_scanned_run == 0) carry<combine_op, T, 1>(total.high, total.low);
        }
    }

    const cpu_walk<N, Walk>& on_;
    result_stream& stream_;
};

}  // namespace weft::detail::kokkos
