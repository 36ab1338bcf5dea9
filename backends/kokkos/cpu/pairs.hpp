#pragma once

#include <weft/backends/kokkos/cpu/across_lanes.hpp>
#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/pairs.hpp>

// Reductions over pairs of lines: see backends/kokkos/kernel/pairs.hpp. A patch has as many pairs as a pack
// has lanes, so that their totals are found together.

namespace weft::detail::kokkos {

template <class Stage>
inline constexpr int pair_pack = pack_length(kernel_type_of<Stage>, 3, register_bytes);

template <class Stage>
concept cpu_reduces_pairs = may_reduce_pairs<Stage> && shuffles_lanes<quick_type_of<Stage>, pair_pack<Stage>>;

/// The quick totals of some lines of the first side, each with `Across` of the second. Their last pack
/// overlaps the one before.
template <int N, int Across, class Combine, class Pairs>
auto patch_totals(const Pairs& pairs, const typename Pairs::line& terms,
                  const typename Pairs::element* const* down, const typename Pairs::element* const* across) {
    using quick = typename Pairs::quick;
    using Q = typename quick::type;
    fault_note none;
    pack<Q, N> sums[N];
    const auto for_pairs = [&](int j, const auto& use) {
        WEFT_UNROLL
        for (int pair = 0; pair < N; ++pair) {
            use(sums[pair],
                Pairs::template with_pair<N>(
                    load_pack<N>(down[pair / Across] + j), load_pack<N>(across[pair % Across] + j),
                    [&](const auto& scope) { return quick::template read<N>(terms, j, none, scope); }));
        }
    };
    const int last = (pairs.length - 1) / N * N;
    for_pairs(pairs.length - N, [&](pack<Q, N>& sum, const pack<Q, N>& end) {
        sum = lanes_from<N>(last - (pairs.length - N), end, identity_of<Combine, Q, N>());
    });
    for (int j = 0; j < last; j += N)
        for_pairs(j,
                  [](pack<Q, N>& sum, const pack<Q, N>& more) { sum = combine<Combine, Q, N>(sum, more); });
    return quick::template completed<N>(
        combine<Combine, Q, N>(identity_of<Combine, Q, N>(), totals_of_each<Combine, Q, N>(sums)));
}

/// False if the record is no such reduction. Unless it `runs`, that is all that it does.
template <cpu_reduces_pairs Stage>
[[gnu::flatten, gnu::noinline]] bool reduce_pairs(const kernel& work, bool runs) {
    constexpr int N = pair_pack<Stage>;
    constexpr int columns = smaller(N, 4);
    constexpr int rows = N / columns;
    using result = reduction_for<Stage>;
    using T = typename result::value_type;
    using Out = typename result::result_type;
    const auto pairs = line_pairs_of<Stage>(work, work.extent(0));
    using pairs_type = std::remove_const_t<decltype(pairs)>;
    if (pairs.length < N || pairs.length > N * longest_run) return false;
    if (!runs) return true;

    const result finish{work.reductions[0].count};
    const operand& target = work.operands.back();
    const auto down_axis = static_cast<std::size_t>(pairs.sides[0].axis);
    const int64_t counts[2] = {work.extent(down_axis), work.extent(3 - down_axis)};
    const int64_t pitches[2] = {target.stride(down_axis), target.stride(3 - down_axis)};
    Out* const results = target.first<Out>();
    fault_note none;
    const auto terms = open_line(pairs.terms, per_axis<1>{}, none);
    // The last patches overlap those before them.
    for (int64_t next_row = 0; next_row < counts[0]; next_row += rows) {
        const int64_t top = smaller(next_row, counts[0] - rows);
        const typename pairs_type::element* down[rows];
        for (int i = 0; i < rows; ++i) down[i] = pairs.sides[0].first + (top + i) * pairs.sides[0].pitch;
        for (int64_t next = 0; next < counts[1]; next += columns) {
            const int64_t left = smaller(next, counts[1] - columns);
            const typename pairs_type::element* across[columns];
            for (int k = 0; k < columns; ++k)
                across[k] = pairs.sides[1].first + (left + k) * pairs.sides[1].pitch;
            const auto place_of = [&](int pair) {
                return results + (top + pair / columns) * pitches[0] + (left + pair % columns) * pitches[1];
            };

            const auto totals =
                patch_totals<N, columns, typename result::operation>(pairs, terms, down, across);
            const auto finished = finish.template finished<N>(totals);
            WEFT_UNROLL
            for (int pair = 0; pair < N; ++pair)
                store_pack<1>(place_of(pair), lane_of<Out, N>(finished, pair));
            if (pairs_type::quick::template hold<N>(totals)) [[likely]] {
                continue;
            }
            for (int pair = 0; pair < N; ++pair) {
                if (!pairs_type::quick::template hold<1>(lane_of<T, N>(totals, pair)))
                    finish.store(place_of(pair),
                                 pairs.scaled_sum(terms, down[pair / columns], across[pair % columns]));
            }
        }
    }
    return true;
}

}  // namespace weft::detail::kokkos
