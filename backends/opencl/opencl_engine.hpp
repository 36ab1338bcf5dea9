#pragma once

#include <weft/backends/opencl/clblast.hpp>
#include <weft/backends/opencl/device.hpp>
#include <weft/backends/opencl/launcher.hpp>
#include <weft/backends/opencl/routines.hpp>
#include <weft/detail/memory/engine.hpp>
#include <weft/detail/schedule/team_launch.hpp>
#include <weft/detail/sparse/arrays.hpp>

#include <cstddef>

namespace weft::detail {

template <>
struct engine<backend::opencl>
    : team_sequence<backend::opencl, opencl::launcher>, opencl::routines, opencl::clblast_products {
    static constexpr bool synchronous = false;

    static pool& memory() {
        // Never destroyed: static arrays may outlive any other static object.
        static pool& blocks = *new pool({"opencl", acquire, release});
        return blocks;
    }

    static void clear(const buffer& storage, std::size_t bytes) {
        // NVIDIA's driver cannot fill past 2^31 bytes.
        if (bytes >= std::size_t{1} << 31) {
            const auto count = static_cast<int64_t>(bytes);
            return run<fill_array<std::int32_t, cl_uchar>>(
                count, scalar_argument<cl_uchar>{0}, make_load<cl_uchar>(storage, shape_of_rank<1>{count}));
        }
        const cl_uchar zero = 0;
        opencl::check(
            clEnqueueFillBuffer(queue(), handle_of(storage), &zero, 1, 0, bytes, 0, nullptr, nullptr),
            "clearing a buffer");
    }

    static int64_t capacity() {
        return static_cast<int64_t>(opencl::device::current().id.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
    }

    static void upload(const buffer& to, const void* from, std::size_t bytes) {
        opencl::check(
            clEnqueueWriteBuffer(queue(), handle_of(to), CL_TRUE, 0, bytes, from, 0, nullptr, nullptr),
            "writing a buffer");
    }

    static void download(void* to, const buffer& from, std::size_t first_byte, std::size_t bytes) {
        opencl::check(clEnqueueReadBuffer(queue(), handle_of(from), CL_TRUE, first_byte, bytes, to, 0,
                                          nullptr, nullptr),
                      "reading a buffer");
    }

    static void wait() { opencl::check(clFinish(queue()), "waiting for the device"); }

private:
    static cl_command_queue queue() { return opencl::device::current().queue(); }

    static cl_mem handle_of(const buffer& storage) { return static_cast<cl_mem>(storage.handle()); }

    static void* acquire(std::size_t bytes) {
        cl_int status = CL_SUCCESS;
        cl_mem block =
            clCreateBuffer(opencl::device::current().context(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
        if (opencl::is_out_of_memory(status)) return nullptr;
        opencl::check(status, "allocating a buffer");
        return block;
    }

    /// The driver keeps a buffer until the kernels queued on it are done.
    static void release(void* block, std::size_t /*bytes*/) {
        clReleaseMemObject(static_cast<cl_mem>(block));
    }
};

}  // namespace weft::detail
