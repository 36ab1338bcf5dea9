#pragma once

#include <weft/detail/frontend/dense_base.hpp>

#include <utility>

namespace weft {

/// A graph that has not run. Hold one with `auto`: the template's arguments are not part of the interface.
template <class Sealed, backend_tag B>
class [[nodiscard]] expression : public detail::shell::dense_base<typename Sealed::graph, B> {
    using graph = typename Sealed::graph;

public:
    expression(detail::access /*key*/, graph root) : detail::shell::dense_base<graph, B>(std::move(root)) {}
    expression(const expression&) = default;
    expression(expression&&) noexcept = default;
    ~expression() = default;

    template <selector... Selectors>
    auto operator()(const Selectors&... selectors) const {
        return this->select_lazily(selectors...);
    }

    // NOLINTBEGIN(*-unconventional-assign-operator, cert-oop54-cpp)
    void operator=(const expression& other) const { refuse_assignment(other); }

    template <class X>
    void operator=(const X& other) const {
        refuse_assignment(other);
    }
    // NOLINTEND(*-unconventional-assign-operator, cert-oop54-cpp)

private:
    template <class X>
    static void refuse_assignment(const X& /*other*/) {
        static_assert(detail::never<X>, "An expression cannot be written to: assign to an array or a view.");
    }
};

}  // namespace weft
