#pragma once

#include <weft/backends/opencl/contexts.hpp>
#include <weft/backends/opencl/routines.hpp>
#include <weft/detail/runtime/memory/host_blocks.hpp>
#include <weft/detail/runtime/memory/pool.hpp>
#include <weft/detail/sparse/arrays.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace weft::detail::opencl {

/// The memory half of the engine.
struct device_memory {
    static pool& memory() {
        // Never destroyed: static arrays may outlive any other static object.
        static pool& blocks = *new pool({"opencl", acquire, release, true, largest_buffer, await_releases});
        return blocks;
    }

    static void clear(const buffer& storage, std::size_t bytes) {
        if (active_recorder != nullptr) return active_recorder->clear(storage, bytes);
        // NVIDIA's driver cannot fill past 2^31 bytes.
        if (bytes >= std::size_t{1} << 31) {
            const auto count = static_cast<int64_t>(bytes);
            return routines::run<fill_array<std::int32_t, cl_uchar>>(
                count, scalar_argument<cl_uchar>{0}, make_load<cl_uchar>(storage, shape_of_rank<1>{count}));
        }
        const device& target = current_device();
        const cl_uchar zero = 0;
        check(clEnqueueFillBuffer(target.turn().queue, target.own(storage.handle()), &zero, 1, 0, bytes, 0,
                                  nullptr, nullptr),
              "clearing a buffer");
    }

    static int64_t capacity() { return current_device().facts.memory_bytes; }

    static bool has_doubles() { return current_device().facts.doubles; }

    static void upload(const buffer& to, const void* from, std::size_t bytes, std::size_t first_byte = 0) {
        if (active_recorder != nullptr) return active_recorder->upload(to, from, bytes, first_byte);
        const device& target = current_device();
        check(clEnqueueWriteBuffer(target.turn().queue, target.own(to.handle()), CL_TRUE, first_byte, bytes,
                                   from, 0, nullptr, nullptr),
              "writing a buffer");
    }

    static void download(void* to, const buffer& from, std::size_t first_byte, std::size_t bytes) {
        require_no_recording(unrecordable::size_from_data);
        const device& target = current_device();
        auto* const source = target.own(from.handle());
        if (!from.is_pooled() && !is_open_to_host(source, false)) {
            const buffer open(memory(), bytes);
            check(clEnqueueCopyBuffer(target.turn().queue, source, target.own(open.handle()), first_byte, 0,
                                      bytes, 0, nullptr, nullptr),
                  "copying a buffer");
            return download(to, open, 0, bytes);
        }
        check(clEnqueueReadBuffer(target.turn().queue, source, CL_TRUE, first_byte, bytes, to, 0, nullptr,
                                  nullptr),
              "reading a buffer");
    }

    static void wait() { check(clFinish(current_device().turn().queue), "waiting for the device"); }

private:
    static std::size_t largest_buffer() {
        return static_cast<std::size_t>(current_device().facts.largest_buffer_bytes);
    }

    static cl_mem create(cl_mem_flags place, std::size_t bytes, void* host) {
        cl_int status = CL_SUCCESS;
        cl_mem block =
            clCreateBuffer(current_device().context(), CL_MEM_READ_WRITE | place, bytes, host, &status);
        if (found_no_room(status)) return nullptr;
        check(status, "allocating a buffer");
        return block;
    }

    /// A driver may put off an allocation until its first use, when the pool can no longer make room.
    static cl_mem create_on_device(std::size_t bytes) {
        cl::Buffer block(create(0, bytes, nullptr));
        if (block() == nullptr) return nullptr;
        const cl::CommandQueue& queue = current_device().allocation_queue;
        cl_int status = clEnqueueMigrateMemObjects(
            queue(), 1, &block(), CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr);
        // NVIDIA's driver can crash if threads use buffers whose migration is pending.
        if (status == CL_SUCCESS) status = queue.finish();
        if (found_no_room(status)) return nullptr;
        check(status, "allocating a buffer");
        return std::exchange(block(), nullptr);
    }

    /// Where the host shares the memory, either flag lets it map a buffer without a copy.
    static void* acquire(std::size_t bytes) {
        const opencl_device& facts = current_device().facts;
        if (!facts.unified_memory) return create_on_device(bytes);
        if (facts.kind != opencl_device_kind::cpu || bytes < huge_page)
            return create(CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);

        // A driver would not ask for huge pages.
        constexpr auto free_block = [](void* block) { release_host_block(block, huge_page); };
        std::unique_ptr<void, decltype(free_block)> host(acquire_host_block(bytes));
        cl::Buffer block(host == nullptr ? nullptr : create(CL_MEM_USE_HOST_PTR, bytes, host.get()));
        if (block() == nullptr) return nullptr;
        check(block.setDestructorCallback([](cl_mem, void* freed) { decltype(free_block){}(freed); },
                                          host.get()),
              "allocating a buffer");
        static_cast<void>(host.release());  // NOLINT(bugprone-unused-return-value)
        return std::exchange(block(), nullptr);
    }

    /// The driver keeps a buffer until the kernels queued on it are done.
    static void release(void* block, std::size_t /*bytes*/) {
        ++pool_releases;
        clReleaseMemObject(static_cast<cl_mem>(block));
    }

    static void await_releases() {
        if (contexts::all().is_open() && !driver_owner.is_an_ancestor()) current_device().finish();
    }
};

}  // namespace weft::detail::opencl
