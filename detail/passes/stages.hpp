#pragma once

#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/detail/graph/statement.hpp>
#include <weft/detail/graph/walk.hpp>
#include <weft/detail/passes/keep_local.hpp>
#include <weft/detail/passes/mark_adaptive.hpp>
#include <weft/detail/passes/sink_views.hpp>

namespace weft::detail {

template <class Statement>
concept writes_local = node_of<Statement, node_kind::write> && local_load<child_type<1, Statement>>;

/// A statement without cuts or views. All stages of a user's statement but the last fill a temporary.
template <class Statement, bool Last, bool Local = false>
struct stage {
    using statement_type = Statement;
    static constexpr bool last = Last;
    static constexpr bool is_local = Local;

    Statement work;
    buffer* temporary;  ///< null if `Last`
};

template <statement Statement>
auto without_views(const Statement& uncut) {
    return mark_adaptive(sink_views(uncut));
}

template <bool Last, bool Local = false, class Statement>
auto make_stage(const Statement& work, buffer* temporary) {
    if constexpr (has_kind<node_kind::reindex, Statement>) {
        return stage<decltype(detail::without_views(work)), Last, Local>{detail::without_views(work),
                                                                         temporary};
    } else {
        return stage<Statement, Last, Local>{work, temporary};
    }
}

/// Local row totals lie in their kernel's scratch, where ordinary loads reach them.
template <node_of<node_kind::stored> Cut>
auto temporary_of(const Cut& cut) {
    constexpr bool is_in_slab = Cut::op_type::is_local && !has_product<child_type<0, Cut>>;
    return make_node<typename Cut::value_type>(
        load<all_axes(Cut::rank), 0, is_in_slab>{cut.op.temporary, row_major(cut.shape)}, cut.shape);
}

template <class Node>
concept stored_let = node_of<Node, node_kind::let> && node_of<child_type<0, Node>, node_kind::stored>;

struct assign_temporary_rule {
    buffer* const*& next;

    template <node_of<node_kind::stored> Cut>
    auto operator()(Cut cut) const {
        cut.op.temporary = *next++;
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
    return make_stage<false, Cut::op_type::is_local>(
        detail::make_write(write<>{Cut::op_type::why}, until_cuts(child<0>(cut)), temporary_of(cut)),
        cut.op.temporary);
}

template <class Statement, std::size_t... Order>
auto stages_in_order(const Statement& whole, buffer* const*& next, std::index_sequence<Order...> /*cuts*/) {
    const auto root = rewrite<node_kind::stored>(whole, assign_temporary_rule{next});
    [[maybe_unused]] const auto cuts = collect<node_kind::stored>(root);
    using last = decltype(make_stage<true>(until_cuts(root), nullptr));
    return hana::basic_tuple<decltype(stage_filling(*hana::at_c<Order>(cuts)))..., last>{
        stage_filling(*hana::at_c<Order>(cuts))..., make_stage<true>(until_cuts(root), nullptr)};
}

template <class Statement, bool AlongRows, std::size_t... I>
std::index_sequence<locals_of<Statement, AlongRows>.order[I]...> order_of_cuts(
    std::index_sequence<I...> /*cuts*/);

/// Splits a statement at its cuts into a tuple of stages, in the order that they run. Each cut takes the
/// `next` of an array of buffers; nothing is allocated here. Unless it is `Alone`, its product's kernel is
/// left for the statements beside it to share, and takes no row totals.
template <bool Alone = true, statement Statement>
auto split_into_stages(const Statement& whole, buffer* const*& next) {
    using cuts = std::make_index_sequence<cuts_in<Statement>>;
    constexpr bool along_rows = Alone && cuts_after_rows<Statement>;
    if constexpr (cuts_after_lines<Statement> || along_rows) {
        return detail::stages_in_order(detail::keep_local<locals_of<Statement, along_rows>.mask>(
                                           whole, typename Statement::child_numbers{}),
                                       next,
                                       decltype(detail::order_of_cuts<Statement, along_rows>(cuts{})){});
    } else {
        return detail::stages_in_order(whole, next, cuts{});
    }
}

}  // namespace weft::detail
