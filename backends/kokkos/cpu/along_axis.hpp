#pragma once

#include <weft/backends/kokkos/cpu/across_lanes.hpp>
#include <weft/backends/kokkos/cpu/extremes.hpp>
#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/backends/kokkos/cpu/writer.hpp>
#include <weft/backends/kokkos/kernel/quick_terms.hpp>
#include <weft/detail/runtime/axis_rounds.hpp>

#include <array>
#include <cstring>

namespace weft::detail::kokkos {

/// One chunk of one strand, over some of the columns.
template <std::size_t Rank>
struct axis_unit {
    per_axis<Rank> position;
    int64_t first;  ///< along the axis
    int64_t last;
    int64_t column;
    int64_t columns;
    int64_t total;  ///< the place of its first total among the chunks'
};

/// A total for each column of a tile. The pack at a column is kept as it is in registers, so it must always
/// be taken with one length.
template <class T, int64_t Width>
class column_totals {  // NOLINT(*-member-init): set for the columns in use
public:
    template <int M>
    [[nodiscard]] pack<T, M> get(int64_t j) const {
        if constexpr (is_split<T, M>) {
            pack<T, M> result;
            std::memcpy(&result, totals_.data() + j, sizeof result);
            return result;
        } else {
            return load_pack<M>(totals_.data() + j);
        }
    }

    template <int M>
    void set(int64_t j, const pack<T, M>& values) {
        if constexpr (is_split<T, M>) {
            std::memcpy(totals_.data() + j, &values, sizeof values);
        } else {
            store_pack<M>(totals_.data() + j, values);
        }
    }

private:
    alignas(64) std::array<T, Width> totals_;
};

/// Reductions and scans along an axis, in packs of N.
template <int N, bool GathersLines, class Walk>
class cpu_walk {
public:
    using T = typename Walk::value_type;
    using combine_op = typename Walk::operation;
    static constexpr int64_t tile_width = axis_tile_bytes / sizeof(T);

    cpu_walk(const Walk& walk, const axis_grid& grid, bool is_contiguous, bool streams)
        : walk_(walk), grid_(grid), is_contiguous_(is_contiguous), streams_(streams) {}

    template <bool Scans, bool Crossed>
    void run(int64_t first_unit, int64_t last_unit) const {
        fault_note fault;
        if (!Scans && !Crossed && grid_.axis == 0 && grid_.extent <= longest_short_line) {
            reduce_short_lines(first_unit, last_unit, fault);
            return fault.report(walk_.faults);
        }
        pairwise_total<combine_op, T> runs;
        const int64_t per_strand = grid_.chunks * grid_.tiles;
        int64_t strand = first_unit / per_strand;
        auto position = start_of_line(strand, walk_.strand_extents);
        int64_t chunk = first_unit % per_strand / grid_.tiles;
        int64_t tile = first_unit % grid_.tiles;

        for (int64_t number = first_unit; number < last_unit; ++number) {
            const axis_grid& grid = grid_;
            const int64_t column = tile * tile_width;
            const unit part{position,
                            chunk * grid.chunk,
                            smaller(grid.extent, (chunk + 1) * grid.chunk),
                            column,
                            smaller(tile_width, grid.width - column),
                            (strand * grid.chunks + chunk) * grid.width + column};
            if constexpr (Scans) {
                grid.axis != 0 ? scan_columns(part, fault)
                : walk_.stores ? scan_line(part, fault)
                               : reduce_line(part, runs, fault);
            } else {
                !Crossed&& grid.axis == 0 ? reduce_line(part, runs, fault) : reduce_columns(part, fault);
            }
            if (++tile != grid.tiles) continue;
            tile = 0;
            if (++chunk != grid.chunks) continue;
            chunk = 0;
            ++strand;
            to_next_line(position, walk_.strand_extents);
        }
        fault.report(walk_.faults);
    }

private:
    using unit = axis_unit<Walk::rank>;
    using line = line_of<decltype(Walk::value), Walk::rank>;

    using quick = quick_terms<line>;
    using search = extreme_search<combine_op, line, N>;

    /// No lane of its sum has more terms than a run of `running_total`.
    static constexpr int64_t longest_short_line = 32 * N;

    void finish(const unit& part, int64_t offset, T total) const {
        if (walk_.stores) {
            walk_.store(part.position, part.column + offset, total);
        } else {
            walk_.totals[part.total + offset] = total;
        }
    }

    template <int M>
    void store_results(const per_axis<Walk::rank>& position, int64_t j, const pack<T, M>& totals) const {
        store_results<M>(walk_.target.line_at(position) + j * walk_.target.strides[0],
                         walk_.target.strides[0], totals);
    }

    template <int M, class Out>
    void store_results(Out* first, int64_t stride, const pack<T, M>& totals) const {
        const pack<Out, M> results = walk_.result.template finished<M>(totals);
        if (M > 1 && stride != 1) {
            for (int lane = 0; lane < M; ++lane)
                store_pack<1>(first + lane * stride, lane_of<Out, M>(results, lane));
        } else if (M == 1 || !streams_ || !store_past_cache<M>(first, results)) {
            store_pack<M>(first, results);
        }
    }

    template <int M>
    void finish_columns(const unit& part, const per_axis<Walk::rank>& position, int64_t j,
                        const pack<T, M>& totals) const {
        if (walk_.stores) return store_results<M>(position, part.column + j, totals);
        store_pack<M>(walk_.totals + part.total + j, totals);
    }

    /// The hardware follows a gathered line only after its first few misses.
    void prefetch_after([[maybe_unused]] int64_t row, [[maybe_unused]] int64_t first) const {
        if constexpr (GathersLines && Walk::rank == 2) {
            constexpr int64_t most_elements = 512 / sizeof(T);
            if (row + lines_ahead >= grid_.strands) return;
            fault_note ignored;
            open_line(walk_.value, start_of_row(row + lines_ahead), ignored)
                .prefetch(first, smaller(grid_.extent - first, most_elements));
        }
    }

    /// The total of a stretch of no more than `longest_short_line` elements.
    T short_total(const line& terms, int64_t first, int64_t last, fault_note& fault) const {
        T total = identity_of<combine_op, T>();
        if constexpr (N > 1) {
            if (const int64_t end = last - (last - first) % N; first != end) {
                if (is_contiguous_) {
                    auto packs = quick::template read<N>(terms, first, fault);
                    for (int64_t j = first + N; j != end; j += N)
                        packs = combine<combine_op, T, N>(packs, quick::template read<N>(terms, j, fault));
                    total = combine_op::apply(total, combine_lanes<combine_op, T, N>(packs));
                }
                if (!is_contiguous_ || !quick::holds(total)) [[unlikely]] {
                    auto packs = identity_of<combine_op, T, N>();
                    for (int64_t j = first; j != end; j += N)
                        packs =
                            combine<combine_op, T, N>(packs, terms.template read<N>(j, fault, any_strides{}));
                    total = combine_lanes<combine_op, T, N>(packs);
                }
                first = end;
            }
        }
        for (; first < last; ++first)
            total = combine_op::apply(total, terms.template read<1>(first, fault, any_strides{}));
        return total;
    }

    /// The next N lines of whole packs, whose totals are then found and stored together. False if they must
    /// be taken singly.
    bool reduced_side_by_side(per_axis<Walk::rank> position, int64_t number, fault_note& fault) const {
        if (!is_contiguous_ || !walk_.stores || grid_.extent % N != 0 || grid_.extent == 0) return false;
        auto* const first = walk_.target.line_at(position);
        pack<T, N> packs[N];
        for (pack<T, N>& sums : packs) {
            prefetch_after(number++, 0);
            const line terms = open_line(walk_.value, position, fault);
            auto own = quick::template read<N>(terms, 0, fault);
            for (int64_t j = N; j != grid_.extent; j += N)
                own = combine<combine_op, T, N>(own, quick::template read<N>(terms, j, fault));
            sums = own;
            ++position[1];
        }
        const auto totals = combine<combine_op, T, N>(identity_of<combine_op, T, N>(),
                                                      totals_of_each<combine_op, T, N>(packs));
        bool holds = true;
        for (int lane = 0; lane < N; ++lane) holds &= quick::holds(lane_of<T, N>(totals, lane));
        if (holds) store_results<N>(first, walk_.target.strides[1], totals);
        return holds;
    }

    /// Each is a unit, which must cost little beside its few terms.
    void reduce_short_lines(int64_t first, int64_t last, fault_note& fault) const {
        auto position = start_of_line(first, walk_.strand_extents);
        for (int64_t number = first; number != last; ++number) {
            if constexpr (shuffles_lanes<T, N> && !search::applies && Walk::rank > 1) {
                if (last - number >= N && walk_.strand_extents[1] - position[1] >= N &&
                    reduced_side_by_side(position, number, fault)) {
                    number += N - 1;
                    position[1] += N - 1;
                    to_next_line(position, walk_.strand_extents);
                    continue;
                }
            }
            prefetch_after(number, 0);
            const line terms = open_line(walk_.value, position, fault);
            finish({position, 0, 0, 0, 1, number}, 0,
                   searches(grid_.extent) ? searched(terms, 0, grid_.extent, fault)
                                          : short_total(terms, 0, grid_.extent, fault));
            to_next_line(position, walk_.strand_extents);
        }
    }

    [[nodiscard]] bool searches(int64_t length) const {
        return search::applies && is_contiguous_ && length >= N;
    }

    static T searched([[maybe_unused]] const line& terms, [[maybe_unused]] int64_t first,
                      [[maybe_unused]] int64_t last, [[maybe_unused]] fault_note& fault) {
        if constexpr (search::applies) {
            return search::along_line(terms, first, last, fault);
        } else {
            return {};
        }
    }

    void reduce_line(const unit& part, pairwise_total<combine_op, T>& runs, fault_note& fault) const {
        if constexpr (Walk::rank == 2) prefetch_after(part.position[1], part.first);
        const line terms = open_line(walk_.value, part.position, fault);
        if (searches(part.last - part.first))
            return finish(part, 0, searched(terms, part.first, part.last, fault));

        int64_t rest = part.first;
        if constexpr (N > 1) {
            // One core draws more from memory with two streams than with one.
            const int64_t half = is_contiguous_ ? (part.last - part.first) / (2 * N) * N : 0;
            const auto read = [&](int64_t j) { return quick::template read<N>(terms, j, fault); };
            running_total<combine_op, T, N> both(runs);
            for (int64_t j = part.first; j != part.first + half; j += N)
                both.template add<N>(combine<combine_op, T, N>(read(j), read(j + half)));
            if (const T total = both.take(); quick::holds(total)) {
                runs.add(total);
                rest += 2 * half;
            }
        }
        for (; rest < part.last; rest += longest_short_line)
            runs.add(short_total(terms, rest, smaller(part.last, rest + longest_short_line), fault));
        finish(part, 0, runs.take());
    }

    /// Calls `use<M>(j)` for the packs that `for_packs` takes.
    template <class Use>
    static void for_columns(const unit& part, const Use& use) {
        int64_t j = 0;
        for (; N > 1 && j + N <= part.columns; j += N) use.template operator()<N>(j);
        for (; j < part.columns; ++j) use.template operator()<1>(j);
    }

    void reduce_columns(const unit& part, fault_note& fault) const
        requires search::applies
    {
        const auto line_at = [&](int64_t k) {
            return open_line(walk_.value, moved_along(part.position, grid_.axis, part.first + k), fault);
        };
        search::template down_columns<tile_width>(line_at, part.last - part.first, part.column, part.columns,
                                                  fault, [&](int64_t j, T found) { finish(part, j, found); });
    }

    void reduce_columns(const unit& part, fault_note& fault) const
        requires(!search::applies)
    {
        column_totals<T, tile_width> totals;
        for (bool is_quick = is_contiguous_, is_done = false; !is_done; is_quick = false) {
            add_columns(part, is_quick, totals, fault);
            is_done = true;
            for_columns(part, [&]<int M>(int64_t j) {
                const auto found = totals.template get<M>(j);
                for (int lane = 0; lane < M; ++lane)
                    is_done &= !is_quick || M == 1 || quick::holds(lane_of<T, M>(found, lane));
            });
        }
        for_columns(part, [&]<int M>(int64_t j) {
            finish_columns<M>(part, part.position, j, totals.template get<M>(j));
        });
    }

    /// A few lines are combined in registers before they meet the totals, which rounds less and stores less.
    void add_columns(const unit& part, bool is_quick, column_totals<T, tile_width>& totals,
                     fault_note& fault) const {
        constexpr int64_t batch = 8;
        for_columns(part,
                    [&]<int M>(int64_t j) { totals.template set<M>(j, identity_of<combine_op, T, M>()); });
        std::array<line, batch> lines{};
        for (int64_t k = part.first; k < part.last; k += batch) {
            const auto count = static_cast<std::size_t>(smaller(batch, part.last - k));
            for (std::size_t i = 0; i < count; ++i)
                lines[i] = open_line(
                    walk_.value, moved_along(part.position, grid_.axis, k + static_cast<int64_t>(i)), fault);
            for_packs<N>(0, part.columns, is_quick, [&]<class Scope>(int64_t j, auto length, Scope scope) {
                constexpr int m = length();
                auto sum = identity_of<combine_op, T, m>();
                for (std::size_t i = 0; i < count; ++i) {
                    if constexpr (m > 1 && std::is_same_v<Scope, contiguous>) {
                        sum = combine<combine_op, T, m>(
                            sum, quick::template read<m>(lines[i], part.column + j, fault));
                    } else {
                        sum = combine<combine_op, T, m>(
                            sum, lines[i].template read<m>(part.column + j, fault, scope));
                    }
                }
                totals.template set<m>(j, combine<combine_op, T, m>(totals.template get<m>(j), sum));
            });
        }
    }

    [[nodiscard]] T carried(const unit& part, int64_t offset) const {
        return walk_.stores && part.first > 0 ? walk_.totals[part.total - grid_.width + offset]
                                              : identity_of<combine_op, T>();
    }

    void scan_line(const unit& part, fault_note& fault) const {
        const line terms = open_line(walk_.value, part.position, fault);
        T high = carried(part, 0);
        T low = identity_of<combine_op, T>();
        int64_t j = part.first;
        if constexpr (shuffles_lanes<T, N>) {
            if (std::is_integral_v<T> || grid_.extent >= least_reordered_scan)
                j = scan_packs(part, terms, high, low, fault);
        }
        for (; j < part.last; carry<combine_op, T, 1>(high, low)) {
            for (const int64_t end = smaller(part.last, j + longest_scanned_run); j < end; ++j) {
                low = combine_op::apply(low, terms.template read<1>(j, fault, any_strides{}));
                walk_.store(part.position, j, combine_op::apply(high, low));
            }
        }
    }

    /// Returns where it stopped.
    int64_t scan_packs(const unit& part, const line& terms, T& high, T& low, fault_note& fault) const {
        auto highs = splat<N>(high);
        auto lows = splat<N>(low);
        int64_t j = part.first;
        for (; j + N <= part.last; j += N) {
            const auto running =
                scanned_lanes<combine_op, T, N>(terms.template read<N>(j, fault, any_strides{}));
            store_results<N>(part.position, j,
                             combine<combine_op, T, N>(highs, combine<combine_op, T, N>(lows, running)));
            lows = combine<combine_op, T, N>(lows, last_lane_everywhere<N>(running));
            if ((j - part.first + N) % (4 * N) == 0) carry<combine_op, T, N>(highs, lows);
        }
        high = lane_of<T, N>(highs, 0);
        low = lane_of<T, N>(lows, 0);
        return j;
    }

    void scan_columns(const unit& part, fault_note& fault) const {
        column_totals<T, tile_width> highs;
        column_totals<T, tile_width> lows;
        for_columns(part, [&]<int M>(int64_t j) {
            highs.template set<M>(j, make_pack<T, M>([&](int lane) { return carried(part, j + lane); }));
            lows.template set<M>(j, identity_of<combine_op, T, M>());
        });
        for (int64_t k = part.first; k < part.last; ++k) {
            const auto position = moved_along(part.position, grid_.axis, k);
            const line terms = open_line(walk_.value, position, fault);
            for_packs<N>(0, part.columns, is_contiguous_, [&](int64_t j, auto length, auto scope) {
                constexpr int m = length();
                lows.template set<m>(
                    j, combine<combine_op, T, m>(lows.template get<m>(j),
                                                 terms.template read<m>(part.column + j, fault, scope)));
            });
            const bool carries = (k + 1) % longest_scanned_run == 0;
            if (!walk_.stores && !carries && k + 1 != part.last) continue;
            for_columns(part, [&]<int M>(int64_t j) {
                auto high = highs.template get<M>(j);
                auto low = lows.template get<M>(j);
                finish_columns<M>(part, position, j, combine<combine_op, T, M>(high, low));
                if (!carries) return;
                carry<combine_op, T, M>(high, low);
                highs.template set<M>(j, high);
                lows.template set<M>(j, low);
            });
        }
    }

    Walk walk_;
    axis_grid grid_;
    bool is_contiguous_;
    bool streams_;
};

}  // namespace weft::detail::kokkos
