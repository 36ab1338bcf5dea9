#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/core/shape.hpp>
#include <weft/detail/core/strict_math.hpp>

#include <cstddef>
#include <ostream>

namespace weft::detail {

/// Prints an array as nested lists, a line of elements to a line of text.
void print_nested(std::ostream& out, any_shape shape, function_ref<void(std::size_t)> print_element);

#if WEFT_DEFINITIONS

inline void print_axis(std::ostream& out, any_shape shape, std::size_t depth,
                       function_ref<void()> print_next) {
    if (depth == shape.size()) return print_next();
    out << '[';
    for (int64_t i = 0; i < shape[depth]; ++i) {
        if (i > 0) out << (depth + 1 == shape.size() ? ", " : ",\n");
        for (std::size_t space = 0; i > 0 && depth + 1 != shape.size() && space <= depth; ++space) out << ' ';
        print_axis(out, shape, depth + 1, print_next);
    }
    out << ']';
}

WEFT_OUT_OF_LINE void print_nested(std::ostream& out, any_shape shape,
                                   function_ref<void(std::size_t)> print_element) {
    [[maybe_unused]] const keeping_subnormals scope;
    const std::streamsize width = out.width(0);
    std::size_t next = 0;
    print_axis(out, shape, 0, [&] {
        out.width(width);
        print_element(next++);
    });
}

#endif

}  // namespace weft::detail
