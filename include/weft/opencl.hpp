#pragma once

#include <weft/weft.hpp>

// After weft.hpp, which shields what it includes from -ffast-math.
#include <weft/backends/opencl/borrow.hpp>
#include <weft/backends/opencl/engine.hpp>

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// Every device of every platform, in the order that `use_opencl_device` counts them. It may be empty.
inline std::vector<opencl_device> opencl_devices() { return detail::opencl::all_devices(); }

/// The device that backend::opencl runs on. Until a call chooses, it is the one that WEFT_OPENCL_DEVICE
/// names, or the first usable GPU, or the first usable device. Throws backend_error if there is none.
inline opencl_device current_opencl_device() { return detail::opencl::current_device().facts; }

inline std::string opencl_device_name() { return detail::opencl::current_device().facts.name; }

/// The context that memory for `wrap` must belong to. weft keeps its own reference.
inline cl_context opencl_context() { return detail::opencl::current_device().context(); }

/// The in-order queue that all evaluations go to.
inline cl_command_queue opencl_queue() { return detail::opencl::current_device().turn().queue; }

namespace detail {

template <class Change>
void change_context(const Change& change) {
    opencl::contexts& contexts = opencl::contexts::all();
    if (contexts.is_open()) wait_and_check<backend::opencl>();
    fault_journal<backend::opencl>::shared().leave_device();
    change(contexts);
    engine<backend::opencl>::memory().start_new_era();
    engine<backend::opencl>::pinned_memory().start_new_era();
}

}  // namespace detail

// The next four wait for queued work, and no other thread may use the back end meanwhile. An array stays with
// the context that it was made in: under another, using it throws backend_error.

inline void use_opencl_device(int index) {
    const opencl_device chosen = detail::opencl::device_finder("use_opencl_device").at(index);
    detail::change_context([&](auto& contexts) { contexts.use(chosen); });
}

/// The first device whose name, or whose platform's, holds this text in any case.
inline void use_opencl_device(std::string_view part_of_name) {
    const opencl_device chosen = detail::opencl::device_finder("use_opencl_device").named(part_of_name);
    detail::change_context([&](auto& contexts) { contexts.use(chosen); });
}

/// Runs on the caller's in-order queue, with its device and context. weft keeps its own references.
inline void use_opencl_queue(cl_command_queue queue) {
    detail::change_context([&](auto& contexts) { contexts.adopt(queue); });
}

/// Gives up every context, queue, program and idle buffer that weft holds. The next use starts afresh.
inline void release_opencl() {
    detail::change_context([](auto& contexts) { contexts.release(); });
    detail::opencl::release_clblast_programs();
}

/// When sparse products run on the kernels of backend::cpu. It overrides WEFT_OPENCL_CPU_OFFLOAD, for all
/// threads.
inline void set_opencl_cpu_offload(cpu_offload mode) { detail::offload::setting::set(mode); }

inline cpu_offload opencl_cpu_offload() { return detail::offload::setting::get(); }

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
        return buffer(found.whole, found.place);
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
