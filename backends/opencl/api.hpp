#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/core/fork.hpp>

#if !defined(CL_HPP_TARGET_OPENCL_VERSION)
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#if !defined(CL_HPP_MINIMUM_OPENCL_VERSION)
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#include <CL/opencl.hpp>

#include <string_view>

namespace weft::detail::opencl {

inline constinit starting_process driver_owner;

/// A forked child would wait for the driver's threads, which stayed with the parent.
inline void require_own_driver() {
    if (!driver_owner.is_an_ancestor()) return;
    throw backend_error(
        "opencl: the driver was started before a fork, and a child cannot use it. Fork before the first "
        "use of OpenCL, or use backend::cpu");
}

/// Goes before each call that may be the driver's first.
inline void start_driver() {
    driver_owner.note();
    require_own_driver();
}

inline bool is_out_of_memory(cl_int status) {
    return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
           status == CL_INVALID_BUFFER_SIZE;
}

/// For a call that only allocates. Mesa reports this as CL_OUT_OF_RESOURCES, which elsewhere may mean a
/// fault.
inline bool found_no_room(cl_int status) { return is_out_of_memory(status) || status == CL_OUT_OF_RESOURCES; }

/// Drivers may put off an allocation until its first use, so any call can run out of memory.
inline void check(cl_int status, std::string_view action) {
    if (status == CL_SUCCESS) return;
    if (is_out_of_memory(status)) throw memory_error(text("opencl: out of memory while ", action));
    throw backend_error(text("opencl: error ", status, " while ", action));
}

inline void check_allocation(cl_int status, std::string_view action) {
    check(found_no_room(status) ? CL_MEM_OBJECT_ALLOCATION_FAILURE : status, action);
}

}  // namespace weft::detail::opencl
