#pragma once

#include <weft/backends/opencl/borrow.hpp>
#include <weft/backends/opencl/opencl_engine.hpp>
#include <weft/weft.hpp>

#include <concepts>
#include <string>

namespace weft {

/// The device that backend::opencl runs on: the first GPU, or else the first device of any kind.
/// Throws backend_error if there is none.
inline std::string opencl_device_name() { return detail::opencl::device::current().name; }

/// The context that memory for `wrap` must belong to. weft keeps its own reference.
inline cl_context opencl_context() { return detail::opencl::device::current().context(); }

/// The in-order queue that all evaluations go to.
inline cl_command_queue opencl_queue() { return detail::opencl::device::current().queue(); }

namespace detail {

template <class T, std::size_t Rank>
view<T, Rank, backend::opencl> wrap_memory(cl_mem memory, int64_t offset, borrowed_layout<Rank> layout) {
    layout.address.offset = offset;
    return layout.template view_of<T, backend::opencl>([&] {
        const opencl::borrowed_memory found = opencl::inspect(memory, sizeof(T), !std::is_const_v<T>);
        const auto [first, last] = reach({0, layout.dimensions()}, 0);
        if (offset < -first || offset >= found.elements - last)
            layout.refuse(
                text("at offset ", offset, " reach outside a buffer of ", found.elements, " elements"));
        return buffer(memory, found.place);
    });
}

}  // namespace detail

/// A view of the caller's buffer, which must outlive it. The offset and the strides count elements.
template <std::same_as<backend::opencl> B, view_element T, std::size_t Rank>
view<T, Rank, B> wrap(cl_mem memory, std::int64_t offset, const detail::shell::size_argument (&shape)[Rank]) {
    return detail::wrap_memory<T>(memory, offset, detail::borrowed_layout<Rank>(detail::sizes_from(shape)));
}

template <std::same_as<backend::opencl> B, view_element T, std::size_t Rank>
view<T, Rank, B> wrap(cl_mem memory, std::int64_t offset, const detail::shell::size_argument (&shape)[Rank],
                      const detail::shell::size_argument (&strides)[Rank]) {
    return detail::wrap_memory<T>(
        memory, offset,
        detail::borrowed_layout<Rank>(detail::sizes_from(shape), detail::sizes_from(strides)));
}

/// One element.
template <std::same_as<backend::opencl> B, view_element T>
view<T, 0, B> wrap(cl_mem memory, std::int64_t offset) {
    return detail::wrap_memory<T>(memory, offset, detail::borrowed_layout<0>(detail::shape_of_rank<0>{}));
}

}  // namespace weft
