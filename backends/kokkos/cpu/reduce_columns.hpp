#pragma once

#include <weft/backends/kokkos/cpu/extremes.hpp>
#include <weft/backends/kokkos/cpu/narrow_integers.hpp>
#include <weft/backends/kokkos/cpu/walk.hpp>

#include <array>

namespace weft::detail::kokkos {

/// A reduction across the lines.
template <int N, class Walk>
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
            for (bool is_quick = on_.is_contiguous, is_done = false; !is_done; is_quick = false) {
                add_lines(part, is_quick, totals, fault);
                is_done = true;
                if (!is_quick) break;
                on_.for_columns(part, [&]<int M>(int64_t j) {
                    is_done &= M == 1 || quick::template hold<M>(totals.template get<M>(j));
                });
            }
            on_.for_columns(part, [&]<int M>(int64_t j) {
                on_.template finish_columns<M>(part, part.position, j, totals.template get<M>(j));
            });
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

    line line_at(const unit& part, int64_t k, fault_note& fault) const {
        return open_line(on_.walk.value, moved_along(part.position, on_.grid.axis, k), fault);
    }

    /// A few lines are combined in registers before they meet the totals, which rounds less and stores less.
    void add_lines(const unit& part, bool is_quick, totals_type& totals, fault_note& fault) const {
        constexpr int64_t batch = lines_in_batch;
        on_.for_columns(
            part, [&]<int M>(int64_t j) { totals.template set<M>(j, identity_of<combine_op, T, M>()); });
        std::array<line, batch> lines{};
        std::array<line, batch> next;  // NOLINT(*-member-init)
        // An odd distance keeps a batch's lines in different sets of the cache.
        const int64_t apart = on_.spreads_batches && part.last - part.first >= batch
                                  ? ((part.last - part.first) / batch - 1) | 1
                                  : 0;
        for (int64_t number = 0; part.first + number * batch < part.last; ++number) {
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
            int64_t first = 0;
            if constexpr (constexpr int M = narrow::width; M > 0) {
                for (; first + M <= part.columns; first += M) {
                    for (std::size_t i = 0; i < asked && first % cache_line == 0; ++i)
                        next[i].prefetch(part.column + first, cache_line);
                    narrow::across({lines.data(), count}, part.column + first, fault, totals.from(first));
                }
            }
            for_packs<N>(
                first, part.columns, is_quick, [&]<class Scope>(int64_t j, auto length, Scope scope) {
                    constexpr int m = length();
                    if (m > 1 && j % larger<int64_t>(N, cache_line * N / int64_t{register_bytes}) == 0) {
                        for (std::size_t i = 0; i < asked; ++i) next[i].prefetch(part.column + j, 1);
                    }
                    auto sum = identity_of<combine_op, T, m>();
                    if constexpr (m > 1 && std::is_same_v<Scope, contiguous>) {
                        auto plain = identity_of<combine_op, Q, m>();
                        for (std::size_t i = 0; i < count; ++i)
                            plain = combine<combine_op, Q, m>(
                                plain, quick::template read<m>(lines[i], part.column + j, fault, scope));
                        sum = quick::template completed<m>(plain);
                    } else {
                        for (std::size_t i = 0; i < count; ++i)
                            sum = combine<combine_op, T, m>(
                                sum, lines[i].template read<m>(part.column + j, fault, scope));
                    }
                    totals.template set<m>(j, combine<combine_op, T, m>(totals.template get<m>(j), sum));
                });
        }
    }

    const cpu_walk<N, Walk>& on_;
};

}  // namespace weft::detail::kokkos
