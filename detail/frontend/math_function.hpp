#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>

namespace weft::detail {

/// The base of an operation whose real form only calls the C library and does arithmetic.
struct library_function {
    static constexpr int cost = 16;
    static constexpr bool takes_vectors = math::takes_vectors;

    template <class T>
    static constexpr bool is_approximate = true;
};

}  // namespace weft::detail

/// Defines `weft::function(e)` from the C function of that name. Integers give doubles. The other arguments
/// are further members of its operation, such as a complex form.
#define WEFT_MATH_FUNCTION(function, ...)                                              \
    namespace detail {                                                                 \
    struct function##_operation : library_function {                                   \
        static constexpr std::string_view name = #function;                            \
        WEFT_FORM(reals, return function(a);)                                          \
        __VA_ARGS__                                                                    \
    };                                                                                 \
    }                                                                                  \
    template <dense_operand E>                                                         \
    constexpr auto function(E&& operand) {                                             \
        return detail::elementwise<detail::function##_operation, detail::as_floating>( \
            std::forward<E>(operand));                                                 \
    }
