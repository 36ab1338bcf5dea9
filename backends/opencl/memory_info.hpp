#pragma once

#include <weft/backends/opencl/api.hpp>

#include <cstddef>
#include <cstdint>

// What a driver says of a buffer.

namespace weft::detail::opencl {

template <class T>
T memory_info(cl_mem memory, cl_mem_info what) {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
    check(clGetMemObjectInfo(memory, what, sizeof value, &value, nullptr), "inspecting a buffer");
    return value;
}

/// A sub-buffer's parent, and any other buffer itself.
inline cl_mem whole_of(cl_mem memory) {
    auto* const parent = memory_info<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    return parent != nullptr ? parent : memory;
}

/// Its first byte within that whole.
inline std::size_t start_of(cl_mem memory) { return memory_info<std::size_t>(memory, CL_MEM_OFFSET); }

/// Kernels may work in place on host memory that a buffer was made over, however that is aligned. Without
/// any, this is 0.
inline std::uintptr_t host_address_of(cl_mem memory) {
    return reinterpret_cast<std::uintptr_t>(memory_info<void*>(memory, CL_MEM_HOST_PTR));
}

/// Whether its flags let the host read it, and also write it if `is_written`.
inline bool is_open_to_host(cl_mem memory, bool is_written) {
    const cl_mem_flags closed =
        CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY | (is_written ? CL_MEM_HOST_READ_ONLY : 0);
    return (memory_info<cl_mem_flags>(memory, CL_MEM_FLAGS) & closed) == 0;
}

}  // namespace weft::detail::opencl
