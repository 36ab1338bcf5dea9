#pragma once

#include <weft/backends/opencl/functions.hpp>
#include <weft/backends/opencl/skeletons/common.hpp>

#include <string>

namespace weft::detail::opencl {

/// Adds reals. After two tries at compare-and-exchange, whose retries take time in the square of the threads
/// that meet, it takes the sum out, leaves -0 as the identity, and carries on what others left meanwhile.
inline std::string atomic_sum_body(element_type type, std::string_view space) {
    const std::string real = opencl_name_of(type);
    const std::string_view word = type.bytes == 8 ? "ulong" : "uint";
    const std::string_view atomic = type.bytes == 8 ? "atom_" : "atomic_";
    // NVIDIA has an instruction for floats. It flushes subnormals, which cannot matter beside such an addend.
    const std::string native = text(R"(#ifdef __NV_CL_C_VERSION
    if (fabs(value) >= 0x1p-100f) {
        asm volatile("red.)",
                                    space == "global" ? "global" : "shared",
                                    R"(.add.f32 [%0], %1;" : : "l"(address), "f"(value) : "memory");
        return;
    }
#endif
)");
    return text(type.bytes == 4 ? native : "", "    volatile ", space, " ", word, "* word = (volatile ",
                space, " ", word, "*)address;\n", "    const ", word, " identity = (", word, ")1 << ",
                8 * type.bytes - 1, ";\n", "    ", word,
                " seen = 0;\n    for (int tries = 0; tries < 2; ++tries) {\n", "        const ", word,
                " old = seen;\n", "        seen = ", atomic, "cmpxchg(word, old, as_", word, "(as_", real,
                "(old) + value));\n", "        if (seen == old) return;\n    }\n", "    for (", word,
                " carried = as_", word, "(value); carried != identity;) {\n", "        const ", real,
                " sum = as_", real, "(", atomic, "xchg(word, identity)) + as_", real, "(carried);\n",
                "        carried = ", atomic, "xchg(word, as_", word, "(sum));\n    }\n");
}

/// OpenCL 1.2 adds only whole words of integers atomically. The rest is a loop on compare-and-exchange,
/// which starts from a guess, since a plain read would race.
/// `combine` names a function of two elements, or is empty for addition.
inline std::string atomic_body(element_type type, const std::string& combine, std::string_view space) {
    if (type.kind == element_kind::boolean) return "    if (value) *address = 1;\n";

    if (combine.empty() && type.kind == element_kind::real) return atomic_sum_body(type, space);
    const std::string element = opencl_name_of(type);
    const std::string_view atomic = type.bytes == 8 ? "atom_" : "atomic_";
    if (combine.empty() && type.kind == element_kind::integer && type.bytes >= 4)
        return text("    ", atomic, "add(address, value);\n");

    const std::string_view word = type.bytes == 8 ? "ulong" : "uint";
    return text(
        "    const int lane = (size_t)address % sizeof(", word, ") / sizeof value;\n", "    volatile global ",
        word, "* word = (volatile global ", word, "*)(address - lane);\n", "    union { ", word, " whole; ",
        element, " lanes[sizeof(", word, ") / sizeof value]; } next;\n", "    ", word,
        " seen = 0, old;\n    do {\n        next.whole = old = seen;\n        next.lanes[lane] = ",
        combine.empty() ? "next.lanes[lane] + value" : combine + "(next.lanes[lane], value)",
        ";\n        seen = ", atomic, "cmpxchg(word, old, next.whole);\n    } while (seen != old);\n");
}

/// The name of a function `(global T* address, T value)` that combines atomically. Only a
/// sum of whole words may be in another `space`.
inline std::string atomic_function(function_table& functions, element_type type,
                                   const std::string& combine = "", std::string_view space = "global") {
    const std::string name =
        (combine.empty() ? text("add_", name_of(type)) : combine) + (space == "global" ? "_at" : "_at_local");
    return functions.define(name, [&] {
        const std::string element = functions.type(type);
        const bool is_complex = type.kind == element_kind::complex;
        std::string body;
        if (is_complex) {
            const std::string add = atomic_function(functions, component_of(type));
            const std::string parts = text("(global ", functions.type(component_of(type)), "*)address");
            body = text("    ", add, "(", parts, ", value.x);\n    ", add, "(", parts, " + 1, value.y);\n");
        }
        return text(type.bytes == 8 && !is_complex ? enable_atomics_64 : "", "INLINE void ", name, "(", space,
                    " ", element, "* address, ", element, " value) {\n",
                    is_complex ? body : atomic_body(type, combine, space), "}\n");
    });
}

}  // namespace weft::detail::opencl
