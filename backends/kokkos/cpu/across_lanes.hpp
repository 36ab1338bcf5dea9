#pragma once

#include <weft/backends/kokkos/kernel/apply.hpp>

#include <utility>

// Scans and totals within SIMD registers, in as many steps as their length has bits.

namespace weft::detail::kokkos {

template <class T, int N>
inline constexpr bool shuffles_lanes = is_plain_vector<T, N> || is_split<T, N>;

/// Selects lanes from the two packs, concatenated, and alike in each part of split ones.
template <int... Lane, class Pack>
Pack selected_lanes(const Pack& a, [[maybe_unused]] const Pack& b) {
    if constexpr (scaled_parts<Pack> == 2) {
        return {selected_lanes<Lane...>(a.x, b.x), selected_lanes<Lane...>(a.y, b.y)};
    } else if constexpr (scaled_parts<Pack> == 4) {
        return {selected_lanes<Lane...>(a.x, b.x), selected_lanes<Lane...>(a.y, b.y),
                selected_lanes<Lane...>(a.z, b.z), selected_lanes<Lane...>(a.w, b.w)};
    } else {
#if defined(__CUDACC__)
        return a;  // never reached, since nvcc has no such registers
#else
        return shuffled<Lane...>(a, b);
#endif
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

}  // namespace weft::detail::kokkos
