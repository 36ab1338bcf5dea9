#pragma once

#include <weft/backends/opencl/environment.hpp>

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

// PoCL hides its devices if it cannot make its cache folder, and builds nothing if it cannot write there. It
// says why in neither case.

namespace weft::detail::opencl {

/// A sentence on what is wrong with that folder. It is empty if nothing is, and for any other platform.
inline std::string pocl_cache_problem(std::string_view platform) {
    if (platform != "Portable Computing Language") return {};
    std::string variable = "POCL_CACHE_DIR";
    std::string below;
    if (!environment("POCL_CACHE_DIR")) {
        const bool has_caches = !environment("XDG_CACHE_HOME").value_or("").empty();
        variable = has_caches ? "XDG_CACHE_HOME" : "HOME";
        below = has_caches ? "/pocl/kcache" : "/.cache/pocl/kcache";
    }
    const auto root = environment(variable.c_str());
    const std::string folder = root ? *root + below : "/tmp/pocl/kcache";

    std::error_code failure;
    std::filesystem::create_directories(folder, failure);
    if (!failure && ::access(folder.c_str(), W_OK | X_OK) != 0)
        failure.assign(errno, std::generic_category());
    if (!failure) return {};
    return text("PoCL cannot write its cache folder '", folder, "' (", failure.message(), "). Set ", variable,
                variable == "POCL_CACHE_DIR" ? "" : " or POCL_CACHE_DIR", " to a folder that you can write");
}

}  // namespace weft::detail::opencl
