#pragma once

#include <weft/backend.hpp>
#include <weft/detail/frontend/assign.hpp>
#include <weft/detail/frontend/expression.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace weft {

namespace detail::shell {

/// What arrays and views have in common: strided storage.
template <class T, std::size_t Rank, class B>
class strided_base : public dense_base<leaf_on<T, Rank, B>, B> {
public:
    /// In elements, outermost first. An axis of extent 1 has stride 0.
    [[nodiscard]] std::array<std::int64_t, Rank> strides() const {
        const auto& innermost_first = this->graph_.op.address.strides;
        std::array<std::int64_t, Rank> result{};
        std::reverse_copy(innermost_first.begin(), innermost_first.end(), result.begin());
        return result;
    }

protected:
    using dense_base<leaf_on<T, Rank, B>, B>::dense_base;

    [[nodiscard]] T* first_element() const {
        static_assert(!distributed_backend<B>,
                      "A distributed array has no one address: take local(x).data().");
        static_assert(!std::same_as<B, backend::opencl>,
                      "OpenCL memory has no address: read it with weft::to_host(e).");
        T* base = static_cast<T*>(this->graph_.op.storage->handle());
        return base == nullptr ? base : base + this->graph_.op.address.offset;
    }
};

}  // namespace detail::shell

/// Elements of an array, at an offset and with strides. A view shares ownership of them, so it never dangles.
/// A view of `const T` is read-only.
template <view_element T, std::size_t Rank, backend_tag B>
class view : public detail::shell::strided_base<std::remove_const_t<T>, Rank, B> {
    using element = std::remove_const_t<T>;
    using base = detail::shell::strided_base<element, Rank, B>;

public:
    view(detail::access /*key*/, detail::leaf_on<element, Rank, B> graph) : base(std::move(graph)) {}

    /// Another view of the same elements.
    view(const view&) = default;
    ~view() = default;

    // NOLINTBEGIN(*-explicit-*)
    /// A view of a whole array.
    view(array<element, Rank, B>& source) : base(detail::access::graph(source)) {}

    /// A read-only view of any array or view.
    view(const base& source)
        requires std::is_const_v<T>
        : base(source) {}
    // NOLINTEND(*-explicit-*)

    // A view is a reference: assigning writes its elements, and the view itself may be const.
    // NOLINTBEGIN(*-unconventional-assign-operator, *-copy-assignment-signature, *-self-assignment,
    // cert-oop54-cpp)
    const view& operator=(const view& source) const&& { return assign(source); }

    const view& operator=(const view& /*source*/) const& {
        detail::refuse_to_rebind<view>();
        return *this;
    }

    template <elementwise_operand X>
    const view& operator=(const X& source) const {
        return assign(source);
    }
    // NOLINTEND(*-unconventional-assign-operator, *-copy-assignment-signature, *-self-assignment,
    // cert-oop54-cpp)

    template <detail::meant_as_selector... Selectors>
    auto operator()(const Selectors&... selectors) const {
        return detail::select(*this, selectors...);
    }

    /// The address of the first element, in the back end's memory.
    [[nodiscard]] T* data() const { return this->first_element(); }

private:
    template <class X>
    const view& assign(const X& source) const {
        detail::require_writable<view>();
        detail::assign_elements<B>(this->graph_, source);
        return *this;
    }
};

template <class T, std::size_t Rank, class B>
void swap(const view<T, Rank, B>& /*a*/, const view<T, Rank, B>& /*b*/) noexcept {
    detail::refuse_to_rebind<view<T, Rank, B>>();
}

}  // namespace weft
