#pragma once

#include <weft/detail/graph/bound.hpp>
#include <weft/detail/graph/let.hpp>
#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/runtime/aliasing.hpp>

// Kernels that check a statement's indices and write nothing, so that it need not start if one is bad.

namespace weft::detail {

/// The array under a target's views.
template <class Target>
const auto& array_under(const Target& target) {
    if constexpr (node_of<Target, node_kind::load>) {
        return target;
    } else {
        return detail::array_under(child<0>(target));
    }
}

/// Whether a user's statement needs anything of its destination: it scatters, or reads that in some stage.
template <statement Statement>
bool is_update(const Statement& work) {
    bool found = false;
    visit<node_kind::write>(work, [&]<class Write>(const Write& store) {
        const auto& target = detail::array_under(target_of(store));
        found |= scatters<Write>;
        visit<node_kind::load>(work, [&](const auto& each) {
            found |= static_cast<const void*>(&each) != &target_of(store) &&
                     collide(bound_load(each), bound_load(target));
        });
    });
    return found;
}

/// A kernel that computes a value at each position, and drops it.
template <class Value>
auto computing(const Value& value) {
    return make_node<nothing>(let<numbered<1 + highest_let<Value>>>{}, value.shape, value,
                              make_node<nothing>(together{}, value.shape));
}

/// An index is checked once, however many elements of a row it selects.
template <node_of<node_kind::bound> Index>
auto computing_index(const Index& index) {
    auto shape = index.shape;
    for (std::size_t axis = 0; axis != Index::rank; ++axis) {
        bool varies = false;
        visit<node_kind::load, node_kind::position>(
            index, [&](const auto& access) { varies |= access.op.address.stride(axis) != 0; });
        if (int64_t& extent = shape[Index::rank - 1 - axis]; !varies) extent = smaller<int64_t>(extent, 1);
    }
    return detail::computing(make_node<int64_t>(position<0, 1>{}, shape, index));
}

/// Calls `use` with kernels that together meet each bad index that a stage would.
template <class Node, class Use>
void for_each_check([[maybe_unused]] const Node& root, [[maybe_unused]] const Use& use) {
    if constexpr (!has_check<Node>) {
        return;
    } else if constexpr (node_of<Node, node_kind::bound>) {
        use(detail::computing_index(root));
    } else if constexpr (node_of<Node, node_kind::product> && has_check<child_type<0, Node>>) {
        // A matrix's values are read only at its entries, which only the product visits.
        use(detail::computing(root));
    } else {
        hana::unpack(root.children,
                     [&](const auto&... children) { (detail::for_each_check(children, use), ...); });
    }
}

}  // namespace weft::detail
