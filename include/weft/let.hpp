#pragma once

#include <weft/array.hpp>
#include <weft/detail/frontend/results.hpp>

#include <concepts>
#include <tuple>
#include <utility>

namespace weft {
namespace detail {

/// A variable's name while its function runs.
template <class Function>
struct open_name {};

template <class Open, class Definition, class Body>
auto closed(const Definition& definition, const Body& body) {
    using name = numbered<1 + highest_let<Body>>;
    const auto renamed = substitute<Open>(
        body, make_node<typename Definition::value_type>(variable<name>{}, definition.shape));
    if constexpr (statement<Body>) {
        // Whether its uses are in place shows only with the destinations.
        return bind_at_root<name>(definition, renamed);
    } else {
        return detail::bind<name>(definition, renamed);
    }
}

template <class Values, std::size_t Count>
constexpr void require_value_count() {
    static_assert(std::remove_cvref_t<Values>::arity == Count,
                  "outputs() takes one destination for each value.");
}

}  // namespace detail

/// `function(value)`, with `value` computed once for each element however often the function uses it. The
/// function returns an expression, a std::tuple of them, or another `let`.
template <dense_operand E, class Function>
auto let(const E& value, Function&& function) {
    const auto& definition = detail::access::graph(value);
    using open = detail::open_name<std::remove_cvref_t<Function>>;
    const auto variable = detail::make_expression<detail::backend_of<E>>(
        detail::make_node<detail::value_of<E>>(detail::variable<open>{}, definition.shape));
    static_assert(std::invocable<Function, decltype(variable)&>,
                  "The function of a let() takes one expression: declare its parameter auto.");
    const auto& body = std::forward<Function>(function)(variable);

    using returned = std::remove_cvref_t<decltype(body)>;
    if constexpr (several_operands<returned>) {
        const auto& values = detail::as_results(body);
        return detail::make_expression_tuple<detail::backend_of<E, decltype(values)>>(
            detail::closed<open>(definition, detail::access::graph(values)));
    } else {
        static_assert(dense_operand<returned>,
                      "The function of a let() returns an expression, or a std::tuple of them.");
        return detail::make_expression<detail::backend_of<E, returned>>(
            detail::closed<open>(definition, detail::access::graph(body)));
    }
}

/// What `outputs` returns. It refers to the arrays that it was given by name.
template <class... Destinations>
class [[nodiscard]] output_list {
    using B = detail::backend_of<Destinations...>;

public:
    output_list(detail::access /*key*/, std::tuple<Destinations...> destinations)
        : graph_(std::move(destinations)) {}

    output_list(const output_list&) = default;
    output_list(output_list&&) = default;
    ~output_list() = default;

    /// The implicit one would assign the arrays one after another, as `std::tie` does.
    // NOLINTNEXTLINE(*-unconventional-assign-operator, cert-oop54-cpp)
    void operator=(const output_list& /*other*/) {
        static_assert(detail::never<B>, "outputs() holds destinations: give the values as a std::tuple.");
    }

    /// Computes all the values, and then stores them. An array of another shape gets new storage.
    template <several_operands X>
    void operator=(const X& source) {  // NOLINT(*-unconventional-assign-operator)
        const auto& given = detail::as_results(source);
        detail::require_backend<B, decltype(given)>();
        const auto& graph = detail::access::graph(given);
        detail::require_value_count<decltype(detail::values_in(graph)), sizeof...(Destinations)>();
        assign<detail::backend_with<B, decltype(given)>>(graph, std::index_sequence_for<Destinations...>{});
    }

private:
    template <class On, class Graph, std::size_t... I>
    void assign(const Graph& graph, std::index_sequence<I...> /*destinations*/) {
        const auto targets =
            std::make_tuple(target_for(std::get<I>(graph_), detail::child<I>(detail::values_in(graph)))...);
        detail::execute<On>(detail::assignments(detail::borrow_storage(graph),
                                                detail::borrow_storage(std::get<I>(targets))...));
        (check_resized<On>(graph, std::get<I>(graph_), std::get<I>(targets)), ...);
        (adopt(std::get<I>(graph_), std::get<I>(targets)), ...);
    }

    template <class X, class Value>
    static detail::graph_of<X> target_for(const X& destination, [[maybe_unused]] const Value& value) {
        if constexpr (detail::is_array<X> && detail::rank_of<X> == Value::rank) {
            if (detail::access::graph(destination).shape != value.shape)
                return detail::allocate_leaf<typename X::backend_type, detail::value_of<X>>(value.shape);
        }
        return detail::access::graph(destination);
    }

    template <class On, class Graph, class X, class Target>
    static void check_resized([[maybe_unused]] const Graph& graph, [[maybe_unused]] const X& destination,
                              [[maybe_unused]] const Target& target) {
        if constexpr (detail::is_array<X>) {
            const auto& old = detail::access::graph(destination);
            if (old.shape != target.shape)
                detail::throw_if_update_failed<On>(graph, *old.op.storage, *target.op.storage);
        }
    }

    template <class X, class Target>
    static void adopt([[maybe_unused]] X& destination, [[maybe_unused]] const Target& target) {
        if constexpr (detail::is_array<X>) detail::access::make<X>(target).swap(destination);
    }

    friend detail::access;
    std::tuple<Destinations...> graph_;
};

/// Destinations that one kernel writes: `outputs(a, b) = let(...)`.
template <dense_operand... Destinations>
    requires(sizeof...(Destinations) > 0)
auto outputs(Destinations&&... destinations) {
    (detail::require_writable<Destinations>(), ...);
    return detail::access::make<output_list<Destinations...>>(
        std::tuple<Destinations...>(std::forward<Destinations>(destinations)...));
}

}  // namespace weft
