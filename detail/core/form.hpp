#pragma once

#include <weft/detail/core/element.hpp>
#include <weft/detail/core/math.hpp>

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace weft::detail {

using std::uint64_t;

// The sets of types that a form may be written for. Bools count as unsigned integers.
template <class T>
concept integers = std::integral<T> || vector_of_integers<T>;

template <class T>
concept signed_integers = std::signed_integral<T>;

template <class T>
concept unsigned_integers = std::unsigned_integral<T>;

/// With the compiler's vectors of them.
template <class T>
concept reals = std::floating_point<T> || vector_of_reals<T>;

template <class T>
concept complexes = is_complex<T>;

template <class T>
concept ordered = integers<T> || reals<T>;

template <class T>
concept ranked_values = is_ranked<T>;

template <class T>
concept scaled_pairs = scaled_parts<T> == 2;

template <class T>
concept scaled_values = scaled_parts<T> == 4;

template <class T>
concept anything = true;

/// Integers wrap on overflow, which only unsigned types at least as wide as int are sure to do.
template <class T>
struct wrapping_for
    : std::conditional<integers<T>, std::conditional_t<(sizeof(T) > 4), uint64_t, unsigned>, T> {};

#if !defined(__CUDACC__)
/// The lanes of a vector are never promoted.
template <vector_of_integers V>
struct wrapping_for<V> {
    using lane = std::make_unsigned_t<std::remove_reference_t<decltype(std::declval<V&>()[0])>>;
    using type [[gnu::vector_size(sizeof(V))]] = lane;
};
#endif

template <class T>
using wrapping = typename wrapping_for<T>::type;

}  // namespace weft::detail

/// Gives an operation its `apply` and its `opencl` from one function body, for operands whose first is among
/// `Types`. The body is in the C that both languages share, and may use
///
///     a, b, c             the operands; a complex one has .x and .y
///     T, R, U             the type of `a`, its real type, and its `wrapping` type
///     P                   the type of each part of a scaled `a`
///     int64_t, uint64_t   and the functions in math.hpp
#define WEFT_FORM(Types, ...) WEFT_EXPANDED_FORM(Types, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_EXPANDED_FORM(Types, ...)                                                                 \
    template <Types T>                                                                                 \
    static std::string opencl() {                                                                      \
        return #__VA_ARGS__;                                                                           \
    }                                                                                                  \
    template <Types T, class Second = T, class Third = Second>                                         \
    WEFT_KERNEL_FUNCTION static auto apply([[maybe_unused]] T a, [[maybe_unused]] Second b = Second(), \
                                           [[maybe_unused]] Third c = Third()) {                       \
        using namespace math;                                                                          \
        using R [[maybe_unused]] = typename parts_of<T>::real;                                         \
        using P [[maybe_unused]] = typename parts_of<T>::part;                                         \
        using U [[maybe_unused]] = wrapping<T>;                                                        \
        __VA_ARGS__                                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

/// In a form, a power of two: the first exponent is for float, and the second for double.
#define WEFT_TWO_TO(for_float, for_double) ldexp((R)1, sizeof(R) == 4 ? (for_float) : (for_double))
