#include <dlfcn.h>

#include "pretend.hpp"

namespace {

bool refuses_contexts = false;
int placements_to_refuse = 0;
int buffers_to_refuse = 0;

}  // namespace

// These stand in front of the ICD loader's functions for the whole test program.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count,
                           const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*), void* user,
                           cl_int* status) {
    if (refuses_contexts) {
        *status = CL_DEVICE_NOT_AVAILABLE;
        return nullptr;
    }
    const auto real = reinterpret_cast<decltype(&clCreateContext)>(dlsym(RTLD_NEXT, __func__));
    return real(properties, count, devices, notify, user, status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
    if (buffers_to_refuse > 0) {
        --buffers_to_refuse;
        *status = CL_OUT_OF_RESOURCES;
        return nullptr;
    }
    const auto real = reinterpret_cast<decltype(&clCreateBuffer)>(dlsym(RTLD_NEXT, __func__));
    return real(context, flags, bytes, host, status);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* buffers,
                                  cl_mem_migration_flags flags, cl_uint waits, const cl_event* wait_list,
                                  cl_event* event) {
    if (placements_to_refuse > 0) {
        --placements_to_refuse;
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    const auto real = reinterpret_cast<decltype(&clEnqueueMigrateMemObjects)>(dlsym(RTLD_NEXT, __func__));
    return real(queue, count, buffers, flags, waits, wait_list, event);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

TEST_CASE("a device that is not available is named so, although its driver refuses a context") {
    const pretend gone(CL_DEVICE_AVAILABLE, cl_bool{CL_FALSE});
    refuses_contexts = true;
    CHECK_REFUSED(weft::backend_error, "is not available", vec<float>(1));
    refuses_contexts = false;
}

TEST_CASE("the pool tries again where a driver finds no room only as it places a buffer") {
    const pretend discrete(CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool{CL_FALSE});
    static_cast<void>(vec<float>(1000));  // leaves an idle block to give back

    placements_to_refuse = 1;
    const vec<float> second_try(5000);
    CHECK(placements_to_refuse == 0);
    CHECK(second_try.at(4999) == 0);

    placements_to_refuse = 100;
    CHECK_THROWS_AS(vec<float>(5000), weft::memory_error);
    placements_to_refuse = 0;
}

TEST_CASE("CL_OUT_OF_RESOURCES for a new buffer is a failed allocation") {
    const pretend memory(CL_DEVICE_HOST_UNIFIED_MEMORY, static_cast<cl_bool>(GENERATE(CL_FALSE, CL_TRUE)));
    const int64_t count = GENERATE(5000, 1'000'000);
    static_cast<void>(vec<float>(1000));

    buffers_to_refuse = 1;
    const vec<float> second_try(count);
    CHECK(buffers_to_refuse == 0);
    CHECK(second_try.at(count - 1) == 0);

    buffers_to_refuse = 100;
    CHECK_THROWS_AS(vec<float>(count), weft::memory_error);
    buffers_to_refuse = 0;
}

TEST_CASE("a kernel may load from a buffer that is absent or empty, as Rusticl does despite a guard") {
    namespace opencl = weft::detail::opencl;
    const opencl::device& target = opencl::current_device();
    const cl::Program program = opencl::program_builder(target).build(
        "kernel void probe(global int* absent, global int* empty, global int* out) {"
        "    *out = absent != 0 && empty != 0 ? 7 + *absent + *empty : -1; }");
    const cl::Buffer out(target.context, CL_MEM_READ_WRITE, sizeof(int));
    opencl::kernel_object entry(target, cl::Kernel(program, "probe"));
    entry.pass_pooled(nullptr);
    entry.pass_array(weft::detail::empty_buffer);
    entry.pass_unpooled(out());
    entry.enqueue(1, 1);
    CHECK(weft::wrap<B, const int>(out(), 0, {1}).at(0) == 7);
}
