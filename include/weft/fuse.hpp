#pragma once

#include <weft/let.hpp>

#include <utility>

namespace weft {

namespace detail::shell {

struct deferred_tag {};

/// The implicit assignment would make `defer(a) = defer(b)` compile, and do nothing.
struct never_rebound {
    never_rebound() = default;
    never_rebound(const never_rebound&) = default;
    never_rebound& operator=(const never_rebound&) = delete;
    ~never_rebound() = default;
};

struct deferred_destination_tag : never_rebound {};

}  // namespace detail::shell

/// An assignment that has not run. Hold one with `auto`; `fuse` runs it, as often as it is asked to.
template <class Sealed, backend_tag B>
class [[nodiscard]] deferred : public detail::shell::graph_holder<Sealed, B>,
                               public detail::shell::deferred_tag {
public:
    using detail::shell::graph_holder<Sealed, B>::graph_holder;
};

template <class X>
concept deferred_statement = std::derived_from<std::remove_cvref_t<X>, detail::shell::deferred_tag>;

namespace detail {

template <class B, statement Statement>
auto make_deferred(Statement work) {
    return access::make<deferred<seal<Statement>, B>>(std::move(work));
}

template <class Combine, class B, class Target, class X>
auto deferred_assignment(const Target& target, const X& source) {
    const auto& value = source_graph<typename Target::value_type, B>(source);
    detail::require_broadcast(value, target);
    return make_deferred<backend_with<B, X>>(detail::assignment<Combine>(value, target));
}

/// Assigned at once, such a value would give an array new storage.
template <bool IsArray, class Value, class Target>
void refuse_to_resize([[maybe_unused]] const Value& value, [[maybe_unused]] const Target& target) {
    if constexpr (IsArray && Value::rank == Target::rank) {
        if (value.shape != target.shape)
            refuse_assignment(value.shape,
                              " would resize the destination of a deferred statement, which has ",
                              target.shape);
    }
}

}  // namespace detail

// Assigning to what `defer` returns gives the statement, and changes nothing.
// NOLINTBEGIN(*-unconventional-assign-operator)

template <class Sealed, backend_tag B, bool IsArray>
class [[nodiscard]] deferred_destination : public detail::shell::graph_holder<Sealed, B>,
                                           public detail::shell::deferred_destination_tag {
public:
    using detail::shell::graph_holder<Sealed, B>::graph_holder;

    template <elementwise_operand X>
    auto operator=(const X& source) const {
        const auto& target = detail::access::graph(*this);
        if constexpr (dense_operand<X>)
            detail::refuse_to_resize<IsArray>(detail::access::graph(source), target);
        return detail::deferred_assignment<void, B>(target, source);
    }
};

template <class Sealed, backend_tag B, bool... IsArray>
class [[nodiscard]] deferred_outputs : public detail::shell::graph_holder<Sealed, B>,
                                       detail::shell::never_rebound {
public:
    using detail::shell::graph_holder<Sealed, B>::graph_holder;

    template <several_operands X>
    auto operator=(const X& source) const {
        const auto& given = detail::as_results(source);
        detail::require_backend<B, decltype(given)>();
        const auto& graph = detail::access::graph(given);
        detail::require_value_count<decltype(detail::values_in(graph)), sizeof...(IsArray)>();
        return assign<detail::backend_with<B, decltype(given)>>(
            graph, std::make_index_sequence<sizeof...(IsArray)>{});
    }

private:
    template <class On, class Graph, std::size_t... I>
    auto assign(const Graph& graph, std::index_sequence<I...> /*destinations*/) const {
        const auto& targets = detail::access::graph(*this);
        (detail::refuse_to_resize<IsArray>(detail::child<I>(detail::values_in(graph)), std::get<I>(targets)),
         ...);
        return detail::make_deferred<On>(detail::assignments(graph, std::get<I>(targets)...));
    }
};

// NOLINTEND(*-unconventional-assign-operator)

/// `defer(x) = e` and `defer(x) += e` are statements for `fuse`. Like a view, they follow `x`'s storage.
template <dense_operand X>
auto defer(X&& destination) {
    detail::require_writable<X>();
    using type = deferred_destination<detail::seal<detail::graph_of<X>>, detail::backend_of<X>,
                                      detail::is_array<std::remove_cvref_t<X>>>;
    return detail::access::make<type>(detail::access::graph(std::as_const(destination)));
}

template <class... Xs>
auto defer(const output_list<Xs...>& destinations) {
    using type = deferred_outputs<detail::seal<std::tuple<detail::graph_of<Xs>...>>,
                                  detail::backend_of<Xs...>, detail::is_array<std::remove_cvref_t<Xs>>...>;
    return detail::access::make<type>(
        std::apply([](const auto&... each) { return std::make_tuple(detail::access::graph(each)...); },
                   detail::access::graph(destinations)));
}

/// Runs statements in order. They share a kernel wherever that gives the same result.
template <deferred_statement... Statements>
    requires(sizeof...(Statements) > 0)
void fuse(const Statements&... statements) {
    detail::execute<detail::backend_of<Statements...>>(
        detail::borrow_storage(detail::access::graph(statements))...);
}

}  // namespace weft
