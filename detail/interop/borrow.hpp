#pragma once

#include <weft/detail/interop/elements.hpp>
#include <weft/wrap.hpp>

#include <cstddef>
#include <memory>
#include <utility>

// Views of another library's memory.

namespace weft::detail {

/// The return type is deduced so that the check is made at the call, ahead of the errors that would follow.
template <class T>
auto require_own_element() {
    static_assert(
        view_element<T>,
        "weft holds bool, integers, float, double and complex numbers: convert the elements first.");
}

template <class B, class Foreign, std::size_t Rank>
auto wrap_foreign(Foreign* first, const shape_of_rank<Rank>& shape, const shape_of_rank<Rank>& strides) {
    detail::require_own_element<element_for<Foreign>>();
    return detail::wrap_address<B>(reinterpret_cast<element_for<Foreign>*>(first),
                                   borrowed_layout<Rank>(shape, strides));
}

/// From anything with `extent(axis)` and `stride(axis)`.
template <class B, std::size_t Rank, class Foreign, class Source>
auto wrap_strided(Foreign* first, [[maybe_unused]] const Source& source) {
    shape_of_rank<Rank> shape{};
    shape_of_rank<Rank> strides{};
    if constexpr (Rank > 0) {
        for (std::size_t axis = 0; axis != Rank; ++axis) {
            shape[axis] = widen(source.extent(axis));
            strides[axis] = widen(source.stride(axis));
        }
    }
    return detail::wrap_foreign<B>(first, shape, strides);
}

/// The same view of a caller's memory. It and all that is made from it keep `owner` alive.
template <class T, std::size_t Rank, class B>
view<T, Rank, B> keeping(const view<T, Rank, B>& borrowed, std::shared_ptr<const void> owner) {
    auto graph = access::graph(borrowed);
    using owners = std::pair<buffer, std::shared_ptr<const void>>;
    auto* const both = new counted_value<owners>({graph.op.storage->alias(), std::move(owner)});
    graph.op.storage = both->value.first.share_as_part_of(*both);
    return access::make<view<T, Rank, B>>(std::move(graph));
}

}  // namespace weft::detail
