#pragma once

#include <weft/backends/kokkos/cpu/across_lanes.hpp>
#include <weft/backends/kokkos/cpu/walk.hpp>

namespace weft::detail::kokkos {

template <int N, class Walk>
class cpu_scan {
public:
    explicit cpu_scan(const cpu_walk<N, Walk>& shared) : on_(shared) {}

    /// Integers may be added in any order, and so in packs.
    static constexpr int64_t shortest_long_line =
        std::is_integral_v<typename Walk::value_type> && N > 1 ? 4 * N : longest_scanned_run;

    /// Whole lines that are shorter. Each is a unit, which must cost little beside those.
    void scan_short_lines(int64_t first, int64_t last, fault_note& fault) const {
        auto position = start_of_line(first, on_.walk.strand_extents);
        for (; first < last; ++first, to_next_line(position, on_.walk.strand_extents)) {
            line terms = open_line(on_.walk.value, position, fault);
            T total = identity_of<combine_op, T>();
            for (int64_t j = 0; j < on_.grid.extent; ++j) {
                total = combine_op::apply(total, terms.template read<1>(j, fault, any_strides{}));
                on_.walk.store(position, j, total);
            }
        }
    }

    void scan_line(const axis_unit<Walk::rank>& part, fault_note& fault) const {
        line terms = open_line(on_.walk.value, part.position, fault);
        T high = carried(part, 0);
        T low = identity_of<combine_op, T>();
        int64_t j = part.first;
        if constexpr (shuffles_lanes<T, N>) {
            if (std::is_integral_v<T> || on_.grid.extent >= least_reordered_scan)
                j = scan_packs(part, terms, high, low, fault);
        }
        for (; j < part.last; carry<combine_op, T, 1>(high, low)) {
            for (const int64_t end = smaller(part.last, j + longest_scanned_run); j < end; ++j) {
                low = combine_op::apply(low, terms.template read<1>(j, fault, any_strides{}));
                on_.walk.store(part.position, j, combine_op::apply(high, low));
            }
        }
    }

    void scan_columns(const axis_unit<Walk::rank>& part, fault_note& fault) const {
        column_totals<T, cpu_walk<N, Walk>::tile_width> highs;
        column_totals<T, cpu_walk<N, Walk>::tile_width> lows;
        on_.for_columns(part, [&]<int M>(int64_t j) {
            highs.template set<M>(j, make_pack<T, M>([&](int lane) { return carried(part, j + lane); }));
            lows.template set<M>(j, identity_of<combine_op, T, M>());
        });
        for (int64_t k = part.first; k < part.last; ++k) {
            auto position = moved_along(part.position, on_.grid.axis, k);
            line terms = open_line(on_.walk.value, position, fault);
            // The hardware follows a line only after its first few misses.
            line next = open_line(on_.walk.value,
                                  moved_along(position, on_.grid.axis, k + 1 < part.last ? 1 : 0), fault);
            const bool carries = (k + 1) % longest_scanned_run == 0;
            const bool finishes = on_.walk.stores || k + 1 == part.last;
            on_.for_columns(part, [&]<int M>(int64_t j) {
                if (M > 1) next.prefetch(part.column + j, 1);
                auto high = highs.template get<M>(j);
                auto low = combine<combine_op, T, M>(
                    lows.template get<M>(j), terms.template read<M>(part.column + j, fault, any_strides{}));
                if (finishes)
                    on_.template finish_columns<M>(part, position, j, combine<combine_op, T, M>(high, low));
                if (carries) {
                    carry<combine_op, T, M>(high, low);
                    highs.template set<M>(j, high);
                }
                lows.template set<M>(j, low);
            });
        }
    }

private:
    using T = typename Walk::value_type;
    using combine_op = typename Walk::operation;
    using unit = axis_unit<Walk::rank>;
    using line = line_of<decltype(Walk::value), Walk::rank>;

    /// A tile is one chunk, and has only the totals that it starts from.
    [[nodiscard]] T carried(const unit& part, int64_t offset) const {
        const bool is_tile = on_.grid.chunks == 1;
        if (!on_.walk.stores || on_.walk.totals == nullptr || (!is_tile && part.first == 0))
            return identity_of<combine_op, T>();
        return on_.walk.totals[part.total - (is_tile ? 0 : on_.grid.width) + offset];
    }

    /// Returns where it stopped.
    int64_t scan_packs(const unit& part, const line& terms, T& high, T& low, fault_note& fault) const {
        auto highs = splat<N>(high);
        auto lows = splat<N>(low);
        int64_t j = part.first;
        for (; j + N <= part.last; j += N) {
            const auto running =
                scanned_lanes<combine_op, T, N>(terms.template read<N>(j, fault, any_strides{}));
            on_.template store_results<N>(
                part.position, j, combine<combine_op, T, N>(highs, combine<combine_op, T, N>(lows, running)));
            lows = combine<combine_op, T, N>(lows, last_lane_everywhere<N>(running));
            if ((j - part.first + N) % (4 * N) == 0) carry<combine_op, T, N>(highs, lows);
        }
        high = lane_of<T, N>(highs, 0);
        low = lane_of<T, N>(lows, 0);
        return j;
    }

    const cpu_walk<N, Walk>& on_;
};

}  // namespace weft::detail::kokkos
