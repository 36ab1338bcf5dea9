#pragma once

#include <weft/detail/frontend/reduced.hpp>
#include <weft/detail/frontend/subscripts.hpp>
#include <weft/detail/graph/entry_values.hpp>
#include <weft/ops/matmul.hpp>

#include <cstddef>
#include <utility>

// Sums of products of graphs whose axes have labels.

namespace weft::detail {

/// The shape of a graph with the labels `from`, as one with the labels `to`. Those that it lacks have
/// extent 1.
template <std::size_t Rank>
shape_of_rank<Rank> shape_under(const labels& to, const labels& from, any_shape shape) {
    shape_of_rank<Rank> result{};
    for (std::size_t place = 0; place != Rank; ++place)
        result[place] = from.has(to.of_axis[place]) ? shape[from.place_of(to.of_axis[place])] : 1;
    return result;
}

/// Axes with one label become their diagonal.
template <labels From, labels To, std::size_t Place, char Label = From.of_axis[Place]>
using route_under =
    route_constant<(From.count(Label) > 1 ? route_kind::sliced : route_kind::follows), To.axis_of(Label)>;

template <labels From, labels To, class Graph, std::size_t... Place>
auto relabelled(const Graph& graph, std::index_sequence<Place...> /*axes*/) {
    return make_node<typename Graph::value_type>(reindex<route_under<From, To, Place>...>{},
                                                 shape_under<To.size>(To, From, graph.shape), graph);
}

/// A view with the labels `To`, among which are all of its own.
template <labels From, labels To, class Graph>
auto arranged(const Graph& graph) {
    if constexpr (From == To) {
        return graph;
    } else {
        return detail::relabelled<From, To>(graph, std::make_index_sequence<From.size>{});
    }
}

/// The order of a reduction's axes: that of `all`, with the kept ones exchanged to suit the result.
constexpr labels domain_for(labels all, const labels& kept) {
    for (std::size_t place = 0, next = 0; place != all.size; ++place) {
        if (kept.has(all.of_axis[place])) all.of_axis[place] = kept.of_axis[next++];
    }
    return all;
}

constexpr axis_set axes_outside(const labels& kept, const labels& domain) {
    axis_set axes = 0;
    for (const char label : domain - kept) axes |= 1U << domain.axis_of(label);
    return axes;
}

/// The sum over the labels that `To` lacks.
template <labels From, labels To, class Graph>
auto summed(const Graph& graph) {
    constexpr labels domain = domain_for(From | To, To);
    if constexpr (domain == To) {
        return detail::arranged<From, To>(graph);
    } else {
        return detail::reduce_axes<axes_outside(To, domain), add_operation, keep_total>(
            detail::arranged<From, domain>(graph), 0);
    }
}

/// Stands for all the labels that a GEMM sums over.
inline constexpr char terms_label = '*';

/// A GEMM's factor, with the axes `Terms` as one. They have these extents, or broadcast to them. Several are
/// gathered by the digits of the position, so the factor is then stored.
template <labels From, labels To, labels Terms, class Graph, std::size_t... Place, std::size_t... Digit>
auto as_factor(const Graph& graph, const shape_of_rank<sizeof...(Digit)>& extents,
               std::index_sequence<Place...> /*axes*/, std::index_sequence<Digit...> /*terms*/) {
    using T = typename Graph::value_type;
    constexpr std::size_t axis = To.axis_of(terms_label);
    auto shape = shape_under<To.size>(To, From, graph.shape);
    const int64_t depth = shape[To.place_of(terms_label)] = element_count(extents);
    if constexpr (sizeof...(Digit) == 1) {
        constexpr std::size_t own = From.place_of(Terms.last());
        reindex<route_constant<(Place == own ? route_kind::sliced : route_kind::follows),
                               (Place == own ? axis : To.axis_of(From.of_axis[Place]))>...>
            view;
        view.slices[own].step = graph.shape[own] == 1 ? 0 : 1;
        return make_node<T>(view, shape, graph);
    } else {
        const auto digit = [&](std::size_t number, std::size_t place) {
            const auto weight = make_constant(element_count(any_shape(extents).subspan(number + 1)));
            return index_along<axis, wrap_index>(
                make_map<divide_operation>(make_position(shape_of_rank<1>{depth}), weight),
                graph.shape[place], shape);
        };
        using view = reindex<
            route_constant<(Terms.has(From.of_axis[Place]) ? route_kind::gathered : route_kind::follows),
                           (Terms.has(From.of_axis[Place]) ? Terms.place_of(From.of_axis[Place])
                                                           : To.axis_of(From.of_axis[Place]))>...>;
        return make_node<T>(view{}, shape, graph, digit(Digit, From.place_of(Terms.of_axis[Digit]))...);
    }
}

/// The last label that only one factor has gives it its rows or columns. All others of the result are a
/// batch.
template <labels Left, labels Right, labels To, class A, class B>
auto contracted_by_gemm(const A& a, const B& b) {
    if constexpr (Left.has((To - (Left & Right)).last())) {
        return detail::contracted_by_gemm<Right, Left, To>(b, a);
    } else {
        constexpr labels terms = Left - To;
        constexpr char row = (To - Right).last();
        constexpr char column = (To - Left).last();
        constexpr labels batch = To - (labels{} + row + column);
        constexpr auto digits = std::make_index_sequence<terms.size>{};
        auto extents = shape_under<terms.size>(terms, Left, a.shape);
        detail::stretch(extents, shape_under<terms.size>(terms, Right, b.shape));
        return detail::arranged<batch + row + column, To>(detail::make_dense_product<plus_times_semiring>(
            detail::as_factor<Left, batch + row + terms_label, terms>(
                a, extents, std::make_index_sequence<Left.size>{}, digits),
            detail::as_factor<Right, batch + terms_label + column, terms>(
                b, extents, std::make_index_sequence<Right.size>{}, digits)));
    }
}

/// An operand in a domain, where it is read again for each label that it lacks.
template <labels From, labels Domain, class Graph>
auto spread_over(const Graph& graph) {
    if constexpr (From.size == Domain.size) {
        return detail::arranged<From, Domain>(graph);
    } else {
        return detail::arranged<From, Domain>(detail::worth_rereading(graph));
    }
}

/// The products of two graphs, summed over the labels that `To` lacks.
template <labels Left, labels Right, labels To, class A, class B>
auto contracted(const A& a, const B& b) {
    constexpr labels left = Left & (Right | To);
    constexpr labels right = Right & (Left | To);
    if constexpr (left != Left || right != Right) {
        return detail::contracted<left, right, To>(detail::summed<Left, left>(a),
                                                   detail::summed<Right, right>(b));
    } else if constexpr ((Left - To).size > 0 && (To - Left).size > 0 && (To - Right).size > 0) {
        return detail::contracted_by_gemm<Left, Right, To>(a, b);
    } else {
        constexpr labels domain = domain_for(Left.size < Right.size ? Right | Left : Left | Right, To);
        using multiply = std::conditional_t<domain == To, multiply_operation, term_operation>;
        return detail::summed<domain, To>(detail::make_map<multiply>(detail::spread_over<Left, domain>(a),
                                                                     detail::spread_over<Right, domain>(b)));
    }
}

}  // namespace weft::detail
