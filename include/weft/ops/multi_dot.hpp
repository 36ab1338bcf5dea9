#pragma once

#include <weft/array.hpp>
#include <weft/coo.hpp>
#include <weft/csr.hpp>
#include <weft/detail/passes/chain_order.hpp>
#include <weft/ops/matmul.hpp>
#include <weft/sparse/values.hpp>

#include <array>
#include <optional>

namespace weft {
namespace detail {

/// Multiplies matrices that are in memory. Which of the four products a step needs shows only at run time.
template <class T, class B, class Index, bool AnyDense, bool AnySparse>
class product_chain {
public:
    /// It has one of the two.
    struct factor {
        std::optional<leaf_node<T, 2>> dense{};
        std::optional<matrix_leaf_node<T, Index>> sparse{};

        [[nodiscard]] factor_size size() const {
            if (dense) return {dense->shape[0], dense->shape[1]};
            const auto& matrix = sparse.value();  // NOLINT(*-optional-access)
            return {matrix.shape[0], matrix.shape[1], static_cast<double>(child<0>(matrix).shape[0])};
        }
    };

    /// An operand that is stored as it is needed is not copied. A vector is a row if it `IsFirst`.
    template <bool IsFirst, class X>
    static factor factor_of(const X& operand) {
        if constexpr (std::same_as<graph_of<X>, matrix_leaf_node<T, Index>>) {
            return {.sparse = access::graph(operand)};
        } else if constexpr (sparse_operand<X>) {
            return factor_of<IsFirst>(coo<T, B, Index>(operand));  // a csr would cost by its rows
        } else if constexpr (!std::same_as<graph_of<X>, leaf_node<T, rank_of<X>>>) {
            return factor_of<IsFirst>(array<T, rank_of<X>, B>(operand));
        } else if constexpr (rank_of<X> == 2) {
            return {.dense = access::graph(operand)};
        } else if constexpr (IsFirst) {
            return factor_of<IsFirst>(operand(weft::newaxis, weft::all));
        } else {
            return factor_of<IsFirst>(operand(weft::all, weft::newaxis));
        }
    }

    static factor product_of(std::span<const factor> factors) {
        std::vector<factor_size> sizes;
        sizes.reserve(factors.size());
        for (const factor& each : factors) sizes.push_back(each.size());
        return product_of(factors, chain_order(sizes), 0, factors.size() - 1);
    }

private:
    static factor product_of(std::span<const factor> factors, const chain_order& order, std::size_t first,
                             std::size_t last) {
        if (first == last) return factors[first];
        const std::size_t split = order.split(first, last);
        const factor a = product_of(factors, order, first, split);
        const factor b = product_of(factors, order, split + 1, last);
        const auto dense = [](const leaf_node<T, 2>& leaf) {
            return access::make<view<const T, 2, B>>(leaf);
        };
        const auto sparse = [](const matrix_leaf_node<T, Index>& leaf) {
            return make_sparse_expression<B>(leaf);
        };
        if constexpr (AnyDense) {
            if (a.dense && b.dense) return factor_of<false>(weft::matmul(dense(*a.dense), dense(*b.dense)));
        }
        if constexpr (AnyDense && AnySparse) {
            if (a.dense && b.sparse)
                return factor_of<false>(weft::matmul(dense(*a.dense), sparse(*b.sparse)));
            if (a.sparse && b.dense)
                return factor_of<false>(weft::matmul(sparse(*a.sparse), dense(*b.dense)));
        }
        if constexpr (AnySparse) {
            if (a.sparse && b.sparse)
                return factor_of<false>(weft::matmul(sparse(*a.sparse), sparse(*b.sparse)));
        }
        return {};
    }
};

}  // namespace detail

/// The product of two or more dense or sparse matrices, in the order that their sizes make cheapest. The
/// first and the last may be vectors. It is evaluated at once, into a `csr` if all are sparse, or a `coo` if
/// the first is one.
template <array_operand First, array_operand... Rest>
    requires(sizeof...(Rest) > 0) && (!distributed_backend<detail::backend_of<First, Rest...>>)
auto multi_dot(const First& first, const Rest&... rest) {
    constexpr std::array<std::size_t, 1 + sizeof...(Rest)> ranks{detail::rank_of<First>,
                                                                 detail::rank_of<Rest>...};
    static_assert(ranks.front() - 1 < 2 && ranks.back() - 1 < 2 &&
                      std::count(ranks.begin() + 1, ranks.end() - 1, 2U) + 2 == std::ssize(ranks),
                  "multi_dot() multiplies matrices: only its first and last operands may be vectors.");
    using T = decltype(detail::promoted_together<detail::value_of<First>, detail::value_of<Rest>...>());
    using B = detail::or_default<detail::backend_of<First, Rest...>>;
    constexpr bool is_wide = (detail::has_wide_indices<detail::graph_of<First>> || ... ||
                              detail::has_wide_indices<detail::graph_of<Rest>>);
    constexpr bool any_dense = (dense_operand<First> || ... || dense_operand<Rest>);
    using Index = std::conditional_t<is_wide, std::int64_t, std::int32_t>;
    using chain =
        detail::product_chain<T, B, Index, any_dense, (sparse_operand<First> || ... || sparse_operand<Rest>)>;

    const std::array<detail::any_shape, ranks.size()> shapes{detail::access::graph(first).shape,
                                                             detail::access::graph(rest).shape...};
    for (std::size_t i = 1; i < shapes.size(); ++i)
        detail::require_matching_factors(shapes[i - 1], shapes[i], "multi_dot");

    const std::array factors{chain::template factor_of<true>(first),
                             chain::template factor_of<false>(rest)...};
    const auto product = chain::product_of(factors);
    if constexpr (any_dense) {
        // NOLINTNEXTLINE(*-optional-access): a product with a dense factor is dense
        const detail::leaf_node<T, 2>& whole = *product.dense;
        constexpr std::size_t rank = ranks.front() + ranks.back() - 2;
        detail::shape_of_rank<rank> shape{};
        std::copy_n(whole.shape.begin() + (2 - ranks.front()), rank, shape.begin());
        return detail::access::make<array<T, rank, B>>(detail::make_leaf<T>(whole.op.storage, shape));
    } else {
        using result =
            std::conditional_t<requires { first.column_ids(); }, coo<T, B, Index>, csr<T, B, Index>>;
        return result(detail::make_sparse_expression<B>(*product.sparse));  // NOLINT(*-optional-access)
    }
}

}  // namespace weft
