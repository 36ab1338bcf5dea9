#pragma once

#include <weft/backends/kokkos/kernel/lower.hpp>
#include <weft/detail/graph/cost.hpp>
#include <weft/detail/kernel/traits.hpp>
#include <weft/detail/runtime/repeated_stages.hpp>
#include <weft/detail/runtime/whole_lines.hpp>

#include <tuple>

// A later stage often computes what an earlier one did: a softmax takes `exp` in its sum, and again in its
// result. A skeleton that holds a line in registers keeps such values. Types show which may be equal, and
// records which are.

namespace weft::detail::kokkos {

/// What a stage computes at each position: the terms of its reduction, or the value that it stores.
template <class Stage>
struct computed_in {
    using type = child_type<0, Stage>;
};

template <reduces_axis Stage>
struct computed_in<Stage> {
    using type = child_type<0, child_type<0, Stage>>;
};

/// Whether elementwise operations lead from a node to one of this type.
template <class Wanted, class Node>
inline constexpr bool computes_from = std::same_as<Wanted, Node>;

template <class Wanted, class F, class T, std::size_t Rank, class... Children>
inline constexpr bool computes_from<Wanted, node<map<F>, T, Rank, Children...>> =
    std::same_as<Wanted, node<map<F>, T, Rank, Children...>> || (computes_from<Wanted, Children> || ...);

template <class Node, int LeastCost, std::size_t Axis>
concept worth_keeping = kernel_total<arithmetic_cost, Node> >= LeastCost &&
                        array_element<typename Node::value_type> && contains(loaded_axes<Node>, Axis) &&
                        (loaded_axes<Node> != 1U << Axis) && !has_kind<node_kind::variable, Node>;

/// The first node of a type, and where its slots start in its stage's record.
template <class Node, std::size_t Stage, std::size_t Operands, std::size_t Scalars>
struct kept_value {
    using node_type = Node;
    static constexpr std::size_t stage = Stage;
    static constexpr slot_counts first{Operands, Scalars, 0};
};

/// Each takes as many registers as the line does.
inline constexpr std::size_t most_kept_values = 3;

/// The place of the first `Wanted` in the list, or its length.
template <class Wanted, class... List>
constexpr std::size_t number_of() {
    constexpr bool matches[] = {std::same_as<Wanted, List>..., true};
    std::size_t number = 0;
    while (!matches[number]) ++number;
    return number;
}

/// Adds the largest parts of a stage that one of the `Later` graphs has too.
template <int LeastCost, std::size_t Axis, std::size_t Stage, class... Later>
struct kept_finder {
    template <class Node, std::size_t Operands, std::size_t Scalars, std::size_t Child = 0, class... Kept>
    static auto in(type_list<Kept...> kept) {
        if constexpr ((std::same_as<Node, typename Kept::node_type> || ...) ||
                      sizeof...(Kept) == most_kept_values) {
            return kept;
        } else if constexpr (worth_keeping<Node, LeastCost, Axis> && (computes_from<Node, Later> || ...)) {
            return type_list<Kept..., kept_value<Node, Stage, Operands, Scalars>>{};
        } else if constexpr (node_of<Node, node_kind::map> && Child < Node::arity) {
            return in<Node, Operands, Scalars, Child + 1>(
                in<child_type<Child, Node>, Operands + slots_in<Node, Child>.operands,
                   Scalars + slots_in<Node, Child>.scalars>(kept));
        } else {
            return kept;
        }
    }
};

template <int LeastCost, std::size_t Stage, class Kept, class... Stages, std::size_t... I>
auto find_kept_values(Kept kept, std::index_sequence<I...> all) {
    if constexpr (Stage == sizeof...(Stages)) {
        return kept;
    } else {
        using finder = kept_finder<LeastCost, line_axis<Stages...>, Stage,
                                   std::conditional_t<(I > Stage && number_of<Stages, Stages...>() == I),
                                                      typename computed_in<Stages>::type, void>...>;
        using own = std::tuple_element_t<Stage, std::tuple<Stages...>>;
        auto more = finder::template in<typename computed_in<own>::type, 0, 0>(kept);
        return kokkos::find_kept_values<LeastCost, Stage + 1, decltype(more), Stages...>(more, all);
    }
}

/// A stage of the same type as an earlier one is likely to repeat it and not run, so nothing is kept for it.
template <int LeastCost, class... Stages>
using kept_values_of = decltype(kokkos::find_kept_values<LeastCost, 0, type_list<>, Stages...>(
    {}, std::index_sequence_for<Stages...>{}));

/// The name under which a scope holds a bundle of them.
inline constexpr int kept_name = -2;

/// It is its own line.
template <std::size_t Number, class T>
struct kept_reader {
    using value_type = T;
    static constexpr bool varies = true;

    template <std::size_t Rank>
    WEFT_KERNEL_FUNCTION kept_reader open(const per_axis<Rank>& /*position*/, fault_note& /*fault*/) const {
        return {};
    }

    template <int N, class Scope>
    WEFT_KERNEL_FUNCTION pack<T, N> read(int64_t /*j*/, fault_note& /*fault*/, const Scope& scope) const {
        return item_of<Number>(look_up<kept_name>(scope));
    }
};

/// A reader that takes kept values, and whether those are the ones that it needs.
template <class Reader>
struct keeping {
    Reader reader;
    bool applies;
};

template <class Kept>
class keeping_lowerer;

/// Lowers nodes as `reader_from` does, but for those of a kept value's type.
template <class... Kept>
class keeping_lowerer<type_list<Kept...>> {
public:
    /// To be called for each kept value in turn.
    template <class Value>
    auto definition(slot_cursor stage) {
        using node_type = typename Value::node_type;
        bool applies = true;
        auto lowered =
            parts_of<node_type>(stage + Value::first, applies, typename node_type::child_numbers{});
        firsts_[number_of<Value, Kept...>()] = applies ? stage + Value::first : slot_cursor{};
        return keeping<decltype(lowered)>{lowered, applies};
    }

    template <class Node>
    auto reader(slot_cursor at) const {
        bool applies = true;
        auto lowered = whole<Node>(at, applies);
        return keeping<decltype(lowered)>{lowered, applies};
    }

private:
    template <class Node>
    auto whole(slot_cursor at, bool& applies) const {
        constexpr std::size_t number = number_of<Node, typename Kept::node_type...>();
        if constexpr (number == sizeof...(Kept)) {
            return parts_of<Node>(at, applies, typename Node::child_numbers{});
        } else {
            applies = applies && firsts_[number].operands != nullptr &&
                      have_one_value(firsts_[number], at, slots_in<Node>);
            return kept_reader<number, kernel_element<Node>>{};
        }
    }

    template <class Node, std::size_t... I>
    auto parts_of(slot_cursor at, [[maybe_unused]] bool& applies,
                  [[maybe_unused]] std::index_sequence<I...> children) const {
        if constexpr (node_of<Node, node_kind::map>) {
            return map_reader<typename Node::op_type::operation, kernel_element<Node>,
                              decltype(whole<child_type<I, Node>>(at, applies))...>{
                {{whole<child_type<I, Node>>(at + slots_in<Node, I>, applies)}...}};
        } else {
            return reader_from<Node, 0>(at, children);
        }
    }

    std::array<slot_cursor, sizeof...(Kept)> firsts_{};  ///< null until it is defined
};

}  // namespace weft::detail::kokkos
