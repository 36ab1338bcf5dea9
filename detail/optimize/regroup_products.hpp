#pragma once

#include <weft/detail/graph/cost.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/detail/graph/matrix.hpp>
#include <weft/detail/graph/product.hpp>

namespace weft::detail {

/// Integers that wrap in a narrower type than the product's must still do so.
template <class Matrix, class T>
concept exact_in = std::same_as<typename Matrix::value_type, T> ||
                   (kind_of<typename Matrix::value_type> >= element_kind::real);

/// A product with a dense operand, taken apart as far as its matrix allows. New lets are numbered above the
/// `HighestLet` of the whole graph, since a later pass may move any of its variables under them.
template <class Semiring, class T, int HighestLet>
struct regrouping {
    template <bool Flipped, class Matrix, class Operand>
    static auto of(const Matrix& matrix, const Operand& operand) {
        if constexpr (made_by<Matrix, transposed_matrix>) {
            return of<!Flipped>(child<0>(matrix), operand);
        } else if constexpr (exact_in<Matrix, T> && made_by<Matrix, matrix_product<Semiring>>) {
            return of<Flipped>(child<(Flipped ? 1 : 0)>(matrix),
                               of<Flipped>(child<(Flipped ? 0 : 1)>(matrix), operand));
        } else if constexpr (exact_in<Matrix, T> && distributes(typename Matrix::op_type{})) {
            return distributed<Flipped>(matrix.op, matrix, operand);
        } else if constexpr (Flipped) {
            return make_product<Semiring>(make_transposed(matrix), operand);
        } else {
            return make_product<Semiring>(matrix, operand);
        }
    }

private:
    static constexpr bool distributes(const matrix_op& /*other*/) { return false; }

    template <class F>
    static constexpr bool distributes(const merged_matrices<F, true>& /*sum*/) {
        return ordinary_semiring<Semiring>;
    }

    /// An operand that needs kernels of its own is computed once.
    template <bool Flipped, class F, class Sum, class Operand>
    static auto distributed(merged_matrices<F, true> op, const Sum& sum, const Operand& operand) {
        if constexpr (costly<Operand> || needs_kernels<Operand>) {
            using name = numbered<1 + std::max({HighestLet, highest_let<Sum>, highest_let<Operand>})>;
            return detail::bind<name>(
                operand, distributed<Flipped>(op, sum, make_node<T>(variable<name>{}, operand.shape)));
        } else {
            return make_map<F>(of<Flipped>(child<0>(sum), operand), of<Flipped>(child<1>(sum), operand));
        }
    }
};

template <int HighestLet>
struct regroup_products_rule {
    template <class Semiring, class T, std::size_t Rank, class Matrix, class Operand>
    auto operator()(const node<product<Semiring>, T, Rank, Matrix, Operand>& whole) const {
        return regrouping<Semiring, T, HighestLet>::template of<false>(child<0>(whole), child<1>(whole));
    }
};

/// `matmul(matmul(S, T), x)` and `matmul(S + T, x)` become dense passes, and build no matrix.
template <class Graph>
auto regroup_products(const Graph& graph) {
    return rewrite<node_kind::product>(graph, regroup_products_rule<highest_let<Graph>>{});
}

}  // namespace weft::detail
