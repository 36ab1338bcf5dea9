#pragma once

#include <weft/detail/frontend/sparse_totals.hpp>
#include <weft/let.hpp>
#include <weft/ops/arg_reductions.hpp>
#include <weft/ops/compare.hpp>
#include <weft/ops/exponential.hpp>
#include <weft/ops/generators.hpp>
#include <weft/ops/logic.hpp>

#include <cmath>

namespace weft {

// Each gives a dense result, takes its axes and `keepdims` as the dense one does, and counts a place without
// an entry as 0.

namespace detail {

template <class WithGaps, class Keep, int... Axes, class S>
auto extreme_of_matrix(std::string_view name, const S& matrix) {
    static_assert(!is_complex<value_of<S>>, "Complex numbers have no order: take real(e) or abs(e) first.");
    require_elements<Axes...>(name, matrix);
    using combine = typename WithGaps::combine;
    return reduced_matrix<over<Keep, Axes...>>(
        matrix, [](const auto& whole) { return total_of_entries<combine, finish_with_gaps<combine>>(whole); },
        [](const auto& rows) { return row_totals<extreme_semiring<WithGaps>>(rows); });
}

/// `a` is the first column whose entry is the extreme, less the number `c` of columns unless that extreme is
/// 0. `b` is the first gap.
struct first_place_operation {
    static constexpr std::string_view name = "first_place";
    static constexpr int cost = 2;
    WEFT_FORM(signed_integers, return a < 0 ? a + c : a < b ? a : b;)
};

template <class WithGaps, class S>
auto place_of_row_extremes(const S& rows) {
    const auto cols = access::graph(rows).shape[1];  // as an int64_t, every program would compile `column`
    const auto value = entry_of<S>();
    const auto is_extreme =
        value == column_of(row_totals<extreme_semiring<WithGaps>>(rows)) || value != value;
    const auto column = weft::iota(cols)(weft::newaxis, weft::all);
    const auto places = with_entry_values(
        rows, weft::where(is_extreme, column - weft::cast<int64_t>(weft::cast<bool>(value)) * cols, cols));
    const auto gaps = make_expression<backend_of<S>>(make_node<int64_t>(
        first_gaps{}, shape_of_rank<1>{access::graph(rows).shape[0]}, access::graph(rows)));
    return elementwise_as_given<first_place_operation>(row_totals<row_semiring<minimum_operation>>(places),
                                                       gaps, cols);
}

template <class WithGaps, class Choose, class Keep, int... Axes, class S>
auto place_of_extreme(const S& matrix) {
    static_assert(!is_complex<value_of<S>>, "Complex numbers have no order: take real(e) or abs(e) first.");
    require_elements<Axes...>(Choose::name, matrix);
    return reduced_matrix<over<Keep, Axes...>>(
        matrix,
        [](const auto& whole) {
            const auto row =
                index_of_extreme<Choose, drop_axes>(row_totals<extreme_semiring<WithGaps>>(whole));
            return row * access::graph(whole).shape[1] + place_of_row_extremes<WithGaps>(whole)(row);
        },
        [](const auto& rows) { return place_of_row_extremes<WithGaps>(rows); });
}

/// Each row's size is taken out first, since a product's sums have only the range of their type.
template <class S>
auto row_norms(const S& rows) {
    const auto sizes = with_entry_values(rows, weft::abs(widened<as_floating>(entry_of<S>())));
    using R = value_of<decltype(sizes)>;
    const auto unit = weft::clamp(row_totals<row_semiring<maximum_operation>>(sizes),
                                  std::numeric_limits<R>::min(), std::numeric_limits<R>::max());
    const auto share = entry_of<decltype(sizes)>() / column_of(unit);
    return unit * weft::sqrt(row_sums(with_entry_values(sizes, share * share)));
}

/// The terms are scaled down by a power of two, so that their sum fits. A row of small ones is summed as it
/// is.
template <class S>
auto row_means(const S& rows) {
    const auto terms = widened<as_floating>(entry_of<S>());
    using R = real_part<value_of<decltype(terms)>>;
    const auto count = static_cast<R>(access::graph(rows).shape[1]);
    const R scale = std::ldexp(R{1}, -1 - std::ilogb(larger(count, R{1})));
    const auto plain = row_sums(with_entry_values(rows, terms));
    const auto scaled = row_sums(with_entry_values(rows, terms * scale)) / (count * scale);
    return weft::let(plain, [&](auto total) {
        return weft::where(weft::abs(total) <= std::numeric_limits<R>::max(), total / count, scaled);
    });
}

}  // namespace detail

/// Integers are added in 64 bits.
template <int... Axes, sparse_operand S, keepdims_option Keep = detail::drop_axes>
auto sum(const S& matrix, Keep /*keep*/ = {}) {
    return detail::reduced_matrix<detail::over<Keep, Axes...>>(
        matrix,
        []<class All>(const All& whole) {
            return detail::total_of_entries<detail::add_operation, detail::finish_of_sum<All>>(
                detail::with_entry_values(whole, detail::summands(detail::entry_of<All>())));
        },
        [](const auto& rows) {
            return detail::row_sums(weft::cast<detail::as_total<detail::value_of<S>>>(rows));
        });
}

template <int... Axes, sparse_operand S, keepdims_option Keep = detail::drop_axes>
auto count_nonzero(const S& matrix, Keep keep = {}) {
    return weft::sum<Axes...>(weft::cast<bool>(matrix), keep);
}

template <int... Axes, sparse_operand S, keepdims_option Keep = detail::drop_axes>
auto mean(const S& matrix, Keep /*keep*/ = {}) {
    return detail::reduced_matrix<detail::over<Keep, Axes...>>(
        matrix,
        []<class All>(const All& whole) {
            const auto [rows, cols] = detail::access::graph(whole).shape;
            const std::int64_t counted = detail::places_in({rows, cols});
            const double share =
                counted < std::numeric_limits<std::int64_t>::max()
                    ? 1
                    : static_cast<double>(counted) / static_cast<double>(rows) / static_cast<double>(cols);
            return share *
                   detail::total_of_entries<detail::add_operation, detail::mean_of_places_finish>(
                       detail::with_entry_values(
                           whole, detail::elementwise<detail::binned_term_operation, detail::as_floating>(
                                      detail::entry_of<All>())));
        },
        [](const auto& rows) { return detail::row_means(rows); });
}

/// Of the whole matrix, the Frobenius norm.
template <int... Axes, sparse_operand S, keepdims_option Keep = detail::drop_axes>
auto norm(const S& matrix, Keep /*keep*/ = {}) {
    return detail::reduced_matrix<detail::over<Keep, Axes...>>(
        matrix,
        []<class All>(const All& whole) {
            return detail::total_of_entries<detail::add_operation, detail::root_finish>(
                detail::with_entry_values(
                    whole, detail::elementwise<detail::binned_square_operation, detail::as_floating>(
                               detail::entry_of<All>())));
        },
        [](const auto& rows) { return detail::row_norms(rows); });
}

template <int... Axes, sparse_operand S, keepdims_option Keep = detail::drop_axes>
auto min(const S& matrix, Keep /*keep*/ = {}) {
    return detail::extreme_of_matrix<detail::minimum_with_gaps, Keep, Axes...>("min", matrix);
}

template <int... Axes, sparse_operand S, keepdims_option Keep = detail::drop_axes>
auto max(const S& matrix, Keep /*keep*/ = {}) {
    return detail::extreme_of_matrix<detail::maximum_with_gaps, Keep, Axes...>("max", matrix);
}

template <int... Axes, sparse_operand S, keepdims_option Keep = detail::drop_axes>
auto argmin(const S& matrix, Keep /*keep*/ = {}) {
    return detail::place_of_extreme<detail::minimum_with_gaps, detail::first_minimum_operation, Keep,
                                    Axes...>(matrix);
}

template <int... Axes, sparse_operand S, keepdims_option Keep = detail::drop_axes>
auto argmax(const S& matrix, Keep /*keep*/ = {}) {
    return detail::place_of_extreme<detail::maximum_with_gaps, detail::first_maximum_operation, Keep,
                                    Axes...>(matrix);
}

}  // namespace weft
