#pragma once

#include <weft/backends/opencl/device.hpp>
#include <weft/backends/opencl/disk_cache.hpp>
#include <weft/backends/opencl/pocl_cache.hpp>
#include <weft/backends/opencl/skeletons/common.hpp>
#include <weft/detail/core/backend.hpp>
#include <weft/detail/core/statistics.hpp>

#include <optional>
#include <string>
#include <vector>

namespace weft::detail::opencl {

/// Turns source into a program for one device, by way of the disk cache.
class program_builder {
public:
    explicit program_builder(const device& target)
        : target_(target), disk_(disk_cache::users_folder()), options_("-cl-std=CL1.2 -w") {
        // Division and square roots then agree with the other back ends.
        if ((target.id.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0)
            options_ += " -cl-fp32-correctly-rounded-divide-sqrt";
        const cl::Platform platform(target.id.getInfo<CL_DEVICE_PLATFORM>());
        setting_ = text(target.facts.platform, "\n", platform.getInfo<CL_PLATFORM_VERSION>(), "\n",
                        target.facts.name, "\n", target.id.getInfo<CL_DEVICE_VERSION>(), "\n",
                        target.facts.driver, "\n");
    }

    [[nodiscard]] cl::Program build(const std::string& source) const {
        if (source.find(enable_doubles) != std::string::npos) target_.require_doubles();
        if (source.find(enable_atomics_64) != std::string::npos) target_.require_atomics_64();

        const bool is_at_risk = miscompiles_barriers() && source.find("barrier(") != std::string::npos;
        const std::string options = is_at_risk ? options_ + " -cl-opt-disable" : options_;
        const std::string key = text(setting_, options, "\n", source);
        if (const auto binary = disk_.find(key)) {
            if (const auto loaded = load(*binary, options)) return *loaded;
        }
        cl::Program compiled = compile(source, options);
        if (disk_.can_store()) {
            if (const std::string binary = binary_of(compiled); !binary.empty()) disk_.store(key, binary);
        }
        return compiled;
    }

private:
    /// After optimizing, PoCL 5 and 6 may give every work-item the last one's copy of a value that crosses a
    /// barrier. 3.1 and 7.1 do not, and 4 is taken to.
    [[nodiscard]] bool miscompiles_barriers() const {
        const std::string major = target_.facts.driver.substr(0, target_.facts.driver.find('.'));
        return target_.facts.platform == "Portable Computing Language" &&
               (major == "4" || major == "5" || major == "6");
    }

    [[nodiscard]] cl_int finish(const cl::Program& program, const std::string& options) const {
        return clBuildProgram(program(), 1, &target_.facts.id, options.c_str(), nullptr, nullptr);
    }

    [[nodiscard]] cl::Program compile(const std::string& source, const std::string& options) const {
        cl_int status = CL_SUCCESS;
        cl::Program program(target_.context, source, false, &status);
        check(status, "creating a program");
        status = finish(program, options);
        if (status != CL_SUCCESS) {
            throw backend_error(text("opencl: error ", status, " while building a program for ",
                                     target_.facts.name, ":\n",
                                     program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(target_.id),
                                     pocl_cache_problem(target_.facts.platform)));
        }
        ++counters<backend::opencl>().compiles;
        return program;
    }

    [[nodiscard]] std::optional<cl::Program> load(const std::string& binary,
                                                  const std::string& options) const {
        const std::size_t size = binary.size();
        const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
        cl_int status = CL_SUCCESS;
        cl::Program program(clCreateProgramWithBinary(target_.context(), 1, &target_.facts.id, &size, &bytes,
                                                      nullptr, &status));
        if (status != CL_SUCCESS || finish(program, options) != CL_SUCCESS) return std::nullopt;
        return program;
    }

    /// An adopted context may have other devices, for which nothing was built.
    static std::string binary_of(const cl::Program& program) {
        for (const auto& binary : program.getInfo<CL_PROGRAM_BINARIES>()) {
            if (!binary.empty()) return {binary.begin(), binary.end()};
        }
        return {};
    }

    const device& target_;
    disk_cache disk_;
    std::string options_;
    std::string setting_;  ///< all that a binary depends on, besides its source and options
};

}  // namespace weft::detail::opencl
