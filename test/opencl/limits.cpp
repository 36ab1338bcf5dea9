#include <dlfcn.h>

#include "pretend.hpp"
#include "support/sparse.hpp"

namespace {

std::size_t largest_work_group = 0;
std::size_t work_group_limit_of_kernels = SIZE_MAX;

}  // namespace

// These stand in front of the ICD loader's functions for the whole test program.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void* answer, size_t* size) {
    const auto found = pretend::answers.find(query);
    if (found == pretend::answers.end()) {
        const auto real = reinterpret_cast<decltype(&clGetDeviceInfo)>(dlsym(RTLD_NEXT, __func__));
        return real(device, query, room, answer, size);
    }
    if (size != nullptr) *size = found->second.size();
    if (answer != nullptr) found->second.copy(static_cast<char*>(answer), room);
    return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits,
                              const cl_event* wait_list, cl_event* event) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    largest_work_group = std::max(largest_work_group, *local);
    if (*local > work_group_limit_of_kernels) return CL_INVALID_WORK_GROUP_SIZE;
    const auto real = reinterpret_cast<decltype(&clEnqueueNDRangeKernel)>(dlsym(RTLD_NEXT, __func__));
    return real(queue, kernel, rank, offset, global, local, waits, wait_list, event);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace {

/// The work-group that a product with a fused total is launched in.
std::size_t work_group_of_product() {
    const with_offload generated(weft::cpu_offload::never);
    const csr_of<> a(2, 2, {0, 2, 3}, {0, 1, 0}, {1, 2, -3});
    const vec<float> x{1, 10};
    largest_work_group = 0;
    CHECK(item(sum(matmul(a, x))) == 18);
    return largest_work_group;
}

}  // namespace

TEST_CASE("each kind of device gets its own shape of kernel") {
    const with_variable unset("WEFT_OPENCL_KERNELS", "");
    {
        const pretend kind(CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_GPU});
        CHECK(work_group_of_product() == 256);
        const with_variable forced("WEFT_OPENCL_KERNELS", "cpu");
        CHECK(work_group_of_product() == 1);
    }
    const pretend kind(CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_CPU});
    CHECK(work_group_of_product() == 1);
    const with_variable wrong("WEFT_OPENCL_KERNELS", "fast");
    CHECK_REFUSED(weft::backend_error, "WEFT_OPENCL_KERNELS is 'fast'. Set it to cpu or gpu", vec<float>(1));
}

TEST_CASE("kernels keep within the device's work-groups and local memory") {
    const with_variable teams("WEFT_OPENCL_KERNELS", "gpu");
    const with_offload generated(weft::cpu_offload::never);
    const table a = random_table(9, 9, 30, 1);
    {
        const pretend small(CL_DEVICE_MAX_WORK_GROUP_SIZE, std::size_t{64});
        largest_work_group = 0;
        CHECK_MATRIX(transpose(from_table(a)), transposed(a));
        CHECK(largest_work_group == 64);
        CHECK(work_group_of_product() == 1);
        CHECK_REFUSED(weft::backend_error, "needs work-groups of 256",
                      eval(matmul(from_table(a), from_table(a))));
    }
    const pretend small(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong{8192});
    CHECK(work_group_of_product() == 1);
    CHECK_REFUSED(weft::backend_error, "and 8192", eval(matmul(from_table(a), from_table(a))));
}

TEST_CASE("a kernel with a lower limit on work-groups than its device says what to do") {
    const with_variable teams("WEFT_OPENCL_KERNELS", "gpu");
    vec<float> x{1, 2};
    work_group_limit_of_kernels = 128;
    CHECK_REFUSED(weft::backend_error, "cannot run this kernel in work-groups of 256. Cut", x += 1);
    work_group_limit_of_kernels = SIZE_MAX;
    CHECK(to_host(x) == floats{1, 2});
}

TEST_CASE("a device that can run none of the programs is refused, with the reason") {
    const auto check_refused = [](const auto& answer, cl_device_info query, const char* reason) {
        const pretend lacking(query, answer);
        CHECK_REFUSED(weft::backend_error, reason, vec<float>(1));
    };
    check_refused("OpenCL 1.1 Mesa", CL_DEVICE_VERSION, "has OpenCL 1.1 Mesa, and weft needs 1.2");
    check_refused(cl_bool{CL_FALSE}, CL_DEVICE_AVAILABLE, "is not available");
    check_refused(cl_bool{CL_FALSE}, CL_DEVICE_COMPILER_AVAILABLE, "has no compiler");
    const pretend plain(CL_DEVICE_EXTENSIONS, "");
    check_refused("EMBEDDED_PROFILE", CL_DEVICE_PROFILE, "has no 64-bit integers");
}

TEST_CASE("a device without doubles or wide atomics says what to do, and goes on with floats") {
    const pretend plain(CL_DEVICE_EXTENSIONS, "cl_khr_icd cl_khr_fp64_not");
    CHECK_FALSE(weft::current_opencl_device().doubles);
    vec<double> x{1, 2};
    CHECK_REFUSED(weft::backend_error, "has no doubles (cl_khr_fp64). Use float", x += 1);
    CHECK_REFUSED(weft::backend_error, "has no doubles", eval(matmul(mat<double>(2, 2), mat<double>(2, 2))));
    CHECK(to_host(x) == doubles{1, 2});

    vec<int64_t> counts(2);
    CHECK_REFUSED(weft::backend_error, "has no 64-bit atomics", counts(vec<int>{0, 0}) += 1);
    CHECK(item(mean(0.5 * vec<float>{1, 3})) == 1);

    mat<float> first{{1, 2}};
    CHECK_REFUSED(weft::backend_error, "has no doubles", fuse(defer(first) += 1, defer(x) += 1));
    CHECK_REFUSED(weft::backend_error, "has no 64-bit atomics",
                  fuse(defer(first) += 1, defer(counts(vec<int>{0})) += 1));
    CHECK(to_host(first) == floats{1, 2});
}

TEST_CASE("an array may fill the device's largest buffer, and no more") {
    const pretend small(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{1'000'004});
    const vec<float> full(250'001);
    CHECK(full.at(-1) == 0);
    CHECK_REFUSED(weft::memory_error, "1000008 bytes, since the device's largest buffer has 1000004",
                  vec<float>(250'002));
}

TEST_CASE("sizes and scalars that do not fit a kernel's arguments go in a buffer") {
    const with_offload generated(weft::cpu_offload::never);
    const with_variable shape("WEFT_OPENCL_KERNELS", GENERATE("cpu", "gpu"));
    const pretend small(CL_DEVICE_MAX_PARAMETER_SIZE, std::size_t{200});
    const csr_of<> a(2, 2, {0, 2, 3}, {0, 1, 0}, {1, 2, -3});
    const mat<float> m{{1, 2}, {10, 20}};
    for (const float scale : {1.0F, 2.0F}) CHECK(item(sum(scale * matmul(a, m) + m)) == 54 * scale + 33);
    const vec<std::complex<double>> z{{1, 2}};
    CHECK(item(sum(z * std::complex(0.0, 1.0) + z)) == std::complex(-1.0, 3.0));
    CHECK_REFUSED(weft::backend_error, "takes 200. Cut the expression with staged()",
                  eval(m + m + m + m + m + m + m + m));
}

TEST_CASE("row totals share their product's launch as far as its arguments allow") {
    const with_offload generated(weft::cpu_offload::never);
    const with_variable shape("WEFT_OPENCL_KERNELS", GENERATE("cpu", "gpu"));
    const std::size_t bytes = GENERATE(200U, 280U);
    const pretend small(CL_DEVICE_MAX_PARAMETER_SIZE, bytes);
    const csr_of<> a(2, 2, {0, 2, 3}, {0, 1, 0}, {1, 3, -2});
    const auto means = matmul(a, vec<float>{4, 8}) / sum<1>(a);
    CHECK(to_host(means) == floats{7, 4});
    weft::reset_stats<B>();
    (void)eval(means);
    CHECK(weft::stats<B>().launches == (bytes == 200 ? 2 : 1));
}

TEST_CASE("the versions of PoCL that miscompile barriers get those programs unoptimized") {
    const auto is_optimized = [](const char* version, const std::string& statement) {
        const pretend driver(CL_DRIVER_VERSION, version);
        const auto& device = weft::detail::opencl::current_device();
        const cl::Program built =
            weft::detail::opencl::program_builder(device).build("kernel void f() { " + statement + " }");
        return built.getBuildInfo<CL_PROGRAM_BUILD_OPTIONS>(device.id).find("-cl-opt-disable") ==
               std::string::npos;
    };
    const bool is_pocl = weft::current_opencl_device().platform == "Portable Computing Language";
    const std::string barrier = "barrier(CLK_LOCAL_MEM_FENCE);";
    CHECK(is_optimized("5.0+debian", barrier) != is_pocl);
    CHECK(is_optimized("6.0", barrier) != is_pocl);
    CHECK(is_optimized("5.0+debian", ""));
    CHECK(is_optimized("3.1", barrier));
    CHECK(is_optimized("50.1", barrier));
}

TEST_CASE("a failed build carries the driver's log") {
    const weft::detail::opencl::program_builder builder(weft::detail::opencl::current_device());
    CHECK_REFUSED(weft::backend_error, "no_such_name",
                  builder.build("kernel void f() { no_such_name = 1; }"));
}
