#pragma once

#include <weft/detail/frontend/semirings.hpp>
#include <weft/detail/frontend/sparse_totals.hpp>
#include <weft/ops/softmax.hpp>

namespace weft {

namespace detail {

struct softmax_semiring {
    using add = add_operation;
    using multiply = term_operation;
    using maximum = maximum_operation;
    using exponential = exp_operation;
};

/// The last step of a softmax. It tells `matmul` that a product in this semiring does all the steps.
struct softmax_scaling_operation : multiply_operation {
    using fused_semiring = softmax_semiring;
};

}  // namespace detail

/// Of the entries alone: those of each row, or each column, add up to 1, and the other places stay empty.
template <int Axis = -1, sparse_operand S>
auto softmax(const S& matrix) {
    constexpr detail::axis_set axes = 1U << detail::inner_axis<Axis, 2>();
    const auto scores = detail::with_entry_values(detail::lines_as_rows<axes>(matrix),
                                                  detail::as_reals(detail::entry_of<S>()));
    const auto value = detail::entry_of<decltype(scores)>();
    const auto most = detail::row_totals<detail::row_semiring<detail::maximum_operation>>(scores);
    const auto terms = detail::with_entry_values(scores, weft::exp(value - detail::column_of(most)));
    return detail::lines_as_rows<axes>(
        detail::with_entry_values(terms, detail::elementwise_as_given<detail::softmax_scaling_operation>(
                                             value, detail::column_of(1 / detail::row_sums(terms)))));
}

}  // namespace weft
