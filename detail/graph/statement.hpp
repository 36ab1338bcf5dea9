#pragma once

#include <weft/detail/graph/axes.hpp>
#include <weft/detail/graph/hints.hpp>
#include <weft/detail/graph/map.hpp>
#include <weft/detail/graph/reduce.hpp>
#include <weft/detail/graph/walk.hpp>

#include <cstddef>

// Statements are nodes too, so every pass sees a destination and its index arrays along with the value.
// A statement's shape is its domain: the positions that its kernel visits.

namespace weft::detail {

/// The value type of a statement.
struct nothing {};

template <class Node>
concept statement = std::same_as<typename Node::value_type, nothing>;

/// Children: the value and the target. Unless `Combine` is void, the target becomes `Combine(target, value)`,
/// once for each time an index repeats.
template <class Combine = void>
struct write {
    static constexpr node_kind kind = node_kind::write;
    static constexpr bool adds = is_addition<Combine>;
    using operation = Combine;
    reason why = reason::result;
};

/// Children: writes. At each position, all their values are computed before any is stored.
struct together {
    static constexpr node_kind kind = node_kind::together;
};

/// Children: statements, run in order at each position. Only those in [first, last) run, so a group that
/// must be cut at run time needs no other compiled kernel.
struct sequence {
    static constexpr node_kind kind = node_kind::sequence;
    std::size_t first = 0;
    std::size_t last = 0;

    [[nodiscard]] bool runs(std::size_t statement) const { return first <= statement && statement < last; }
};

template <node_of<node_kind::write> Write>
const auto& source_of(const Write& store) {
    return child<0>(store);
}

template <node_of<node_kind::write> Write>
const auto& target_of(const Write& store) {
    return child<1>(store);
}

/// Work whose results are known only in a kernel of its own, which stores them.
template <class Node>
concept ends_kernel =
    node_of<Node, node_kind::reduce> || node_of<Node, node_kind::scan> || node_of<Node, node_kind::opaque>;

/// A target that is reached through index arrays.
template <class Target>
concept scattered = Target::arity > 0;

template <class Node>
concept writes_total = node_of<Node, node_kind::write> && whole_reduction<child_type<0, Node>>;

template <class Node>
concept scatters = node_of<Node, node_kind::write> && scattered<child_type<1, Node>>;

struct count_of_scatters {
    template <class Node>
    static constexpr int of = scatters<Node> ? 1 : 0;
};

template <class Statement>
concept has_scatter = kernel_total<count_of_scatters, Statement> > 0;

template <class Node>
concept combines_repeats =
    node_of<Node, node_kind::write> && !std::is_void_v<typename Node::op_type::operation>;

/// A scatter that applies its repeats in the order of their indices, each in the value's type. Additions take
/// any order.
template <class Node>
concept folds = combines_repeats<Node> && !Node::op_type::adds;

/// One that rounds to 16 bits only after its last repeat: see schedule/half_updates.hpp.
template <class Node>
concept updates_halves = combines_repeats<Node> && is_half<typename child_type<1, Node>::value_type>;

/// Both compute in their value's type, and may take launches and memory of their own.
template <class Node>
concept scatters_in_steps = folds<Node> || updates_halves<Node>;

template <class Combine, class Value, class Target>
auto make_write(write<Combine> op, const Value& value, const Target& target) {
    using parts = hana::basic_tuple<Value, Target>;
    if constexpr (node_of<Value, node_kind::reduce>) {
        return node<write<Combine>, nothing, child_type<0, Value>::rank, Value, Target>{
            op, child<0>(value).shape, parts{value, target}};
    } else {
        return node<write<Combine>, nothing, Target::rank, Value, Target>{op, target.shape,
                                                                          parts{value, target}};
    }
}

/// Whether work that ends a kernel can store its results straight into the target.
template <class Value, class Target>
concept fits = Value::rank == Target::rank && !scattered<Target> &&
               (!node_of<Value, node_kind::opaque> ||
                std::same_as<typename Value::value_type, typename Target::value_type>);

/// `target = value`, or a compound assignment. Unless it is `Alone`, its kernel holds other writes.
template <class Combine = void, bool Alone = true, class Value, class Target>
auto assignment(const Value& value, const Target& target) {
    if constexpr (node_of<Value, node_kind::stored> && Value::rank == Target::rank) {
        // The result is stored anyway, so a cut at the root would only add a copy.
        return detail::assignment<Combine, Alone>(child<0>(value), target);
    } else if constexpr (ends_kernel<Value> && !(fits<Value, Target> && (Alone || whole_reduction<Value>))) {
        constexpr reason why =
            Value::rank != Target::rank ? reason::broadcast_result : reason::indirect_result;
        return detail::make_write(write<Combine>{}, detail::store<why>(value), target);
    } else {
        return detail::make_write(write<Combine>{}, value, target);
    }
}

}  // namespace weft::detail
