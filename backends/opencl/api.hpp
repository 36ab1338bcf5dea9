#pragma once

#include <weft/detail/core/error.hpp>

#if !defined(CL_HPP_TARGET_OPENCL_VERSION)
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#if !defined(CL_HPP_MINIMUM_OPENCL_VERSION)
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#include <CL/opencl.hpp>

#include <string_view>

namespace weft::detail::opencl {

inline bool is_out_of_memory(cl_int status) {
    return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
           status == CL_INVALID_BUFFER_SIZE;
}

/// Drivers may put off an allocation until its first use, so any call can run out of memory.
inline void check(cl_int status, std::string_view action) {
    if (status == CL_SUCCESS) return;
    if (is_out_of_memory(status)) throw memory_error(text("opencl: out of memory while ", action));
    throw backend_error(text("opencl: error ", status, " while ", action));
}

}  // namespace weft::detail::opencl
