#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/core/error.hpp>
#include <weft/detail/core/integer.hpp>
#include <weft/detail/core/numbers.hpp>

#include <complex>
#include <concepts>
#include <cstddef>
#include <string>
#include <type_traits>

namespace weft {
namespace detail {

template <class T, class... Choices>
concept one_of = (std::same_as<T, Choices> || ...);

}  // namespace detail

/// A type that arrays can hold.
template <class T>
concept array_element = detail::one_of<T, bool, signed char, short, int, long, long long, unsigned char,
                                       unsigned short, unsigned, unsigned long, unsigned long long, float,
                                       double, std::complex<float>, std::complex<double>, float16, bfloat16>;

namespace detail {

/// In rising order: a value converts upwards silently, and downwards only by `cast`.
enum class element_kind { boolean, integer, real, complex };

template <class T>
inline constexpr element_kind kind_of = std::same_as<T, bool>   ? element_kind::boolean
                                        : std::is_integral_v<T> ? element_kind::integer
                                        : is_complex<T>         ? element_kind::complex
                                                                : element_kind::real;

template <class From, class To>
concept converts_silently = array_element<From> && (kind_of<From> <= kind_of<To>);

/// An element type as a value, for code that is not a template.
struct element_type {
    element_kind kind = element_kind::real;
    std::size_t bytes = 0;
    bool is_signed = true;
    bool is_ranked = false;  ///< the fields above then describe its value
    int scaled_parts = 0;    ///< or each of these parts
    bool is_bfloat = false;

    [[nodiscard]] constexpr bool is_half() const { return kind == element_kind::real && bytes == 2; }

    friend bool operator==(const element_type&, const element_type&) = default;
};

template <class T>
inline constexpr element_type type_of{kind_of<T>, sizeof(T), !std::is_unsigned_v<T>};

template <>
inline constexpr element_type type_of<bfloat16>{.bytes = 2, .is_bfloat = true};

template <class T>
inline constexpr element_type type_of<ranked<T>>{kind_of<T>, sizeof(T), !std::is_unsigned_v<T>, true};

template <class R, int Parts>
inline constexpr element_type type_of<scaled_total<R, Parts>>{element_kind::real, sizeof(R), true, false,
                                                              Parts};

/// The real type inside a complex, ranked or scaled one.
constexpr element_type component_of(element_type type) {
    if (type.kind == element_kind::complex) return {element_kind::real, type.bytes / 2};
    return {.kind = type.kind, .bytes = type.bytes, .is_signed = type.is_signed, .is_bfloat = type.is_bfloat};
}

std::string name_of(element_type type);

std::string opencl_name_of(element_type type);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE std::string name_of(element_type type) {
    if (type.is_ranked) return text("ranked_", name_of(component_of(type)));
    if (type.scaled_parts != 0) return text("scaled_", name_of(component_of(type)), type.scaled_parts);
    if (type.kind == element_kind::complex) return text("complex_", name_of(component_of(type)));
    if (type.kind == element_kind::boolean) return "bool";
    if (type.is_half()) return type.is_bfloat ? "bfloat16" : "float16";
    if (type.kind == element_kind::real) return type.bytes == sizeof(float) ? "float" : "double";
    return text(type.is_signed ? "int" : "uint", 8 * type.bytes);
}

WEFT_OUT_OF_LINE std::string opencl_name_of(element_type type) {
    if (type.scaled_parts != 0) return text(name_of(component_of(type)), type.scaled_parts);
    if (type.is_half()) return "ushort";  // `half` would need cl_khr_fp16
    if (type.is_ranked || type.kind == element_kind::real) return name_of(type);
    if (type.kind == element_kind::complex) return name_of(component_of(type)) + "2";
    const char* name = type.bytes == 1   ? "char"
                       : type.bytes == 2 ? "short"
                       : type.bytes == 4 ? "int"
                                         : "long";
    return text(type.is_signed ? "" : "u", name);
}

#endif

}  // namespace detail
}  // namespace weft
