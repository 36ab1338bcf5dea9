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
