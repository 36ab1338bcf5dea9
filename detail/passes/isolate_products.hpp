#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/matrix.hpp>
#include <weft/detail/graph/product.hpp>
#include <weft/detail/graph/statement.hpp>
#include <weft/detail/graph/walk.hpp>

#include <array>
#include <utility>

namespace weft::detail {

/// Work that cannot go to another kernel: the user has inlined it, or it needs a value in this one.
template <class Node>
concept stays_in_kernel =
    has_inlined_part<Node> || computes<Node, node_kind::variable> || statement<Node> || reads_entry<Node> ||
    node_of<Node, node_kind::csr> || ends_kernel<Node> || !array_element<typename Node::value_type>;

/// Takes a graph's product out of the kernel. The work around the product goes with it where it can, since
/// it is fused there for free.
template <reason Why, bool UnderInlined = false, class Node>
auto without_product(const Node& root) {
    if constexpr (!has_product<Node>) {
        return root;
    } else if constexpr (node_of<Node, node_kind::product> || !(UnderInlined || stays_in_kernel<Node>)) {
        return detail::store<Why>(root);
    } else {
        return hana::unpack(root.children, [&](const auto&... children) {
            return detail::with_children(
                root, detail::without_product<Why, (UnderInlined || is_inlined<Node>)>(children)...);
        });
    }
}

template <class Op>
concept combines_in_place =
    Op::kind == node_kind::map || Op::kind == node_kind::let || Op::kind == node_kind::together;

struct isolate_products_rule {
    template <node_of<node_kind::product> Product>
    auto operator()(const Product& product) const {
        return detail::with_children(product, without_product<reason::product_of_product>(matrix_of(product)),
                                     without_product<reason::product_of_product>(operand_of(product)));
    }

    template <node_of<node_kind::reindex> View>
    auto operator()(const View& view) const {
        return hana::unpack(view.children, [&](const auto&... children) {
            return detail::with_children(view, without_product<reason::view_of_product>(children)...);
        });
    }

    template <class Node>
        requires axis_reduction<Node> || node_of<Node, node_kind::scan>
    auto operator()(const Node& walker) const {
        return without_product<reason::product_along_axis>(walker);
    }

    template <node_of<node_kind::write> Write>
        requires(!fits<child_type<0, Write>, child_type<1, Write>>)
    auto operator()(const Write& store) const {
        return without_product<(scatters<Write> ? reason::indirect_result : reason::broadcast_result)>(store);
    }

    template <combines_in_place Op, class T, std::size_t Rank, class... Operands>
        requires(has_product<Operands> || ...)
    auto operator()(const node<Op, T, Rank, Operands...>& parent) const {
        // The last product that spans all of the parent's axes keeps its place. Row totals give way to any
        // other, whose kernel can still take them in: see row_stages.hpp.
        constexpr std::size_t keeper = [] {
            const std::array claims{
                (has_product<Operands> && Operands::rank == Rank ? 2 - int{has_row_totals<Operands>} : 0)...};
            std::size_t last = claims.size();
            int strongest = 1;
            for (std::size_t i = 0; i < claims.size(); ++i) {
                if (claims[i] < strongest) continue;
                strongest = claims[i];
                last = i;
            }
            return last;
        }();
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            return detail::with_children(parent, isolate<(I == keeper), Rank>(child<I>(parent))...);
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
decltype(auto) isolate_products(const Graph& graph) {
    return rewrite_types<node_kind::product>(graph, isolate_products_rule{});
}

}  // namespace weft::detail
