#pragma once

#include <weft/detail/frontend/assign.hpp>
#include <weft/detail/graph/let.hpp>

#include <tuple>
#include <utility>

// Several values that share their lets, on the way to their destinations.

namespace weft {

namespace detail::shell {

struct results_tag {};

/// The base of the public types that hold a graph and are no operand.
template <class Sealed, class B>
class graph_holder : public tied_to<B> {
public:
    graph_holder(access /*key*/, typename Sealed::graph root) : graph_(std::move(root)) {}

private:
    friend access;
    typename Sealed::graph graph_;
};

}  // namespace detail::shell

/// What `let` gives when its function returns a std::tuple. Hold one with `auto`, and assign it to `outputs`.
template <class Sealed, backend_tag B>
class [[nodiscard]] expression_tuple : public detail::shell::graph_holder<Sealed, B>,
                                       public detail::shell::results_tag {
public:
    using detail::shell::graph_holder<Sealed, B>::graph_holder;
};

namespace detail {

template <class X>
concept holds_results = std::derived_from<X, shell::results_tag>;

template <class B, class Graph>
auto make_expression_tuple(Graph graph) {
    return access::make<expression_tuple<seal<Graph>, B>>(std::move(graph));
}

template <holds_results X>
const X& as_results(const X& given) {
    return given;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <dense_operand... Es>
auto as_results(const std::tuple<Es...>& given) {
    return std::apply(
        [](const auto&... each) {
            return make_expression_tuple<backend_of<Es...>>(
                make_node<nothing>(results{}, shape_of_rank<0>{}, access::graph(each)...));
        },
        given);
}

/// The values under a graph's lets.
template <class Graph>
const auto& values_in(const Graph& graph) {
    if constexpr (node_of<Graph, node_kind::let>) {
        return detail::values_in(child<1>(graph));
    } else {
        return graph;
    }
}

template <class First, class... Rest>
inline constexpr bool have_one_rank = ((Rest::rank == First::rank) && ...);

template <class First, class... Rest>
auto in_one_pass(const First& first, const Rest&... rest) {
    static_assert(have_one_rank<First, Rest...>,
                  "outputs() are written in one pass, so they have one rank: assign the others separately.");
    [[maybe_unused]] const auto require_shape = [&](const shape_of_rank<First::rank>& shape) {
        if (shape == first.shape) return;
        throw shape_error(text("outputs: shapes ", shape_text(first.shape), " and ", shape_text(shape),
                               " differ, and one pass has one shape"));
    };
    (require_shape(rest.shape), ...);
    return make_node<nothing>(together{}, first.shape, first, rest...);
}

template <bool KeepsTotals, class Value, class Target>
auto one_of_several(const Value& value, const Target& target) {
    require_silent_conversion<typename Value::value_type, typename Target::value_type>();
    detail::require_broadcast(value, target);
    auto store = detail::assignment<void, false>(value, target);
    if constexpr (!KeepsTotals && writes_total<decltype(store)>) {
        return detail::make_write(write<>{}, detail::store<reason::reduction>(source_of(store)), target);
    } else {
        return store;
    }
}

/// Totals are taken in the pass if their terms have its rank, and otherwise before it.
template <class... Values, class... Targets>
auto in_one_pass_to(const hana::basic_tuple<Values...>& values, const Targets&... targets) {
    constexpr bool keeps_totals =
        have_one_rank<decltype(one_of_several<true>(std::declval<Values>(), targets))...>;
    return hana::unpack(values, [&](const Values&... each) {
        return detail::in_one_pass(one_of_several<keeps_totals>(each, targets)...);
    });
}

/// The statement that writes each value to its target.
template <class Graph, class... Targets>
auto assignments(const Graph& graph, const Targets&... targets) {
    if constexpr (node_of<Graph, node_kind::let>) {
        return detail::bind<typename Graph::op_type::name>(child<0>(graph),
                                                           detail::assignments(child<1>(graph), targets...));
    } else {
        return detail::in_one_pass_to(graph.children, targets...);
    }
}

}  // namespace detail

/// What `outputs` is assigned from: a std::tuple of operands, or a `let` that returns one.
template <class X>
concept several_operands = requires(const X& given) { detail::as_results(given); };

}  // namespace weft
