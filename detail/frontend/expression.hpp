#pragma once

#include <weft/detail/frontend/assign.hpp>
#include <weft/detail/frontend/dense_base.hpp>

#include <utility>

namespace weft {

/// A graph that has not run. Hold one with `auto`: the template's arguments are not part of the interface.
template <class Sealed, backend_tag B>
class [[nodiscard]] expression : public detail::shell::dense_base<typename Sealed::graph, B> {
    using graph = typename Sealed::graph;

public:
    expression(detail::access /*key*/, graph&& root) : detail::shell::dense_base<graph, B>(std::move(root)) {}
    expression(const expression&) = default;
    expression(expression&&) noexcept = default;
    ~expression() = default;

    template <selector... Selectors>
    auto operator()(const Selectors&... selectors) const {
        return detail::select(*this, selectors...);
    }

    // NOLINTBEGIN(*-unconventional-assign-operator, cert-oop54-cpp)
    void operator=(const expression& /*other*/) const { detail::require_writable<expression>(); }

    template <class X>
    void operator=(const X& /*other*/) const {
        detail::require_writable<std::conditional_t<detail::never<X>, X, expression>>();
    }
    // NOLINTEND(*-unconventional-assign-operator, cert-oop54-cpp)
};

/// Elements of an array, chosen through index arrays. It reads as a gather, and assigning to it scatters.
/// Hold one with `auto`.
template <class Sealed, backend_tag B>
class [[nodiscard]] selection : public detail::shell::dense_base<typename Sealed::graph, B> {
    using graph = typename Sealed::graph;

public:
    selection(detail::access /*key*/, graph root) : detail::shell::dense_base<graph, B>(std::move(root)) {}
    selection(const selection&) = default;
    ~selection() = default;

    template <selector... Selectors>
    auto operator()(const Selectors&... selectors) const {
        return detail::select(*this, selectors...);
    }

    // NOLINTBEGIN(*-unconventional-assign-operator, *-copy-assignment-signature, cert-oop54-cpp)
    void operator=(const selection& source) const { detail::assign_elements<B>(this->graph_, source); }

    /// Where an index repeats, one of its values is kept.
    template <elementwise_operand X>
    void operator=(const X& source) const {
        detail::assign_elements<B>(this->graph_, source);
    }
    // NOLINTEND(*-unconventional-assign-operator, *-copy-assignment-signature, cert-oop54-cpp)
};

template <class Sealed, class B>
void swap(selection<Sealed, B>& /*a*/, selection<Sealed, B>& /*b*/) noexcept {
    static_assert(detail::never<Sealed>,
                  "Views cannot be swapped: swap their arrays, or copy one side into an array first.");
}

}  // namespace weft
