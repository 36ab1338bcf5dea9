#pragma once

#include <weft/detail/core/error.hpp>

#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace weft::detail::opencl {

inline std::optional<std::string> environment(const char* variable) {
    const char* value = std::getenv(variable);
    return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

/// One of `choices`, or nothing if the variable is unset or empty.
inline std::optional<std::string_view> environment_choice(const char* variable,
                                                          std::initializer_list<std::string_view> choices) {
    const std::string value = environment(variable).value_or("");
    if (value.empty()) return std::nullopt;
    std::string known;
    for (const std::string_view choice : choices) {
        if (choice == value) return choice;
        known += text(known.empty() ? "" : " or ", choice);
    }
    throw backend_error(text("opencl: ", variable, " is '", value, "'. Set it to ", known, ", or unset it"));
}

}  // namespace weft::detail::opencl
