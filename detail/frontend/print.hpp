#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/core/shape.hpp>
#include <weft/detail/core/strict_math.hpp>

#include <cstddef>
#include <ostream>

namespace weft::detail {

/// As in NumPy: what `brief` shows whole, and what it otherwise shows at each end of an axis.
inline constexpr int64_t most_brief_elements = 1000;
inline constexpr int64_t brief_end = 3;

/// Prints an array as nested lists, a line of elements to a line of text. The axes that are `shortened`,
/// counted from the outermost, get dots between their ends.
void print_nested(std::ostream& out, any_shape shape, axis_set shortened,
                  function_ref<void(std::size_t)> print_element);

#if WEFT_DEFINITIONS

inline void print_axis(std::ostream& out, any_shape shape, axis_set shortened, std::size_t depth,
                       function_ref<void()> print_next) {
    if (depth == shape.size()) return print_next();
    const std::string separator = depth + 1 == shape.size() ? ", " : ",\n" + std::string(depth + 1, ' ');
    out << '[';
    for (int64_t i = 0; i < shape[depth]; ++i) {
        if (i > 0) out << separator;
        if (i == brief_end && contains(shortened, depth)) out << "..." << separator;
        print_axis(out, shape, shortened, depth + 1, print_next);
    }
    out << ']';
}

WEFT_OUT_OF_LINE void print_nested(std::ostream& out, any_shape shape, axis_set shortened,
                                   function_ref<void(std::size_t)> print_element) {
    [[maybe_unused]] const keeping_subnormals scope;
    const std::streamsize width = out.width(0);
    std::size_t next = 0;
    print_axis(out, shape, shortened, 0, [&] {
        out.width(width);
        print_element(next++);
    });
}

#endif

}  // namespace weft::detail
