#pragma once

#include <weft/backends/kokkos/cpu/extremes.hpp>
#include <weft/backends/kokkos/cpu/narrow_integers.hpp>
#include <weft/backends/kokkos/cpu/walk.hpp>

#include <array>
#include <span>

namespace weft::detail::kokkos {

/// A reduction across the lines. It `IsLong` if its terms take gathers or much arithmetic.
template <int N, bool IsLong, class Walk>
class column_reduction {
public:
    explicit column_reduction(const cpu_walk<N, Walk>& shared) : on_(shared) {}

    void reduce(const axis_unit<Walk::rank>& part, fault_note& fault) const {
        if constexpr (search::applies) {
            search::template down_columns<tile_width>(
                [&](int64_t k) { return line_at(part, part.first + k, fault); }, part.last - part.first,
                part.column, part.columns, fault, [&](int64_t j, T found) { on_.finish(part, j, found); });
        } else {
            totals_type totals;
            unit rest = part;
            for (bool is_quick = on_.is_contiguous;; is_quick = false) {
                const int64_t finished = add_lines(rest, is_quick, totals, fault);
                bool hold = true;
                on_.for_columns(
                    rest,
                    [&]<int M>(int64_t j) {
                        hold &= M == 1 || quick::template hold<M>(totals.template get<M>(j));
                    },
                    is_quick ? finished : rest.columns);
                if (hold) {
                    return on_.for_columns(
                        rest,
                        [&]<int M>(int64_t j) {
                            on_.template finish_columns<M>(rest, rest.position, j, totals.template get<M>(j));
                        },
                        finished);
                }
                rest.column += finished;
                rest.columns -= finished;
                rest.total += finished;
            }
        }
    }

private:
    using T = typename Walk::value_type;
    using combine_op = typename Walk::operation;
    using unit = axis_unit<Walk::rank>;
    using line = line_of<decltype(Walk::value), Walk::rank>;
    using quick = quick_terms<T, line>;
    using Q = typename quick::type;
    using search = extreme_search<combine_op, line, N>;
    using narrow = narrow_integers<combine_op, line, N>;

    static constexpr int64_t tile_width = cpu_walk<N, Walk>::tile_width;
    using totals_type = column_totals<T, tile_width>;
    using narrow_totals = std::array<typename narrow::column_sums,
                                     narrow::width == 0 ? 0 : tile_width / larger(narrow::width, 1)>;

    line line_at(const unit& part, int64_t k, fault_note& fault) const {
        return open_line(on_.walk.value, moved_along(part.position, on_.grid.axis, k), fault);
    }

    /// The packs that are taken together from contiguous lines, which share the cost of finding each line.
    static constexpr int together = IsLong ? 1 : 4;

    /// A few lines are combined in registers before they meet the totals, which rounds less and stores less.
    /// Returns how many columns it has finished as well.
    int64_t add_lines(const unit& part, bool is_quick, totals_type& totals, fault_note& fault) const {
        constexpr int64_t batch = lines_in_batch;
        constexpr int64_t block = together * N;
        const int64_t terms = part.last - part.first;
        const int64_t in_blocks = N > 1 && narrow::width == 0 && is_quick ? part.columns / block * block : 0;
        on_.for_columns(
            part, [&]<int M>(int64_t j) { totals.template set<M>(j, identity_of<combine_op, T, M>()); },
            terms > 0 ? in_blocks : 0);
        std::array<line, batch> lines;  // NOLINT(*-member-init)
        std::array<line, batch> next;   // NOLINT(*-member-init)
        // An odd distance keeps a batch's lines in different sets of the cache.
        const int64_t apart = on_.spreads_batches && terms >= batch ? (terms / batch - 1) | 1 : 0;
        narrow_totals narrow_sums;  // NOLINT(*-member-init)
        int64_t finished = 0;
        for (int64_t number = 0; number * batch < terms; ++number) {
            const int64_t k = part.first + (number < apart ? number : number * batch);
            const int64_t step = number < apart ? apart : 1;
            std::size_t count = 0;
            for (int64_t own = k; own < smaller(part.last, k + batch * step); own += step)
                lines[count++] = line_at(part, own, fault);
            std::size_t asked = 0;
            fault_note ignored;
            for (int64_t own = k + on_.lines_ahead;
                 on_.lines_ahead > 0 && asked != batch && own < on_.grid.extent; own += step)
                next[asked++] = line_at(part, own, ignored);
            const std::span<const line> own(lines.data(), count);
            bool finishes =
                (number + 1) * batch >= terms && on_.walk.stores && on_.walk.target.strides[0] == 1;
            for (int64_t j = 0; j != part.columns;) {
                const int64_t last = smaller(part.columns, j + on_.columns_between_asks);
                on_.ahead.passed(std::ssize(own) * (last - j) * on_.term_bytes);
                for (int64_t column = j; asked != 0 && column < last; column += on_.columns_in_cache_line) {
                    for (std::size_t i = 0; i < asked; ++i) next[i].prefetch(part.column + column, 1);
                }
                if constexpr (narrow::width > 0) {
                    j = add_narrow(own, part, number, j, last, narrow_sums, totals, fault);
                } else if constexpr (N > 1) {
                    auto* const results =
                        finishes ? on_.walk.target.line_at(part.position) + part.column : nullptr;
                    for (const int64_t end = smaller(last, in_blocks); j < end; j += block) {
                        finishes &= added_block(own, part.column + j, fault, number == 0, totals, j);
                        for (; finishes && finished < j + block; finished += N)
                            on_.template store_results<N>(results + finished, 1,
                                                          totals.template get<N>(finished));
                    }
                }
                if constexpr (N > 1) {
                    for (; j + N <= last; j += N)
                        add_pack<N>(own, part.column, j, fault, totals, any_strides{});
                }
                for (; j < last; ++j) add_pack<1>(own, part.column, j, fault, totals, contiguous{});
            }
        }
        return finished;
    }

    /// Adds batch `number` to the narrow sums, and those to the totals before they could overflow. Returns
    /// where it stopped.
    static int64_t add_narrow(std::span<const line> lines, const unit& part, int64_t number, int64_t j,
                              int64_t last, narrow_totals& sums, totals_type& totals, fault_note& fault) {
        constexpr int M = narrow::width;
        constexpr int64_t batches = most_narrow_terms / lines_in_batch;
        const bool starts = number % batches == 0;
        const bool ends =
            (number + 1) % batches == 0 || (number + 1) * lines_in_batch >= part.last - part.first;
        for (; j < last && part.columns >= M; j = smaller(last, j + M)) {
            const int64_t start = smaller(j, part.columns - M);  // the last block overlaps
            auto& kept = sums[static_cast<std::size_t>(j / M)];
            kept = narrow::across(lines, part.column + start, fault,
                                  starts ? typename narrow::column_sums{} : kept);
            if (ends) narrow::add_to_totals(kept, j - start, totals.from(start));
        }
        return j;
    }

    template <int M, class Scope>
    static void add_pack(std::span<const line> lines, int64_t column, int64_t j, fault_note& fault,
                         totals_type& totals, Scope scope) {
        auto sum = identity_of<combine_op, T, M>();
        for (const line& terms : lines)
            sum = combine<combine_op, T, M>(sum, terms.template read<M>(column + j, fault, scope));
        totals.template set<M>(j, combine<combine_op, T, M>(totals.template get<M>(j), sum));
    }

    /// Returns whether the quick sums hold so far.
    static bool added_block(std::span<const line> lines, int64_t column, fault_note& fault, bool is_first,
                            totals_type& totals, int64_t j) {
        pack<Q, N> plain[together];
        for (auto& each : plain) each = identity_of<combine_op, Q, N>();
        for (const line& terms : lines) {
            WEFT_UNROLL
            for (int i = 0; i < together; ++i)
                plain[i] = combine<combine_op, Q, N>(
                    plain[i], quick::template read<N>(terms, column + i * N, fault, contiguous{}));
        }
        bool hold = true;
        WEFT_UNROLL
        for (int i = 0; i < together; ++i) {
            auto sum = quick::template completed<N>(plain[i]);
            if (!is_first) sum = combine<combine_op, T, N>(totals.template get<N>(j + i * N), sum);
            totals.template set<N>(j + i * N, sum);
            hold &= quick::template hold<N>(sum);
        }
        return hold;
    }

    const cpu_walk<N, Walk>& on_;
};

}  // namespace weft::detail::kokkos
