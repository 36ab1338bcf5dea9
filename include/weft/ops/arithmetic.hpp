#pragma once

#include <weft/detail/frontend/elementwise.hpp>
#include <weft/detail/frontend/expression.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

/// Integers wrap on overflow, which only unsigned types at least as wide as int are sure to do.
template <class T>
using wrapping = std::conditional_t<std::is_integral_v<T>,
                                    std::conditional_t<(sizeof(T) > 4), std::uint64_t, std::uint32_t>, T>;

template <class T>
std::string wrapping_opencl(std::string_view operand) {
    return std::is_integral_v<T> ? text("(", opencl_name_of(type_of<wrapping<T>>), ")", operand)
                                 : std::string(operand);
}

struct add_operation {
    static constexpr std::string_view name = "add";
    static constexpr std::string_view symbol = "+";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;

    template <class T>
    static constexpr T identity = T{0};

    template <class T>
    WEFT_KERNEL_FUNCTION static T apply(T a, T b) {
        return static_cast<T>(static_cast<wrapping<T>>(a) + static_cast<wrapping<T>>(b));
    }

    template <class T>
    static std::string opencl() {
        return wrapping_opencl<T>("a") + " + " + wrapping_opencl<T>("b");
    }
};

struct subtract_operation {
    static constexpr std::string_view name = "subtract";
    static constexpr std::string_view symbol = "-";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;

    template <class T>
    WEFT_KERNEL_FUNCTION static T apply(T a, T b) {
        static_assert(!std::is_same_v<T, bool>,
                      "Bools cannot be subtracted or negated: cast them to an integer type.");
        return static_cast<T>(static_cast<wrapping<T>>(a) - static_cast<wrapping<T>>(b));
    }

    template <class T>
    static std::string opencl() {
        return wrapping_opencl<T>("a") + " - " + wrapping_opencl<T>("b");
    }
};

struct multiply_operation {
    static constexpr std::string_view name = "multiply";
    static constexpr std::string_view symbol = "*";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;

    template <class T>
    WEFT_KERNEL_FUNCTION static T apply(T a, T b) {
        const wrapping<T> result = static_cast<wrapping<T>>(a) * static_cast<wrapping<T>>(b);
        return static_cast<T>(result);
    }

    template <class T>
    static std::string opencl() {
        return wrapping_opencl<T>("a") + " * " + wrapping_opencl<T>("b");
    }
};

struct negate_operation {
    static constexpr std::string_view name = "negate";
    static constexpr std::string_view symbol = "-";
    static constexpr int cost = 1;
    static constexpr bool takes_vectors = true;

    template <class T>
    WEFT_KERNEL_FUNCTION static T apply(T a) {
        if constexpr (std::is_integral_v<T>) {
            return subtract_operation::apply(T{0}, a);
        } else {
            return -a;
        }
    }

    template <class T>
    static std::string opencl() {
        return "-" + wrapping_opencl<T>("a");
    }
};

/// Integers divide as in C++, except that dividing by 0 gives 0, and by -1 wraps.
struct divide_operation {
    static constexpr std::string_view name = "divide";
    static constexpr std::string_view symbol = "/";
    static constexpr int cost = 6;
    static constexpr bool takes_vectors = true;

    template <class T>
    WEFT_KERNEL_FUNCTION static T apply(T a, T b) {
        if constexpr (std::is_integral_v<T>) {
            if (b == T{0}) return T{0};
            if constexpr (std::is_signed_v<T>) {
                if (b == T{-1}) return negate_operation::apply(a);
            }
        }
        return static_cast<T>(a / b);
    }

    template <class T>
    static std::string opencl() {
        if (!std::is_integral_v<T>) return "a / b";
        return std::is_signed_v<T>
                   ? text("b == 0 ? 0 : b == -1 ? ", negate_operation::opencl<T>(), " : a / b")
                   : "b == 0 ? 0 : a / b";
    }
};

/// `destination = value` for compound assignments, which never resize.
template <class Destination, class Value>
Destination&& update(Destination&& destination, const Value& value) {
    destination() = value;
    return std::forward<Destination>(destination);
}

}  // namespace detail

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto operator+(X&& a, Y&& b) {
    return detail::elementwise<detail::add_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto operator-(X&& a, Y&& b) {
    return detail::elementwise<detail::subtract_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto operator*(X&& a, Y&& b) {
    return detail::elementwise<detail::multiply_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <class X, class Y>
    requires elementwise_operands<X, Y>
auto operator/(X&& a, Y&& b) {
    return detail::elementwise<detail::divide_operation>(std::forward<X>(a), std::forward<Y>(b));
}

template <dense_operand X>
auto operator-(X&& a) {
    return detail::elementwise<detail::negate_operation>(std::forward<X>(a));
}

template <dense_operand X, elementwise_operand Y>
X&& operator+=(X&& a, const Y& b) {
    return detail::update(std::forward<X>(a), a + b);
}

template <dense_operand X, elementwise_operand Y>
X&& operator-=(X&& a, const Y& b) {
    return detail::update(std::forward<X>(a), a - b);
}

template <dense_operand X, elementwise_operand Y>
X&& operator*=(X&& a, const Y& b) {
    return detail::update(std::forward<X>(a), a * b);
}

template <dense_operand X, elementwise_operand Y>
X&& operator/=(X&& a, const Y& b) {
    return detail::update(std::forward<X>(a), a / b);
}

}  // namespace weft
