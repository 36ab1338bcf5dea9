#pragma once

#include <weft/backends/kokkos/cpu/transpose.hpp>
#include <weft/backends/kokkos/cpu/tuning.hpp>
#include <weft/backends/kokkos/kernel/pairs.hpp>

#include <array>

// Reductions over pairs of lines: see backends/kokkos/kernel/pairs.hpp. As in a GEMM, a few lines of one side
// are transposed into a panel, so that each has a lane and no total is taken across lanes.

namespace weft::detail::kokkos {

template <class Stage>
inline constexpr int pair_pack = pack_length(kernel_type_of<Stage>, 3, register_bytes);

template <class Stage>
concept cpu_reduces_pairs = may_reduce_pairs<Stage> && shuffles_lanes<quick_type_of<Stage>, pair_pack<Stage>>;

/// Lane `i` of the panel's pack `k` becomes element `k` of line `i`. Lanes past `lines` repeat the last.
template <int N, class T>
[[gnu::noinline]] void fill_pair_panel(T* panel, const T* first, int64_t pitch, int lines, int length) {
    constexpr int side = smaller(N, square_side<sizeof(T)>);
    constexpr int64_t size = sizeof(T);
    int64_t from_rows[N];
    int64_t to_rows[side];
    for (int i = 0; i < N; ++i) from_rows[i] = smaller(i, lines - 1) * pitch * size;
    for (int k = 0; k < side; ++k) to_rows[k] = k * size * N;
    int k = 0;
    for (; k + side <= length; k += side) {
        for (int i = 0; i < N; i += side)
            transpose_square<sizeof(T), side>(reinterpret_cast<const std::byte*>(first + k), from_rows + i,
                                              reinterpret_cast<std::byte*>(panel + k * N + i), to_rows);
    }
    for (; k < length; ++k) {
        for (int i = 0; i < N; ++i) panel[k * N + i] = first[from_rows[i] / size + k];
    }
}

template <cpu_reduces_pairs Stage>
class pair_reduction {
public:
    explicit pair_reduction(const kernel& work)
        : pairs_(line_pairs_of<Stage>(work, work.extent(0))), work_(work) {}

    [[nodiscard]] bool applies() const {
        return pairs_.length > 0 && pairs_.length <= most_paired_runs * longest_run;
    }

    void run() const {
        // The panel's side should fill the lanes, and if both do, have its results side by side.
        const bool both_fill = smaller(count_of(0), count_of(1)) >= N;
        const int across = (both_fill ? pitch_of(1) == 1 : count_of(1) > count_of(0)) ? 1 : 0;
        const auto& lines = pairs_.sides[across];
        fault_note none;
        const line terms = open_line(pairs_.terms, per_axis<1>{}, none);
        alignas(64) element panel[longest_run * N];
        pack<Q, N> sums[paired_rows];
        for (int64_t left = 0; left < count_of(across); left += N) {
            const auto lanes = static_cast<int>(smaller<int64_t>(N, count_of(across) - left));
            for (int64_t top = 0; top < count_of(1 - across); top += paired_rows) {
                const block own{across, top,
                                static_cast<int>(smaller<int64_t>(paired_rows, count_of(1 - across) - top)),
                                left, lanes};
                for (int first = 0; first < pairs_.length; first += longest_run) {
                    const int length = smaller(longest_run, pairs_.length - first);
                    if (top == 0 || length != pairs_.length)
                        fill_pair_panel<N>(panel, lines.first + left * lines.pitch + first, lines.pitch,
                                           lanes, length);
                    across == 1 ? add_run<true>(terms, own, panel, first, length, sums)
                                : add_run<false>(terms, own, panel, first, length, sums);
                }
                store(terms, own, sums);
            }
        }
    }

private:
    static constexpr int N = pair_pack<Stage>;
    using pairs_type = decltype(line_pairs_of<Stage>(std::declval<const kernel&>(), 0));
    using element = typename pairs_type::element;
    using line = typename pairs_type::line;
    using quick = typename pairs_type::quick;
    using Q = typename quick::type;
    using result = reduction_for<Stage>;
    using operation = typename result::operation;

    /// Some lines of one side, with those of the panel.
    struct block {
        int across;  ///< the panel's side
        int64_t top;
        int rows;
        int64_t left;
        int lanes;
    };

    [[nodiscard]] std::size_t axis_of(int side) const {
        return static_cast<std::size_t>(pairs_.sides[side].axis);
    }
    [[nodiscard]] int64_t count_of(int side) const { return work_.extent(axis_of(side)); }
    [[nodiscard]] int64_t pitch_of(int side) const { return work_.operands.back().stride(axis_of(side)); }

    [[nodiscard]] const element* line_at(int side, int64_t number) const {
        return pairs_.sides[side].first + number * pairs_.sides[side].pitch;
    }

    template <bool PanelIsSecond>
    void add_run(const line& terms, const block& own, const element* panel, int first, int length,
                 pack<Q, N>* sums) const {
        constexpr int together = 4;
        fault_note none;
        for (int row = 0; row < own.rows; row += together) {
            const element* down[together];
            pack<Q, N> run[together];
            WEFT_UNROLL
            for (int i = 0; i < together; ++i) {
                down[i] = line_at(PanelIsSecond ? 0 : 1, own.top + smaller(row + i, own.rows - 1)) + first;
                run[i] = identity_of<operation, Q, N>();
            }
            for (int k = 0; k < length; ++k) {
                const auto many = load_pack<N>(panel + k * N);
                const auto read = [&](const auto& scope) {
                    return quick::template read<N>(terms, first + k, none, scope);
                };
                WEFT_UNROLL
                for (int i = 0; i < together; ++i) {
                    const auto one = splat<N>(down[i][k]);
                    // All lanes are at one place along the line.
                    run[i] = combine<operation, Q, N>(
                        run[i],
                        pairs_type::template with_pair<N>(PanelIsSecond ? one : many,
                                                          PanelIsSecond ? many : one, read, lanes_apart{0}));
                }
            }
            WEFT_UNROLL
            for (int i = 0; i < together; ++i)
                sums[row + i] = first == 0 ? run[i] : combine<operation, Q, N>(sums[row + i], run[i]);
        }
    }

    void store(const line& terms, const block& own, const pack<Q, N>* sums) const {
        using T = typename result::value_type;
        using Out = typename result::result_type;
        const result finish{work_.reductions[0].count};
        const int64_t apart = pitch_of(own.across);
        const int64_t pitch = pitch_of(1 - own.across);
        Out* const corner = work_.operands.back().template first<Out>() + own.top * pitch + own.left * apart;
        for (int row = 0; row < own.rows; ++row) {
            Out* const first = corner + row * pitch;
            const auto totals = quick::template completed<N>(sums[row]);
            const auto finished = finish.template finished<N>(totals);
            if (own.lanes == N && apart == 1 && quick::template hold<N>(totals)) [[likely]] {
                store_pack<N>(first, finished);
                continue;
            }
            for (int lane = 0; lane < own.lanes; ++lane) {
                store_pack<1>(first + lane * apart, lane_of<Out, N>(finished, lane));
                if (quick::template hold<1>(lane_of<T, N>(totals, lane))) continue;
                std::array<int64_t, 2> numbers{own.top + row, own.left + lane};
                if (own.across == 0) std::swap(numbers[0], numbers[1]);
                finish.store(first + lane * apart,
                             pairs_.scaled_sum(terms, line_at(0, numbers[0]), line_at(1, numbers[1])));
            }
        }
    }

    pairs_type pairs_;
    const kernel& work_;
};

/// False if the record is no such reduction. Unless it `runs`, that is all that it does.
template <cpu_reduces_pairs Stage>
[[gnu::flatten, gnu::noinline]] bool reduce_pairs(const kernel& work, bool runs) {
    const pair_reduction<Stage> pairs(work);
    if (pairs.applies() && runs) pairs.run();
    return pairs.applies();
}

}  // namespace weft::detail::kokkos
