#pragma once

#include <weft/backends/opencl/api.hpp>
#include <weft/backends/opencl/environment.hpp>
#include <weft/backends/opencl/pocl_cache.hpp>
#include <weft/detail/core/rank_on_node.hpp>

#include <algorithm>
#include <cstdint>
#include <locale>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft {

enum class opencl_device_kind { gpu, cpu, other };

/// What a driver says of a device. Later releases may add members.
struct opencl_device {
    cl_device_id id = nullptr;
    std::string name;
    std::string platform;
    std::string driver;  ///< its version
    opencl_device_kind kind = opencl_device_kind::other;
    bool unified_memory = false;  ///< it shares memory with the host
    bool doubles = false;
    bool atomics_64 = false;
    std::int64_t memory_bytes = 0;
    std::int64_t largest_buffer_bytes = 0;
    std::int64_t local_memory_bytes = 0;
    std::int64_t argument_bytes = 0;  ///< of one kernel's arguments together
    std::int64_t work_group_size = 0;
};

namespace detail::opencl {

inline bool has_extension(const cl::Device& found, std::string_view name) {
    return text(" ", found.getInfo<CL_DEVICE_EXTENSIONS>(), " ").find(text(" ", name, " ")) !=
           std::string::npos;
}

inline opencl_device describe_device(const cl::Device& found) {
    const cl_device_type type = found.getInfo<CL_DEVICE_TYPE>();
    // opencl.hpp has no name for this query when a program targets OpenCL 2 or later.
    cl_bool unified = CL_FALSE;
    found.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);

    opencl_device facts;
    facts.id = found();
    facts.name = found.getInfo<CL_DEVICE_NAME>();
    facts.platform = cl::Platform(found.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>();
    facts.driver = found.getInfo<CL_DRIVER_VERSION>();
    facts.kind = (type & CL_DEVICE_TYPE_GPU) != 0   ? opencl_device_kind::gpu
                 : (type & CL_DEVICE_TYPE_CPU) != 0 ? opencl_device_kind::cpu
                                                    : opencl_device_kind::other;
    facts.unified_memory = unified == CL_TRUE;
    facts.doubles = has_extension(found, "cl_khr_fp64");
    facts.atomics_64 = has_extension(found, "cl_khr_int64_base_atomics");
    facts.memory_bytes = static_cast<std::int64_t>(found.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
    facts.largest_buffer_bytes = static_cast<std::int64_t>(found.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
    facts.local_memory_bytes = static_cast<std::int64_t>(found.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
    facts.argument_bytes = static_cast<std::int64_t>(found.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>());
    facts.work_group_size =
        static_cast<std::int64_t>(std::min(found.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                           found.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0)));
    return facts;
}

/// What keeps every one of weft's programs from a device; empty if nothing does.
inline std::string shortcoming_of(const opencl_device& facts) {
    const cl::Device id(facts.id, true);
    if (id.getInfo<CL_DEVICE_AVAILABLE>() == CL_FALSE) return "is not available";
    if (const std::string version = id.getInfo<CL_DEVICE_VERSION>(); version < "OpenCL 1.2")
        return text("has ", version, ", and weft needs 1.2");
    if (id.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_FALSE) return "has no compiler";
    if (id.getInfo<CL_DEVICE_PROFILE>() == "EMBEDDED_PROFILE" && !has_extension(id, "cles_khr_int64"))
        return "has no 64-bit integers (cles_khr_int64)";
    return {};
}

inline void require_usable(const opencl_device& facts) {
    const std::string shortcoming = shortcoming_of(facts);
    if (shortcoming.empty()) return;
    throw backend_error(text("opencl: ", facts.name, " ", shortcoming, ". Choose another device or driver"));
}

inline std::vector<cl::Platform> all_platforms() {
    start_driver();
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<cl::Platform> platforms;
    check(cl::Platform::get(&platforms), "listing the platforms");
    return platforms;
}

/// In the loader's order.
inline std::vector<opencl_device> all_devices() {
    std::vector<opencl_device> listed;
    for (const cl::Platform& platform : all_platforms()) {
        std::vector<cl::Device> devices;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);  // A platform without devices fails.
        for (const cl::Device& found : devices) listed.push_back(describe_device(found));
    }
    return listed;
}

/// Why an installed driver may show no device; empty if no reason is known.
inline std::string reason_for_hidden_devices() {
    for (const cl::Platform& platform : all_platforms()) {
        std::string problem = pocl_cache_problem(platform.getInfo<CL_PLATFORM_NAME>());
        if (!problem.empty()) return problem;
    }
    return {};
}

/// Finds one device among several. `asker` names where the request came from.
class device_finder {
public:
    explicit device_finder(std::string_view asker) : asker_(asker), devices_(all_devices()) {
        if (!devices_.empty()) return;
        if (const std::string reason = reason_for_hidden_devices(); !reason.empty())
            throw backend_error(text("opencl: found no device. ", reason));
        throw backend_error(text("opencl: found ", all_platforms().size(),
                                 " platforms and no device. Install your GPU's "
                                 "OpenCL driver, or PoCL (pocl-opencl-icd) to run on the CPU"));
    }

    [[nodiscard]] opencl_device at(std::int64_t index) const {
        if (index < 0 || index >= std::ssize(devices_)) refuse(text("device ", index));
        return devices_[static_cast<std::size_t>(index)];
    }

    /// The first whose name, or whose platform's, holds `part` in any case. An empty one is no choice.
    [[nodiscard]] opencl_device named(std::string_view part) const {
        if (part.empty()) return preferred();
        for (const opencl_device& each : devices_) {
            if (holds(each.name, part) || holds(each.platform, part)) return each;
        }
        refuse(text("'", part, "'"));
    }

private:
    /// The first GPU that can run weft's programs, or else the first device that can. A node's MPI processes
    /// take that one and its like in turn.
    [[nodiscard]] opencl_device preferred() const {
        const opencl_device& first = *std::ranges::min_element(devices_, {}, [](const opencl_device& each) {
            return std::pair(!shortcoming_of(each).empty(), each.kind != opencl_device_kind::gpu);
        });
        std::vector<opencl_device> alike{first};
        for (const opencl_device& each : devices_) {
            if (each.id != first.id && each.platform == first.platform && each.kind == first.kind &&
                each.unified_memory == first.unified_memory && shortcoming_of(each).empty())
                alike.push_back(each);
        }
        return alike[static_cast<std::size_t>(rank_on_node.value_or(0)) % alike.size()];
    }

    static bool holds(std::string_view whole, std::string_view part) {
        return !std::ranges::search(whole, part, [](char a, char b) {
                    return std::tolower(a, std::locale::classic()) == std::tolower(b, std::locale::classic());
                }).empty();
    }

    [[noreturn]] void refuse(const std::string& wanted) const {
        std::string list;
        for (std::size_t i = 0; i < devices_.size(); ++i)
            list += text("\n  ", i, ": ", devices_[i].name, " (", devices_[i].platform, ")");
        if (const std::string reason = reason_for_hidden_devices(); !reason.empty())
            list += text("\n", reason);
        throw backend_error(
            text("opencl: ", asker_, " asks for ", wanted,
                 ", which is not here. Give the index or part of the name of one of these:", list));
    }

    std::string_view asker_;
    std::vector<opencl_device> devices_;
};

inline opencl_device default_device() {
    constexpr const char* variable = "WEFT_OPENCL_DEVICE";
    const std::string wanted = environment(variable).value_or("");
    // Longer numbers are parts of names, such as 4090.
    const bool is_index =
        !wanted.empty() && wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string::npos;
    const device_finder finder(variable);
    return is_index ? finder.at(std::stoi(wanted)) : finder.named(wanted);
}

}  // namespace detail::opencl
}  // namespace weft
