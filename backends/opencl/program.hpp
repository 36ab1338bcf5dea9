#pragma once

#include <weft/backends/opencl/device.hpp>
#include <weft/detail/core/backend.hpp>
#include <weft/detail/core/statistics.hpp>

#include <cstddef>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

namespace weft::detail::opencl {

using argument = std::span<const std::byte>;

template <class T>
argument argument_of(const T& value) {
    return std::as_bytes(std::span(&value, 1));
}

/// A built program, shared by all threads.
class program {
public:
    /// Builds each distinct source once in the life of the process.
    static program& from(const std::string& source) {
        static std::mutex mutex;
        // Never destroyed, like the device that the programs belong to.
        static auto& programs = *new std::unordered_map<std::string, program>;
        const std::scoped_lock lock(mutex);
        return programs.try_emplace(source, source).first->second;
    }

    explicit program(const std::string& source) {
        const device& target = device::current();
        cl_int status = CL_SUCCESS;
        program_ = cl::Program(target.context, source, false, &status);
        check(status, "creating a program");

        // Division and square roots then agree with the other back ends.
        const bool rounds_correctly =
            (target.id.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
        status = program_.build(target.id, rounds_correctly
                                               ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                                               : "-cl-std=CL1.2 -w");
        if (status != CL_SUCCESS) {
            throw backend_error(text("opencl: error ", status, " while building a program for ", target.name,
                                     ":\n", program_.getBuildInfo<CL_PROGRAM_BUILD_LOG>(target.id)));
        }
        ++counters<backend::opencl>().compiles;
    }

    void enqueue(std::string_view name, std::span<const argument> arguments, std::size_t teams,
                 std::size_t threads) {
        // A kernel object holds its arguments until it is enqueued.
        const std::scoped_lock lock(mutex_);
        cl::Kernel& entry = kernel_named(name);
        for (cl_uint i = 0; i < arguments.size(); ++i) {
            check(entry.setArg(i, arguments[i].size(), arguments[i].data()), "setting a kernel's arguments");
        }
        check(device::current().queue.enqueueNDRangeKernel(entry, cl::NullRange, teams * threads, threads),
              "launching a kernel");
    }

private:
    cl::Kernel& kernel_named(std::string_view name) {
        if (const auto found = kernels_.find(name); found != kernels_.end()) return found->second;
        cl_int status = CL_SUCCESS;
        cl::Kernel created(program_, std::string(name).c_str(), &status);
        check(status, "creating a kernel");
        return kernels_.emplace(name, std::move(created)).first->second;
    }

    cl::Program program_;
    std::mutex mutex_;
    std::map<std::string, cl::Kernel, std::less<>> kernels_;
};

}  // namespace weft::detail::opencl
