#pragma once

#include <weft/backends/opencl/functions.hpp>

#include <string>

namespace weft::detail::opencl {

/// OpenCL 1.2 adds only whole words of integers atomically. The rest is a loop on compare-and-exchange.
inline std::string atomic_add_body(function_table& functions, element_type type);

/// The name of a function `(global T* address, T value)` that adds atomically.
inline std::string atomic_add_function(function_table& functions, element_type type) {
    const std::string name = "add_at_" + name_of(type);
    return functions.define(name, [&] {
        const std::string element = functions.type(type);
        const bool is_wide = type.bytes == 8 && type.kind != element_kind::complex;
        return text(is_wide ? "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n" : "",
                    "INLINE void ", name, "(global ", element, "* address, ", element, " value) {\n",
                    atomic_add_body(functions, type), "}\n");
    });
}

inline std::string atomic_add_body(function_table& functions, element_type type) {
    const std::string element = functions.type(type);
    const std::string_view atomic = type.bytes == 8 ? "atom_" : "atomic_";
    const auto exchange_loop = [&](std::string_view word, std::string_view place, const std::string& next) {
        return text("    volatile global ", word, "* word = (volatile global ", word, "*)(", place,
                    ");\n    ", word,
                    " seen = *word, old;\n    do {\n        old = seen;\n        seen = ", atomic,
                    "cmpxchg(word, old, ", next, ");\n    } while (seen != old);\n");
    };

    if (type.kind == element_kind::boolean) return "    if (value) *address = 1;\n";
    if (type.kind == element_kind::complex) {
        const std::string add = atomic_add_function(functions, component_of(type));
        const std::string parts = text("(global ", functions.type(component_of(type)), "*)address");
        return text("    ", add, "(", parts, ", value.x);\n    ", add, "(", parts, " + 1, value.y);\n");
    }
    if (type.kind == element_kind::real) {
        const std::string_view word = type.bytes == 8 ? "ulong" : "uint";
        return exchange_loop(word, "address", text("as_", word, "(as_", element, "(old) + value)"));
    }
    if (type.bytes >= 4) return text("    ", atomic, "add(address, value);\n");

    const std::size_t lanes = 4 / type.bytes;
    return text("    const int lane = (size_t)address % 4 / sizeof value;\n    ", element, " addends[", lanes,
                "] = {0};\n    addends[lane] = value;\n",
                exchange_loop("uint", "address - lane",
                              text("as_uint(as_", element, lanes, "(old) + vload", lanes, "(0, addends))")));
}

}  // namespace weft::detail::opencl
