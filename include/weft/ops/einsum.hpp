#pragma once

#include <weft/detail/frontend/contract.hpp>

#include <array>
#include <cstddef>

namespace weft {
namespace detail {

template <subscript_text Subscripts, std::size_t... Ranks>
struct einsum_of {
    static constexpr parsed_subscripts<sizeof...(Ranks)> parsed{Subscripts.view(), {Ranks...}};
    static constexpr subscript_problem problem = parsed.problem;

    static_assert(problem != subscript_problem::character,
                  "einsum() takes letters, commas, one -> and at most one ... for each operand.");
    static_assert(problem != subscript_problem::operand_count,
                  "einsum() takes one group of subscripts for each operand, with commas between them.");
    static_assert(problem != subscript_problem::rank,
                  "einsum() takes one subscript for each axis of an operand.");
    static_assert(problem != subscript_problem::result,
                  "Each subscript of einsum()'s result occurs there once, and also in an operand.");
    static_assert(problem != subscript_problem::ellipsis,
                  "einsum() does not sum over an ellipsis: write ... in the result too.");
    static_assert(problem != subscript_problem::size, "einsum() takes up to 31 different subscripts.");
};

/// Multiplies what the operands before `Next` gave, which has the labels `Own`, by the others in turn.
template <class Einsum, std::size_t Next, labels Own, class Graph, class Second, class... Rest>
auto contracted_in_turn(const Graph& graph, const Second& second, const Rest&... rest) {
    constexpr labels other = Einsum::parsed.operands[Next];
    if constexpr (sizeof...(Rest) == 0) {
        return detail::contracted<Own, other, Einsum::parsed.result>(graph, second);
    } else {
        constexpr labels kept = ((Own & other) | Own | other) & Einsum::parsed.needed_from(Next + 1);
        return detail::contracted_in_turn<Einsum, Next + 1, kept>(
            detail::contracted<Own, other, kept>(graph, second), rest...);
    }
}

}  // namespace detail

/// NumPy's `einsum`. Operands are multiplied from the left, and each axis is summed as soon as no later one
/// has it. As in `matmul`, nothing is conjugated, and integers keep their width.
///
/// A step is a GEMM if it sums over a letter of both sides and keeps one of each alone, and otherwise a fused
/// reduction. A GEMM copies its factors if it sums over several letters. It copies its result, unless that
/// ends with a letter of each side alone.
template <detail::subscript_text Subscripts, array_operand First, array_operand... Rest>
auto einsum(const First& first, const Rest&... rest) {
    static_assert((dense_operand<First> && ... && dense_operand<Rest>),
                  "einsum() takes dense operands: multiply a sparse matrix with matmul().");
    using T = decltype(detail::promoted_together<detail::value_of<First>, detail::value_of<Rest>...>());
    using B = detail::backend_of<First, Rest...>;
    using whole = detail::einsum_of<Subscripts, detail::rank_of<First>, detail::rank_of<Rest>...>;
    if constexpr (whole::problem == detail::subscript_problem::none) {
        const std::array<detail::any_shape, 1 + sizeof...(Rest)> shapes{detail::access::graph(first).shape,
                                                                        detail::access::graph(rest).shape...};
        detail::require_matching_labels(Subscripts.view(), whole::parsed.operands, shapes);

        constexpr detail::labels own = whole::parsed.operands[0];
        const auto graph = detail::convert_node<T>(detail::access::graph(first));
        if constexpr (sizeof...(Rest) == 0) {
            return detail::make_expression<B>(detail::summed<own, whole::parsed.result>(graph));
        } else {
            return detail::make_expression<B>(detail::contracted_in_turn<whole, 1, own>(
                graph, detail::convert_node<T>(detail::access::graph(rest))...));
        }
    }
}

}  // namespace weft
