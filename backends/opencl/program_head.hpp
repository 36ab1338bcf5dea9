#pragma once

#include <weft/backends/gpu/solo_grids.hpp>
#include <weft/backends/opencl/parameters.hpp>
#include <weft/backends/opencl/skeletons/common.hpp>
#include <weft/backends/opencl/skeletons/solo.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace weft::detail::opencl {

// The declarations that come before a generated kernel.

inline bool uses_doubles(const term& root) {
    return component_of(root.type) == type_of<double> ||
           std::any_of(root.children.begin(), root.children.end(), uses_doubles);
}

inline std::string define(std::string_view name, const auto& value) {
    return text("#define ", name, " ", value, "\n");
}

inline std::string program_head(bool has_doubles, bool is_solo) {
    return text(has_doubles ? enable_doubles : "", define("TEAM_SIZE", is_solo ? 1 : team_size), prelude,
                step_helpers,
                is_solo ? text(define("RUN", solo_run), solo::helpers) : std::string(team_helpers));
}

/// Of an array, without its address space.
inline std::string pointer_type(const parameter& array) {
    return text(array.is_written ? "" : "const ", opencl_name_of(array.value.type), "* ");
}

/// The struct of a kernel's parameters other than its arrays.
inline std::string values_struct(const term& kernel, const names& identifiers, std::string_view type) {
    std::string members;
    for (const parameter& each : parameters_of(kernel)) {
        // The host aligns each member to its size, as OpenCL does all but a struct.
        const char* alignment = each.value.type.is_ranked ? " __attribute__((aligned(16)))" : "";
        if (!each.is_array())
            members +=
                text("    ", opencl_name_of(each.value.type), " ", identifiers.of(each), alignment, ";\n");
    }
    return text("\ntypedef struct {\n", members, "} ", type, ";\n");
}

/// A macro for each of those, which reads it from `holder`.
inline std::string shorthands(const term& kernel, const names& identifiers, std::string_view holder) {
    std::string macros;
    for (const parameter& each : parameters_of(kernel)) {
        if (!each.is_array()) macros += define(identifiers.of(each), text(holder, identifiers.of(each)));
    }
    return macros;
}

/// Declares the position `i1`, `i2`, ... of `line`, and if it `walks`, `k` steps further along `axis`.
inline std::string position_of_line(std::size_t rank, bool walks, std::string_view type = "long") {
    std::string statements;
    for (std::size_t axis = 1; axis < rank; ++axis) {
        const bool is_outermost = axis + 1 == rank;
        const std::string extent = text("(", type, ")extent", axis);
        statements += text("    const ", type, " i", axis, " = line", is_outermost ? "" : " % " + extent,
                           walks ? text(" + (axis == ", axis, " ? k : 0)") : "", ";\n",
                           is_outermost ? "" : text("    line /= ", extent, ";\n"));
    }
    return statements;
}

/// Declares `i0`, `i1`, ... and `along` from the `box_place` named `at`.
inline std::string position_in_box(std::size_t rank, std::string_view type) {
    std::string statements = "    const uint along = at.along;\n";
    for (std::size_t axis = 0; axis != rank; ++axis)
        statements += text("    const ", type, " i", axis, " = at.first[", axis, "];\n");
    return statements;
}

}  // namespace weft::detail::opencl
