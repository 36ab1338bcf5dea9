#pragma once

#include <weft/backends/opencl/api.hpp>
#include <weft/detail/schedule/team_grid.hpp>

#include <string>
#include <utility>
#include <vector>

namespace weft::detail::opencl {

/// The device that the back end uses, with its one in-order queue.
struct device {
    cl::Device id;
    cl::Context context;
    cl::CommandQueue queue;
    std::string name;

    static device& current() {
        // Never destroyed: static arrays may outlive any other static object, and the driver too.
        static device& chosen = *new device(choose());
        // A thread's objects are destroyed before any static one, the driver's among them. PoCL crashes if
        // the program ends while it is still compiling a queued kernel.
        thread_local const finish_at_exit guard{chosen.queue()};
        return chosen;
    }

private:
    struct finish_at_exit {
        cl_command_queue queue;
        ~finish_at_exit() { clFinish(queue); }
    };

    /// The first GPU, or else the first device of any kind.
    static cl::Device choose() {
        std::vector<cl::Platform> platforms;
        cl::Platform::get(&platforms);  // With no driver this fails, and leaves the list empty.
        for (const cl_device_type type :
             {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
            for (const cl::Platform& platform : platforms) {
                std::vector<cl::Device> devices;
                if (platform.getDevices(type, &devices) == CL_SUCCESS && !devices.empty())
                    return devices.front();
            }
        }
        throw backend_error(text("opencl: found ", platforms.size(),
                                 " platforms and no device. Install your GPU's "
                                 "OpenCL driver, or PoCL (pocl-opencl-icd) to run on the CPU"));
    }

    explicit device(cl::Device chosen) : id(std::move(chosen)), name(id.getInfo<CL_DEVICE_NAME>()) {
        if (id.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>() < team_size) {
            throw backend_error(text("opencl: ", name, " cannot run work-groups of ", team_size));
        }
        cl_int status = CL_SUCCESS;
        context = cl::Context(id, nullptr, nullptr, nullptr, &status);
        check(status, "creating a context");
        queue = cl::CommandQueue(context, id, 0, &status);
        check(status, "creating a queue");
    }
};

}  // namespace weft::detail::opencl
