#pragma once

#include <weft/backends/kokkos/kernel/readers.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace weft::detail::kokkos {

// argmin and argmax of reals. SIMD registers hold the values alone, and only the winner is read with its
// index.

template <class Combine, class Line, int N>
struct extreme_search {
    static constexpr bool applies = false;
};

#if !defined(__CUDACC__)
template <class Combine, class F, std::floating_point V, class Types, class Lines, int N>
    requires fits_register<V, N>
struct extreme_search<Combine, map_line<F, ranked<V>, Types, Lines>, N> {
    static constexpr bool applies = true;
    using line = map_line<F, ranked<V>, Types, Lines>;
    using limit = typename Combine::limit;
    using values = pack<V, N>;
    using numbers = decltype(values{} < values{});

    /// Of a contiguous stretch of N elements or more. It finds each run's extreme, and then looks for the
    /// best in its run.
    static ranked<V> along_line(const line& terms, int64_t first, int64_t last, fault_note& fault) {
        constexpr int64_t run = 32 * N;
        const auto read = [&](int64_t j) {
            return item_of<0>(terms.operands).template read<N>(smaller(j, last - N), fault, contiguous{});
        };
        V best = identity_of<limit, V>();
        int64_t best_run = first;
        for (int64_t start = first; start < last; start += run) {
            values found = read(start);
            for (int64_t j = start + N; j < smaller(last, start + run); j += 2 * N)
                found = combine<limit, V, N>(
                    found, combine<limit, V, N>(read(j), read(smaller(j + N, start + run - N))));
            const V own = combine_lanes<limit, V, N>(found);
            best_run = beats(own, best) ? start : best_run;
            best = limit::apply(best, own);
        }
        // Without a branch, which would be mispredicted once in each line.
        numbers places = numbers{} + run;
        const int64_t start = smaller(best_run, last - N);
        for (int64_t j = start + (smaller(last - start, run) - 1) / N * N; j >= start; j -= N) {
            const values own = read(j);
            const auto offset = static_cast<lane>(smaller(j, last - N) - start);
            places = ((own == best) | (own != own)) ? lane_numbers() + offset : places;
        }
        lane place = run;
        for (int i = 0; i < N; ++i) place = smaller<lane>(place, places[i]);
        return terms.template read<1>(start + place, fault, contiguous{});
    }

    /// Of up to `Width` neighbouring columns, in `count` lines. It calls `finish(j, extreme)` for each.
    template <int64_t Width, class Open, class Finish>
    static void down_columns(const Open& line_at, int64_t count, int64_t left, int64_t width,
                             fault_note& fault, const Finish& finish) {
        alignas(values) V best[Width];
        alignas(values) lane best_line[Width];
        std::fill_n(best, width, identity_of<limit, V>());
        std::fill_n(best_line, width, 0);
        for (int64_t k = 0; k != count; ++k) {
            const line terms = line_at(k);
            int64_t j = 0;
            for (; j + N <= width; j += N) {
                const values own =
                    item_of<0>(terms.operands).template read<N>(left + j, fault, any_strides{});
                const values before = load_pack<N>(best + j);
                const numbers wins = beats(own, before);
                numbers lines;
                std::memcpy(&lines, best_line + j, sizeof lines);
                lines = wins ? numbers{} + static_cast<lane>(k) : lines;
                std::memcpy(best_line + j, &lines, sizeof lines);
                store_pack<N>(best + j, wins ? own : before);
            }
            for (; j < width; ++j) {
                const V own = item_of<0>(terms.operands).template read<1>(left + j, fault, any_strides{});
                if (!beats(own, best[j])) continue;
                best[j] = own;
                best_line[j] = static_cast<lane>(k);
            }
        }
        for (int64_t j = 0; j != width; ++j)
            finish(j, line_at(best_line[j]).template read<1>(left + j, fault, any_strides{}));
    }

    static bool beats_all(values best, values others) {
        const numbers loses = beats(best, others);
        std::uint64_t words[sizeof loses / sizeof(std::uint64_t)];
        std::memcpy(words, &loses, sizeof loses);
        std::uint64_t all = ~std::uint64_t{0};
        for (const std::uint64_t word : words) all &= word;
        return all == ~std::uint64_t{0};
    }

private:
    using lane = std::remove_reference_t<decltype(std::declval<numbers&>()[0])>;

    static numbers lane_numbers() {
        numbers each{};
        for (int i = 0; i < N; ++i) each[i] = i;
        return each;
    }

    /// Strictly, so that the first of a tie stays.
    template <class Values>
    static auto beats(Values own, Values best) {
        return (limit::apply(best, own) != best) & (best == best);
    }
};
#endif

}  // namespace weft::detail::kokkos
