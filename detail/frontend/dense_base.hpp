#pragma once

#include <weft/detail/frontend/extents.hpp>
#include <weft/detail/frontend/operand.hpp>
#include <weft/detail/frontend/select.hpp>
#include <weft/detail/schedule/transfer.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft::detail::shell {

/// What arrays, views and expressions have in common.
template <class Graph, class B>
class dense_base : public dense_tag, public tied_to<B> {
public:
    using value_type = typename Graph::value_type;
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
    template <class... Indices>
    [[nodiscard]] auto at(Indices... indices) const {
        static_assert((integer<Indices> && ...), "at() takes integers: cast a real number, or write e(i).");
        static_assert(sizeof...(Indices) == rank, "at() reads one element: give one index for each axis.");
        const auto element = reindexed<dense_base, B>(subscript(graph_, indices...));
        return static_cast<value_type>(download<or_default<B>>(access::graph(element)).front());
    }

    /// Refuses `if (e)` and `float(e)`, which would hide a wait for the back end. An implicit conversion
    /// would catch `float v = e` too, but would make valid calls ambiguous.
    template <array_element U>
    explicit operator U() const {
        static_assert(never<U> || rank != 0, "A scalar array is not a C++ value: read it with item(e).");
        static_assert(never<U> || rank == 0,
                      "An array is not one value: write item(all_of(e)), item(any_of(e)) or where(e, a, b).");
        return {};
    }

    template <class Index>
    auto operator[](const Index& /*index*/) const {
        static_assert(never<Index>,
                      "Views and expressions take parentheses: write e(i), or e.at(i) to read.");
        return value_type{};
    }

protected:
    explicit dense_base(const Graph& graph) : graph_(graph) {}
    constexpr explicit dense_base(Graph&& graph) : graph_(std::move(graph)) {}

    friend access;
    Graph graph_;  // NOLINT(*-non-private-member-variables-in-classes)
};

}  // namespace weft::detail::shell
