#include <dlfcn.h>

#include "pretend.hpp"

namespace {

bool refuses_contexts = false;
int placements_to_refuse = 0;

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
