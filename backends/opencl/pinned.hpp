#pragma once

#include <weft/backends/opencl/contexts.hpp>
#include <weft/detail/runtime/memory/buffer.hpp>
#include <weft/detail/runtime/memory/pool.hpp>

#include <cstddef>
#include <memory>

namespace weft::detail::opencl {

/// Host memory that a device copies from and to directly. OpenCL gives it only as a buffer that the driver
/// allocates on the host, and that stays mapped.
struct pinned_host_memory {
    static pool& pinned_memory() {
        // Never destroyed, like the device's own.
        static pool& blocks = *new pool({"opencl's pinned memory", pin, unpin, true, largest_pinned});
        return blocks;
    }

    static void* pinned_address(const buffer& pinned) {
        return static_cast<mapping*>(pinned.handle())->first;
    }

private:
    /// It keeps its context, which may no longer be the one in use when it is released.
    struct mapping {
        cl::CommandQueue queue;
        cl::Buffer memory;
        void* first;
    };

    static std::size_t largest_pinned() {
        return static_cast<std::size_t>(current_device().facts.largest_buffer_bytes);
    }

    static void* pin(std::size_t bytes) {
        const device& target = current_device();
        auto made = std::make_unique<mapping>();
        made->queue = target.allocation_queue;
        cl_int status = CL_SUCCESS;
        made->memory =
            cl::Buffer(clCreateBuffer(target.context(), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status));
        if (status == CL_SUCCESS) {
            made->first =
                clEnqueueMapBuffer(made->queue(), made->memory(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                   bytes, 0, nullptr, nullptr, &status);
        }
        if (found_no_room(status)) return nullptr;
        check(status, "pinning memory");
        return made.release();
    }

    static void unpin(void* handle, std::size_t /*bytes*/) {
        const std::unique_ptr<mapping> held(static_cast<mapping*>(handle));
        clEnqueueUnmapMemObject(held->queue(), held->memory(), held->first, 0, nullptr, nullptr);
        clFinish(held->queue());
    }
};

}  // namespace weft::detail::opencl
