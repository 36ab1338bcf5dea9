#pragma once

#include <weft/backends/kokkos/cpu/look_ahead.hpp>
#include <weft/backends/kokkos/cpu/totals.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

#include <concepts>

namespace weft::detail::kokkos {

/// Adds up rows of one block of a matrix-vector product.
template <class Factors>
class row_sums {
public:
    using T = typename Factors::value_type;

    /// A row has four accumulators.
    static constexpr int64_t longest_plain_row = 4 * longest_run;

    row_sums(const Factors& factors, int64_t cols, int64_t first_row, int64_t last_row, bool is_large,
             bool has_long_row)
        : factors_(factors), is_large_(is_large), has_long_row_(has_long_row) {
        if constexpr (looks_ahead) gathers_ = {factors, cols, first_row, last_row};
    }

    [[gnu::flatten, gnu::noinline]] void add_up(int64_t first, int64_t last, T* sums,
                                                fault_note& found) const {
        const Factors local = factors_;  // a copy that no store can change, so it stays in registers
        fault_note fault = found;
        const auto dense = open_line(local.operand, per_axis<1>{}, fault);
        const auto add_rows = [&](auto may_be_long, const auto& operand, const auto& fetch) {
            for (int64_t row = first; row < last; ++row)
                sums[row - first] = add_row<may_be_long()>(local, row, operand, fetch, fault);
        };
        const auto operand = [&](int64_t column) {
            return dense.template read<1>(column, fault, unit_strides{});
        };

        // Even a prefetch, a stride or a test for a long row slows short ones, if their matrix is in the
        // cache.
        if constexpr (looks_ahead && std::same_as<decltype(dense), const strided_line<const T*, true>>) {
            const bool are_short =
                !has_long_row_ || local.offsets[last] - local.offsets[first] <= longest_plain_row;
            if (!is_large_ && are_short && dense.stride == 1 && !gathers_.are_worth_fetching()) {
                add_rows(
                    std::false_type{}, [&](int64_t column) { return load_pack<1>(dense.first + column); },
                    [](int64_t /*entry*/) {});
                found = fault;
                return;
            }
        }
        const upcoming_gathers<Factors> gathers = gathers_;
        add_rows(std::true_type{}, operand, [&](int64_t entry) {
            prefetch_entries(local, entry);
            if constexpr (looks_ahead) {
                if (gathers.are_worth_fetching()) gathers.fetch(local, dense, entry);
            }
        });
        found = fault;
    }

private:
    using stored_type = typename Factors::stored_type;
    static constexpr bool looks_ahead = !Factors::shifted && !Factors::adds_pairwise;

    template <int N, class Operand>
    static pack<T, N> terms_at(const Factors& local, int64_t row, int64_t entry, const Operand& operand,
                               fault_note& fault) {
        const auto stored = [&] {
            if constexpr (Factors::gathers_values) {
                return make_pack<stored_type, N>(
                    [&](int lane) { return local.template stored_at<false>(entry + lane, fault); });
            } else {
                return load_pack<N>(local.stored + entry);
            }
        }();
        const auto values = make_pack<T, N>([&](int lane) {
            return local.value_from(lane_of<stored_type, N>(stored, lane), row, local.columns[entry + lane],
                                    fault);
        });
        return combine<typename Factors::multiply, T, N>(
            values, make_pack<T, N>([&](int lane) { return operand(local.columns[entry + lane]); }));
    }

    /// `fetch(entry)` is called for every fourth entry.
    template <bool MayBeLong, class Operand, class Fetch>
    static T add_row(const Factors& local, int64_t row, const Operand& operand, const Fetch& fetch,
                     fault_note& fault) {
        int64_t entry = local.offsets[row] + local.shift_of(row);
        const int64_t end = local.offsets[row + 1] + local.shift_of(row);
        const auto term = [&] { return terms_at<1>(local, row, entry, operand, fault); };
        if constexpr (Factors::adds_pairwise) {
            pairwise_total<typename Factors::add, T> runs;
            running_total<typename Factors::add, T, 1> total(runs);
            for (fetch(entry); entry < end; ++entry) total.template add<1>(term());
            return total.take();
        } else {
            // Two sums, so that each addition need not wait for the last; of pairs, whose values are one
            // load.
            const auto add_pair = [&](pack<T, 2>& sum) {
                sum = Factors::template plus<2>(sum, terms_at<2>(local, row, entry, operand, fault));
                entry += 2;
            };
            pack<T, 2> even = Factors::template zero<2>();
            pack<T, 2> odd = even;
            const auto add_fours = [&](int64_t stop) {
                while (entry + 4 <= stop) {
                    fetch(entry);
                    add_pair(even);
                    add_pair(odd);
                    asm("" : "+r"(entry));  // counting the rounds beforehand takes as long as a short row
                }
            };
            if (MayBeLong && rounds<typename Factors::add, T> && end - entry > longest_plain_row)
                [[unlikely]] {
                pack<T, 2> high = even;
                while (entry + 4 <= end) {
                    add_fours(smaller(end, entry + longest_plain_row));
                    even = Factors::template plus<2>(even, std::exchange(odd, Factors::template zero<2>()));
                    carry<typename Factors::add, T, 2>(high, even);
                }
                odd = high;
            } else {
                add_fours(end);
            }
            if (entry < end) fetch(entry);
            if (entry + 2 <= end) add_pair(even);
            const T sum = combine_lanes<typename Factors::add, T, 2>(Factors::template plus<2>(even, odd));
            return entry < end ? Factors::template plus<1>(sum, term()) : sum;
        }
    }

    const Factors& factors_;
    bool is_large_;
    bool has_long_row_;
    upcoming_gathers<Factors> gathers_;
};

}  // namespace weft::detail::kokkos
