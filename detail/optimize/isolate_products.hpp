#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/walk.hpp>

#include <array>
#include <utility>

namespace weft::detail {

/// Takes a graph's product out of the kernel. The work around the product goes with it, where it is fused
/// for free, unless the user has inlined that work.
template <reason Why, bool UnderInlined = false, class Node>
auto without_product(const Node& root) {
    if constexpr (!has_product<Node>) {
        return root;
    } else if constexpr (node_of<Node, node_kind::product> || !(UnderInlined || has_inlined_part<Node>)) {
        return detail::store<Why>(root);
    } else {
        return hana::unpack(root.children, [&](const auto&... children) {
            return detail::with_children(
                root, detail::without_product<Why, (UnderInlined || is_inlined<Node>)>(children)...);
        });
    }
}

struct isolate_products_rule {
    template <node_of<node_kind::product> Product>
    auto operator()(const Product& product) const {
        return detail::with_children(product, matrix_of(product),
                                     without_product<reason::product_of_product>(operand_of(product)));
    }

    template <node_of<node_kind::reindex> View>
    auto operator()(const View& view) const {
        return hana::unpack(view.children, [&](const auto&... children) {
            return detail::with_children(view, without_product<reason::view_of_product>(children)...);
        });
    }

    template <class F, class T, std::size_t Rank, class... Operands>
        requires(has_product<Operands> || ...)
    auto operator()(const node<map<F>, T, Rank, Operands...>& parent) const {
        // The last product that spans all of the map's axes keeps its place.
        constexpr std::size_t keeper = [] {
            const std::array eligible{(has_product<Operands> && Operands::rank == Rank)...};
            std::size_t last = eligible.size();
            for (std::size_t i = 0; i < eligible.size(); ++i) last = eligible[i] ? i : last;
            return last;
        }();
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return detail::with_children(parent, isolate < I == keeper, Rank > (child<I>(parent))...);
        }(std::index_sequence_for<Operands...>{});
    }

private:
    template <bool Keeps, std::size_t Rank, class Operand>
    static auto isolate(const Operand& operand) {
        if constexpr (Keeps) {
            return operand;
        } else {
            constexpr reason why = Operand::rank == Rank ? reason::second_product : reason::view_of_product;
            return without_product<why>(operand);
        }
    }
};

/// A product's kernel walks the matrix's rows, so it holds one product and uses each row's sum in place.
template <class Graph>
auto isolate_products(const Graph& graph) {
    return detail::rewrite(graph, isolate_products_rule{});
}

}  // namespace weft::detail
