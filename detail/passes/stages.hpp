#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/detail/graph/statement.hpp>
#include <weft/detail/graph/walk.hpp>

namespace weft::detail {

/// A statement without cuts. All stages of a user's statement but the last fill a temporary.
template <class Statement, bool Last>
struct stage {
    using statement_type = Statement;
    static constexpr bool last = Last;

    Statement work;
    buffer* temporary;  ///< null if `Last`
};

template <bool Last, class Statement>
stage<Statement, Last> make_stage(const Statement& work, buffer* temporary) {
    return {work, temporary};
}

template <node_of<node_kind::stored> Cut>
auto temporary_of(const Cut& cut) {
    return make_load<typename Cut::value_type>(*cut.op.temporary, cut.shape);
}

template <class Node>
concept stored_let = node_of<Node, node_kind::let> && node_of<child_type<0, Node>, node_kind::stored>;

struct assign_temporary_rule {
    buffer*& next;

    template <node_of<node_kind::stored> Cut>
    auto operator()(Cut cut) const {
        cut.op.temporary = next++;
        return cut;
    }

    template <stored_let Let>
    auto operator()(const Let& shared) const {
        return detail::with_children(
            shared, child<0>(shared),
            substitute<typename Let::op_type::name>(child<1>(shared), temporary_of(child<0>(shared))));
    }
};

/// A graph with a load in place of each cut.
template <class Node>
auto until_cuts(const Node& root) {
    if constexpr (!has_kind<node_kind::stored, Node>) {
        return root;
    } else if constexpr (node_of<Node, node_kind::stored>) {
        return temporary_of(root);
    } else if constexpr (stored_let<Node>) {
        return detail::until_cuts(child<1>(root));
    } else {
        return hana::unpack(root.children, [&](const auto&... children) {
            return detail::with_children(root, detail::until_cuts(children)...);
        });
    }
}

template <node_of<node_kind::stored> Cut>
auto stage_filling(const Cut& cut) {
    return make_stage<false>(
        detail::make_write(write<>{Cut::op_type::why}, until_cuts(child<0>(cut)), temporary_of(cut)),
        cut.op.temporary);
}

/// Splits a statement at its cuts into a tuple of stages, in the order that they run. Each cut takes the
/// `next` of an array of buffers; nothing is allocated here.
template <statement Statement>
auto split_into_stages(const Statement& whole, buffer*& next) {
    const auto root = rewrite<node_kind::stored>(whole, assign_temporary_rule{next});
    return hana::unpack(collect<node_kind::stored>(root), [&](const auto&... cuts) {
        return hana::make_basic_tuple(stage_filling(cuts)..., make_stage<true>(until_cuts(root), nullptr));
    });
}

}  // namespace weft::detail
