#pragma once

#include <weft/ops/generators.hpp>

namespace weft {
namespace detail {

/// How many places each element lies above the main diagonal of the last two axes.
template <class E>
auto heights_in(const E& operand) {
    static_assert(rank_of<E> >= 2,
                  "tril() and triu() take matrices: give the operand a new axis with newaxis.");
    const auto shape = operand.shape();
    return column_less_row(shape_of_rank<2>{extent_of(shape, 1), extent_of(shape, 0)});
}

}  // namespace detail

/// The elements on and below the diagonal that is `offset` places above the main one, and 0 for the others.
template <dense_operand E>
auto tril(const E& operand, std::int64_t offset = 0) {
    return weft::where(detail::heights_in(operand) <= offset, operand, detail::value_of<E>{});
}

/// Those on and above that diagonal.
template <dense_operand E>
auto triu(const E& operand, std::int64_t offset = 0) {
    return weft::where(detail::heights_in(operand) >= offset, operand, detail::value_of<E>{});
}

}  // namespace weft
