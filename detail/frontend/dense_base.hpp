#pragma once

#include <weft/detail/frontend/extents.hpp>
#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/frontend/subscript.hpp>
#include <weft/detail/schedule/transfer.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail::shell {

/// What arrays, views and expressions have in common.
template <class Graph, class B>
class dense_base : public dense_tag {
public:
    using value_type = typename Graph::value_type;
    using backend_type = B;
    static constexpr std::size_t rank = Graph::rank;

    [[nodiscard]] extents<rank> shape() const { return {graph_.shape}; }
    [[nodiscard]] std::int64_t size() const { return element_count(graph_.shape); }

    [[nodiscard]] std::int64_t rows() const
        requires(rank == 1 || rank == 2)
    {
        return graph_.shape[0];
    }

    [[nodiscard]] std::int64_t cols() const
        requires(rank == 2)
    {
        return graph_.shape[1];
    }

    /// Reads one element on the host, checked. It waits for the back end.
    template <integer... Indices>
    [[nodiscard]] value_type at(Indices... indices) const {
        static_assert(sizeof...(Indices) == rank, "at() reads one element: give one index for each axis.");
        if constexpr (node_of<Graph, node_kind::leaf>) {
            return static_cast<value_type>(download<B>(as_leaf(subscript(graph_, indices...))).front());
        } else {
            return static_cast<value_type>(download<B>(subscript(graph_, indices...)).front());
        }
    }

protected:
    explicit dense_base(Graph graph) : graph_(std::move(graph)) {}

    template <class... Selectors>
    auto select_lazily(const Selectors&... selectors) const {
        return make_expression<backend_of<dense_base, Selectors...>>(detail::subscript(graph_, selectors...));
    }

    friend access;
    Graph graph_;  // NOLINT(*-non-private-member-variables-in-classes)
};

}  // namespace weft::detail::shell
