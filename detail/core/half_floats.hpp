#pragma once

#include <weft/detail/core/portability.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

// The two reals of 16 bits. They are storage: each reads as a float, and is rounded to nearest even from any
// number.

namespace weft::detail {

// A format converts between its bits and a float's. `Word` is a uint32_t, or one of the compiler's vectors
// of them, and `Real` has as many floats.

/// IEEE 754's binary16.
struct binary16_format {
    static constexpr int digits = 11;
    static constexpr int max_exponent = 16;

    template <class Real, class Word>
    WEFT_KERNEL_FUNCTION static constexpr Word widened(Word bits) {
        const Word size = bits & 0x7FFFU;
        const Word subnormal = same_bits<Word>(same_bits<Real>(size + one_half) - 0.5F);
        const Word normal = (size << 13U) + other_bias;
        return (bits ^ size) << 16U | (size < 0x400U    ? subnormal
                                       : size < 0x7C00U ? normal
                                                        : normal + other_bias);
    }

    template <class Real, class Word>
    WEFT_KERNEL_FUNCTION static constexpr Word narrowed(Word bits) {
        const Word size = bits & 0x7FFF'FFFFU;
        const Word small = size < least_normal ? size : Word{};
        const Word subnormal = same_bits<Word>(same_bits<Real>(small) + 0.5F) - one_half;
        const Word normal = (size - other_bias + 0xFFFU + (size >> 13U & 1U)) >> 13U;
        const Word special = (size > 0x7F80'0000U ? (size >> 13U & 0x3FFU) | 0x200U : Word{}) | 0x7C00U;
        return (bits ^ size) >> 16U | (size < least_normal ? subnormal : size < too_large ? normal : special);
    }

private:
    // As a float's bits. The last digit of 0.5 is worth the least subnormal, so adding 0.5 rounds to those.
    static constexpr std::uint32_t one_half = 0x3F00'0000;
    static constexpr std::uint32_t least_normal = 0x3880'0000;
    static constexpr std::uint32_t too_large = 0x4780'0000;
    static constexpr std::uint32_t other_bias = (127U - 15U) << 23U;
};

/// The upper half of a float.
struct bfloat16_format {
    static constexpr int digits = 8;
    static constexpr int max_exponent = 128;

    template <class Real, class Word>
    WEFT_KERNEL_FUNCTION static constexpr Word widened(Word bits) {
        return bits << 16U;
    }

    /// Rounding a NaN's payload could make it an infinity or a zero.
    template <class Real, class Word>
    WEFT_KERNEL_FUNCTION static constexpr Word narrowed(Word bits) {
        const Word rounded = bits + 0x7FFFU + (bits >> 16U & 1U);
        return ((bits & 0x7FFF'FFFFU) > 0x7F80'0000U ? bits | 0x40'0000U : rounded) >> 16U;
    }
};

/// A float that rounds to 16 bits as the number itself does. The nearest float might be a tie where the
/// number is none, so digits are cut off instead, and the last one kept is set if any of them was.
template <class Number>
WEFT_KERNEL_FUNCTION constexpr float before_narrowing(Number number) {
    if constexpr (std::is_same_v<Number, double>) {
        constexpr std::uint64_t cut =
            (std::uint64_t{1} << 40U) - 1;  // leaves 13, which a subnormal float holds
        const auto bits = same_bits<std::uint64_t>(number);
        return static_cast<float>(same_bits<double>((bits | ((bits & cut) + cut)) & ~cut));
    } else if constexpr (std::is_integral_v<Number> && sizeof(Number) == sizeof(double)) {
        constexpr Number cut = 0x7FF;  // leaves 53, which a double holds
        const bool is_exact = number / (Number{1} << 53U) == 0;
        const Number kept = (number & ~cut) | ((number & cut) == 0 ? 0 : cut + 1);
        return before_narrowing(static_cast<double>(is_exact ? number : kept));
    } else if constexpr (std::is_integral_v<Number> && sizeof(Number) == sizeof(float)) {
        return before_narrowing(static_cast<double>(number));
    } else {
        return static_cast<float>(number);
    }
}

template <class Number>
concept narrowable = std::is_arithmetic_v<Number> && sizeof(Number) <= sizeof(double);

namespace shell {

template <int Digits>
class half_float {
public:
    using format = std::conditional_t<Digits == binary16_format::digits, binary16_format, bfloat16_format>;

    half_float() = default;

    // NOLINTBEGIN(*-explicit-*)
    template <narrowable Number>
    WEFT_KERNEL_FUNCTION constexpr half_float(Number number) : bits_(narrowed(before_narrowing(number))) {}

    template <int Other>
    WEFT_KERNEL_FUNCTION explicit constexpr half_float(half_float<Other> other) : bits_(narrowed(other)) {}

    WEFT_KERNEL_FUNCTION constexpr operator float() const {
        if constexpr (Digits == binary16_format::digits) {
            if (!__builtin_is_constant_evaluated()) return widened_at_run_time();
        }
        return same_bits<float>(format::template widened<float>(std::uint32_t{bits_}));
    }
    // NOLINTEND(*-explicit-*)

    WEFT_KERNEL_FUNCTION static constexpr half_float from_bits(std::uint16_t bits) {
        return same_bits<half_float>(bits);
    }

    [[nodiscard]] WEFT_KERNEL_FUNCTION constexpr std::uint16_t bits() const { return bits_; }

    WEFT_KERNEL_FUNCTION constexpr half_float& operator+=(float other) { return *this = *this + other; }
    WEFT_KERNEL_FUNCTION constexpr half_float& operator-=(float other) { return *this = *this - other; }
    WEFT_KERNEL_FUNCTION constexpr half_float& operator*=(float other) { return *this = *this * other; }
    WEFT_KERNEL_FUNCTION constexpr half_float& operator/=(float other) { return *this = *this / other; }

private:
    [[nodiscard]] WEFT_KERNEL_FUNCTION float widened_at_run_time() const {
#if defined(__CUDA_ARCH__)
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits_));
        return value;
#elif defined(__F16C__)
        float value = 0;
        asm("vcvtph2ps %1, %0" : "=x"(value) : "x"(same_bits<float>(std::uint32_t{bits_})));
        return value;
#else
        return same_bits<float>(format::template widened<float>(std::uint32_t{bits_}));
#endif
    }

    WEFT_KERNEL_FUNCTION static constexpr std::uint16_t narrowed(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        if (!__builtin_is_constant_evaluated()) return narrowed_on_gpu(value);
#endif
        return static_cast<std::uint16_t>(format::template narrowed<float>(same_bits<std::uint32_t>(value)));
    }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    __device__ __forceinline__ static std::uint16_t narrowed_on_gpu(float value) {
        std::uint16_t bits;
        if constexpr (Digits == binary16_format::digits) {
            asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        } else {
            asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        }
        return bits;
    }
#endif

    std::uint16_t bits_;
};

}  // namespace shell
}  // namespace weft::detail

namespace weft {

/// IEEE 754's binary16: 11 binary digits, up to 65,504.
using float16 = detail::shell::half_float<detail::binary16_format::digits>;

/// 8 binary digits, with the range of a float.
using bfloat16 = detail::shell::half_float<detail::bfloat16_format::digits>;

namespace detail {

template <class T>
inline constexpr bool is_half = false;

template <int Digits>
inline constexpr bool is_half<shell::half_float<Digits>> = true;

/// The type that an element reads as, and that arithmetic on it is in.
template <class T>
using as_computed = std::conditional_t<is_half<T>, float, T>;

}  // namespace detail
}  // namespace weft

template <int Digits>  // NOLINTNEXTLINE(cert-dcl58-cpp): the standard allows it for a program's own type
class std::numeric_limits<weft::detail::shell::half_float<Digits>> : public std::numeric_limits<float> {
    using type = weft::detail::shell::half_float<Digits>;
    static constexpr bool is_binary16 = std::is_same_v<type, weft::float16>;

    static constexpr type of_bits(int bits) { return type::from_bits(static_cast<std::uint16_t>(bits)); }
    static constexpr type two_to(int power) { return of_bits((max_exponent - 1 + power) << (Digits - 1)); }

public:
    static constexpr bool is_iec559 = is_binary16;
    static constexpr int digits = Digits;
    static constexpr int digits10 = is_binary16 ? 3 : 2;
    static constexpr int max_digits10 = is_binary16 ? 5 : 4;
    static constexpr int max_exponent = type::format::max_exponent;
    static constexpr int min_exponent = 3 - max_exponent;
    static constexpr int max_exponent10 = is_binary16 ? 4 : 38;
    static constexpr int min_exponent10 = is_binary16 ? -4 : -37;

    static constexpr type denorm_min() noexcept { return of_bits(1); }
    static constexpr type min() noexcept { return two_to(min_exponent - 1); }
    static constexpr type epsilon() noexcept { return two_to(1 - Digits); }
    static constexpr type round_error() noexcept { return two_to(-1); }
    static constexpr type infinity() noexcept { return two_to(max_exponent); }
    static constexpr type max() noexcept { return of_bits(infinity().bits() - 1); }
    static constexpr type lowest() noexcept { return of_bits(max().bits() | 0x8000); }
    static constexpr type quiet_NaN() noexcept { return of_bits(infinity().bits() | 1 << (Digits - 2)); }
    static constexpr type signaling_NaN() noexcept { return of_bits(infinity().bits() | 1); }
};
