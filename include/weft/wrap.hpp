#pragma once

#include <weft/detail/frontend/borrowed.hpp>
#include <weft/view.hpp>

#include <cstdint>

// Views of the caller's memory, which must outlive them and the work that is queued on them.

namespace weft {

namespace detail {

template <class B, class T, std::size_t Rank>
view<T, Rank, B> wrap_address(T* first, const borrowed_layout<Rank>& layout) {
    static_assert(!distributed_backend<B>,
                  "wrap() takes one process's memory: wrap it on the inner back end, and call from_local.");
    static_assert(!std::same_as<B, backend::opencl>,
                  "OpenCL memory has no address: use wrap<backend::opencl, T>(memory, offset, shape).");
    return layout.template view_of<T, B>([&] {
        if (first == nullptr)
            throw error(text("wrap: the pointer to shape ", shape_text(layout.shape), " is null"));
        engine<inner_backend<B>>::require_usable(first, sizeof(T));
        return borrow_address(const_cast<std::remove_const_t<T>*>(first), layout.reach(sizeof(T)));
    });
}

}  // namespace detail

/// One element.
template <backend_tag B, view_element T>
view<T, 0, B> wrap(T* element) {
    return detail::wrap_address<B>(element, detail::borrowed_layout<0>(detail::shape_of_rank<0>{}));
}

/// Row-major elements: `wrap<B>(pointer, {rows, cols})`.
template <backend_tag B, view_element T, std::size_t Rank>
view<T, Rank, B> wrap(T* first, const detail::shell::size_argument (&shape)[Rank]) {
    return detail::wrap_address<B>(first, detail::borrowed_layout<Rank>(detail::sizes_from(shape)));
}

/// Strides count elements, and may be negative.
template <backend_tag B, view_element T, std::size_t Rank>
view<T, Rank, B> wrap(T* first, const detail::shell::size_argument (&shape)[Rank],
                      const detail::shell::size_argument (&strides)[Rank]) {
    return detail::wrap_address<B>(
        first, detail::borrowed_layout<Rank>(detail::sizes_from(shape), detail::sizes_from(strides)));
}

}  // namespace weft
