#pragma once

#include <weft/detail/frontend/dense_base.hpp>

#include <utility>

namespace weft {

/// The base of every expression's type, which makes argument-dependent lookup find weft's functions.
struct lazy_expression {};

namespace detail {

/// An expression: a graph that has not run. Users hold one with `auto`.
template <class Graph, class B>
class [[nodiscard]] lazy : public dense_base<Graph, B>, public lazy_expression {
public:
    lazy(access /*key*/, Graph graph) : dense_base<Graph, B>(std::move(graph)) {}
    lazy(const lazy&) = default;
    lazy(lazy&&) noexcept = default;
    ~lazy() = default;

    template <selector... Selectors>
    auto operator()(const Selectors&... selectors) const {
        return this->select_lazily(selectors...);
    }

    // NOLINTBEGIN(*-unconventional-assign-operator, *-copy-assignment-signature)
    void operator=(const lazy& other) const { refuse_assignment(other); }

    template <class X>
    void operator=(const X& other) const {
        refuse_assignment(other);
    }
    // NOLINTEND(*-unconventional-assign-operator, *-copy-assignment-signature)

private:
    template <class X>
    static void refuse_assignment(const X& /*other*/) {
        static_assert(never<X>, "An expression cannot be written to: assign to an array or a view.");
    }
};

}  // namespace detail
}  // namespace weft
