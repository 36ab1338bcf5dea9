#pragma once

#include <weft/backends/kokkos/cpu/look_ahead.hpp>
#include <weft/backends/kokkos/cpu/repeating_rows.hpp>
#include <weft/backends/kokkos/kernel/factors.hpp>

namespace weft::detail::kokkos {

/// SpMV over a block's runs of repeating rows, a row to each SIMD lane: see repeating_rows.hpp. Rows must be
/// asked for in order.
template <class Factors>
class run_sums {
public:
    using T = typename Factors::value_type;

    run_sums(const Factors& factors, const repeating_rows& block)
        : factors_(factors), cursor_(block, factors.stored + factors.offsets[block.first_row]) {}

    [[gnu::flatten, gnu::noinline]] void add_up(int64_t first, int64_t last, T* sums, fault_note& found) {
        constexpr int lanes = run_lanes<T>;
        fault_note fault = found;
        const auto operand = open_line(factors_.operand, per_axis<1>{}, fault);
        cursor_.advance_to(last, [&](part own, int64_t rows) {
            for (; rows >= lanes; rows -= lanes, own = own.after(lanes))
                store_pack<lanes>(sums + (own.row - first), add_rows<lanes>(own, operand, fault));
            for (; rows > 0; --rows, own = own.after(1))
                sums[own.row - first] = add_rows<1>(own, operand, fault);
        });
        found = fault;
    }

private:
    using stored_type = typename Factors::stored_type;
    using part = run_part<stored_type>;

    template <int N, class Line>
    pack<T, N> add_rows(const part& own, const Line& operand, fault_note& fault) const {
        const auto value = [&](stored_type element, int64_t row, int64_t column) {
            return factors_.value_from(element, row, column, fault);
        };
        pack<T, N> sums = Factors::template zero<N>();
        for (int64_t i = 0; i < own.length; ++i) {
            const int64_t column = own.columns[i] + own.shift;
            const auto singly = [&](int lane) {
                return operand.template read<1>(column + lane * own.step, fault, unit_strides{});
            };
            prefetch_in_order(own.stored + i * N);
            sums = Factors::template add_terms<N>(sums, own.template values_at<T, N>(i, value),
                                                  N > 1 && own.step == 1
                                                      ? operand.template read<N>(column, fault, any_strides{})
                                                      : make_pack<T, N>(singly));
        }
        return sums;
    }

    const Factors& factors_;
    run_cursor<stored_type> cursor_;
};

}  // namespace weft::detail::kokkos
