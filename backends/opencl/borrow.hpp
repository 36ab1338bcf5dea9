#pragma once

#include <weft/backends/opencl/contexts.hpp>
#include <weft/detail/core/element.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>

#include <cstdint>

namespace weft::detail::opencl {

struct borrowed_memory {
    cl_mem whole;  ///< a kernel that took a sub-buffer beside its parent would be undefined
    borrowed_place place;
    int64_t elements = 0;
};

/// Checks that kernels can use a caller's buffer, and finds where it lies.
inline borrowed_memory inspect(cl_mem& memory, std::size_t element_bytes, bool is_written) {
    if (memory == nullptr) throw error("wrap: the cl_mem is null");
    if (memory_info<cl_context>(memory, CL_MEM_CONTEXT) != current_device().context())
        throw backend_error(
            "wrap: the memory belongs to another context. Create it in weft::opencl_context(), or give "
            "weft a queue of its context with use_opencl_queue");
    if (memory_info<cl_mem_object_type>(memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
        throw backend_error("wrap: the memory is an image, and weft needs a buffer");
    const auto flags = memory_info<cl_mem_flags>(memory, CL_MEM_FLAGS);
    if ((flags & CL_MEM_WRITE_ONLY) != 0 || (is_written && (flags & CL_MEM_READ_ONLY) != 0))
        throw backend_error(
            "wrap: kernels must be able to read the buffer, and to write it unless its elements are const");

    const auto misalignment = host_address_of(memory) % 16;
    if (misalignment % element_bytes != 0)
        throw backend_error(
            text("wrap: the buffer's host memory is not aligned to ", element_bytes, " bytes"));
    const auto first = static_cast<int64_t>(memory_info<std::size_t>(memory, CL_MEM_OFFSET));
    const auto bytes = static_cast<int64_t>(memory_info<std::size_t>(memory, CL_MEM_SIZE));
    auto* const parent = memory_info<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    if (parent != nullptr) memory = parent;
    return {memory,
            {first, first + bytes, static_cast<int64_t>(misalignment)},
            bytes / static_cast<int64_t>(element_bytes)};
}

/// Adding to a narrow integer exchanges the whole word around it. Pooled blocks are padded to whole words.
inline void require_whole_words(element_type type, const buffer& target) {
    constexpr int word = 4;
    if (type.kind == element_kind::boolean || type.bytes >= word || target.is_pooled() ||
        target.handle() == nullptr)
        return;
    if (target.misalignment() % word != 0 || target.place().end_byte % word != 0)
        throw backend_error(
            "opencl: to scatter-add 8-bit or 16-bit integers, a wrapped buffer must start and end on a "
            "multiple of 4 bytes. Pad it");
}

}  // namespace weft::detail::opencl
