#pragma once

#include <weft/backends/kokkos/cpu/untracked.hpp>
#include <weft/backends/kokkos/kernel/apply.hpp>
#include <weft/backends/kokkos/kernel/line.hpp>

#include <utility>

// Scans and totals within SIMD registers, in as many steps as their length has bits.

namespace weft::detail::kokkos {

/// The lanes of `values` from number `first` on, and those of `others` before it.
template <int N, class Pack>
Pack lanes_from(int64_t first, const Pack& values, const Pack& others) {
    if constexpr (scaled_parts<Pack> == 2) {
        return {lanes_from<N>(first, values.x, others.x), lanes_from<N>(first, values.y, others.y)};
    } else if constexpr (scaled_parts<Pack> == 4) {
        return {lanes_from<N>(first, values.x, others.x), lanes_from<N>(first, values.y, others.y),
                lanes_from<N>(first, values.z, others.z), lanes_from<N>(first, values.w, others.w)};
    } else {
        using lane = std::remove_cvref_t<decltype(values[0])>;
        const Pack numbers = make_pack<lane, N>([](int number) { return static_cast<lane>(number); });
        return numbers >= static_cast<lane>(first) ? values : others;
    }
}

template <class Combine, class T, int N, int Distance = 1>
pack<T, N> scanned_lanes(const pack<T, N>& values) {
    if constexpr (Distance == N) {
        return values;
    } else {
        const auto before = [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
            return selected_lanes<(Lane + N - Distance)...>(identity_of<Combine, T, N>(), values);
        }(std::make_integer_sequence<int, N>{});
        return scanned_lanes<Combine, T, N, 2 * Distance>(combine<Combine, T, N>(before, values));
    }
}

/// Lane i of the result is the total of `packs[i]`, with the bits that `combine_lanes` gives, at a third of
/// the cost. It overwrites the packs.
template <class Combine, class T, int N, int Distance = N / 2>
pack<T, N> totals_of_each(pack<T, N>* packs) {
    if constexpr (Distance == 0) {
        return packs[0];
    } else {
        [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
            for (int i = 0; i < Distance; ++i) {
                const pack<T, N>& a = packs[i];
                const pack<T, N>& b = packs[i + Distance];
                packs[i] = combine<Combine, T, N>(
                    selected_lanes<((Lane & Distance) != 0 ? N + Lane - Distance : Lane)...>(a, b),
                    selected_lanes<((Lane & Distance) != 0 ? N + Lane : Lane + Distance)...>(a, b));
            }
        }(std::make_integer_sequence<int, N>{});
        return totals_of_each<Combine, T, N, Distance / 2>(packs);
    }
}

template <int N, class Pack>
Pack last_lane_everywhere(const Pack& values) {
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
        return selected_lanes<(0 * Lane + N - 1)...>(values, values);
    }(std::make_integer_sequence<int, N>{});
}

/// The total of a few hundred packs at most, whatever their size and strides. Sums take it where their quick
/// form fails.
template <class Combine, class T, int N, class Line>
T scaled_sum(const Line& terms, int64_t first, int64_t last, fault_note& fault) {
    T total = identity_of<Combine, T>();
    if (N > 1 && last - first >= N) {
        auto packs = identity_of<Combine, T, N>();
        for (; first + N <= last; first += N)
            packs =
                combine<Combine, T, N>(packs, terms.template read<N>(untracked(first), fault, any_strides{}));
        total = combine_lanes<Combine, T, N>(packs);
    }
    for (; first < last; ++first)
        total = Combine::apply(total, terms.template read<1>(first, fault, any_strides{}));
    return total;
}

}  // namespace weft::detail::kokkos
