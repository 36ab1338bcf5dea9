#pragma once

#include <weft/detail/frontend/assign.hpp>
#include <weft/detail/frontend/dense_base.hpp>

#include <utility>

namespace weft {

namespace detail {

/// Containers and algorithms assign and swap their elements to rearrange them. With views that would
/// overwrite the arrays.
template <class X>
constexpr void refuse_to_rebind() {
    static_assert(
        never<X>,
        "Views cannot be swapped, or assigned to a named one of their own type: write v(all) = w to "
        "copy the elements, or v() = w at rank 0.");
}

}  // namespace detail

/// A graph that has not run. Hold one with `auto`: the template's arguments are not part of the interface.
template <class Sealed, backend_tag B>
class [[nodiscard]] expression : public detail::shell::dense_base<typename Sealed::graph, B> {
    using graph = typename Sealed::graph;

public:
    constexpr expression(detail::access /*key*/, graph&& root)
        : detail::shell::dense_base<graph, B>(std::move(root)) {}
    expression(const expression&) = default;
    expression(expression&&) noexcept = default;
    ~expression() = default;

    template <detail::meant_as_selector... Selectors>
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

    template <detail::meant_as_selector... Selectors>
    auto operator()(const Selectors&... selectors) const {
        return detail::select(*this, selectors...);
    }

    // NOLINTBEGIN(*-unconventional-assign-operator, *-copy-assignment-signature, cert-oop54-cpp)
    void operator=(const selection& source) const&& { detail::assign_elements<B>(this->graph_, source); }
    void operator=(const selection& /*source*/) const& { detail::refuse_to_rebind<selection>(); }

    /// Where an index repeats, one of its values is kept.
    template <elementwise_operand X>
    void operator=(const X& source) const {
        detail::assign_elements<B>(this->graph_, source);
    }
    // NOLINTEND(*-unconventional-assign-operator, *-copy-assignment-signature, cert-oop54-cpp)
};

template <class Sealed, class B>
void swap(const selection<Sealed, B>& /*a*/, const selection<Sealed, B>& /*b*/) noexcept {
    detail::refuse_to_rebind<selection<Sealed, B>>();
}

}  // namespace weft
