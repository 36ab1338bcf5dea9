#include <weft/detail/runtime/memory/pool.hpp>

#include <dlfcn.h>

#include <atomic>

#include "opencl/settings.hpp"
#include "workloads.hpp"

namespace {

thread_local int64_t launches_seen = 0;
thread_local int64_t builds_seen = 0;
thread_local int64_t allocations_seen = 0;
thread_local int64_t arguments_seen = 0;
thread_local int64_t queries_seen = 0;

template <class Function>
Function* from_loader(Function& /*ours*/, const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// These stand in front of the ICD loader's functions for the whole test program.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits,
                              const cl_event* wait_list, cl_event* event) {
    ++launches_seen;
    return from_loader(clEnqueueNDRangeKernel, __func__)(queue, kernel, rank, offset, global, local, waits,
                                                         wait_list, event);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
    ++builds_seen;
    return from_loader(clBuildProgram, __func__)(program, count, devices, options, notify, data);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
    ++allocations_seen;
    return from_loader(clCreateBuffer, __func__)(context, flags, size, host, status);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    ++arguments_seen;
    return from_loader(clSetKernelArg, __func__)(kernel, index, size, value);
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info query, size_t room, void* answer, size_t* size) {
    ++queries_seen;
    return from_loader(clGetMemObjectInfo, __func__)(memory, query, room, answer, size);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

TEST_CASE("stats agrees with the enqueues that reach the loader") {
    const with_offload generated(weft::cpu_offload::never);
    check_launch_counts(launches_seen, !weft::detail::opencl::current_device().prefers_solo);
}

TEST_CASE("a loop over sizes, offsets and scalars builds one program") {
    const vec<unsigned long long> x(100);
    weft::reset_stats<B>();
    builds_seen = 0;
    for (int i = 1; i < 10; ++i)
        CHECK(to_host(x(slice(i, none, i + 1)) + i).front() == static_cast<unsigned>(i));
    CHECK(builds_seen == 1);
    CHECK(weft::stats<B>().compiles == 1);
}

TEST_CASE("an evaluation allocates nothing once the pool is warm") {
    const auto A = upload<float>(reference::with_row_lengths({9000, 1}, 9000));
    const vec<float> x(9000);
    const auto evaluate = [&] { return item(sum(matmul(A, staged(x + 1)))); };
    evaluate();
    allocations_seen = 0;
    evaluate();
    CHECK(allocations_seen == 0);
}

TEST_CASE("a launch sets the arguments that changed, and the buffers that may have") {
    const auto arguments_set = [](auto& target, float value) {
        arguments_seen = queries_seen = 0;
        target = value;
        return arguments_seen;
    };
    vec<float> x(8);
    vec<float> y(8);
    arguments_set(x, 1);
    CHECK(arguments_set(x, 1) == 0);
    CHECK(queries_seen == 0);
    CHECK(arguments_set(x, 2) == 1);
    CHECK(arguments_set(y, 2) == 1);

    // A released buffer's handle may come back as another's.
    x = vec<float>();
    weft::detail::engine<B>::memory().start_new_era();
    CHECK(arguments_set(y, 2) > 0);

    const cl::Buffer memory(cl::Context(weft::opencl_context(), true), CL_MEM_READ_WRITE, 32);
    auto wrapped = weft::wrap<B, float>(memory(), 0, {8});
    CHECK(arguments_set(wrapped, 2) == 1);
    CHECK(arguments_set(wrapped, 2) == 1);
    CHECK(arguments_set(y, 2) == 1);
}
