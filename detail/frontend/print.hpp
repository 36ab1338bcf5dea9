#pragma once

#include <weft/detail/core/shape.hpp>
#include <weft/detail/core/strict_math.hpp>

#include <cstddef>
#include <functional>
#include <ostream>
#include <string>

namespace weft::detail {

/// Prints an array as nested lists, a line of elements to a line of text.
inline void print_nested(std::ostream& out, any_shape shape,
                         const std::function<void(std::size_t)>& print_element) {
    [[maybe_unused]] const keeping_subnormals scope;
    const std::streamsize width = out.width(0);
    std::size_t next = 0;
    const std::function<void(std::size_t)> print_axis = [&](std::size_t depth) {
        if (depth == shape.size()) {
            out.width(width);
            return print_element(next++);
        }
        out << '[';
        for (int64_t i = 0; i < shape[depth]; ++i) {
            if (i > 0) out << (depth + 1 == shape.size() ? ", " : ",\n" + std::string(depth + 1, ' '));
            print_axis(depth + 1);
        }
        out << ']';
    };
    print_axis(0);
}

}  // namespace weft::detail
