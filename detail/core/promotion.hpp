#pragma once

#include <weft/detail/core/element.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// The narrowest type that holds every value of a signed and an unsigned integer type.
template <class Signed, class Unsigned>
constexpr auto promote_mixed_signs() {
    if constexpr (sizeof(Signed) > sizeof(Unsigned)) {
        return Signed{};
    } else if constexpr (sizeof(Unsigned) == 1) {
        return std::int16_t{};
    } else if constexpr (sizeof(Unsigned) == 2) {
        return std::int32_t{};
    } else {
        return std::conditional_t<sizeof(Unsigned) == 4, std::int64_t, double>{};
    }
}

template <class A, class B>
constexpr auto promote() {
    if constexpr (is_complex<A> || is_complex<B>) {
        return std::complex<decltype(promote<real_part<A>, real_part<B>>())>{};
    } else if constexpr (kind_of<A> != kind_of<B>) {
        return std::conditional_t<(kind_of<A> > kind_of<B>), A, B>{};
    } else if constexpr (std::is_signed_v<A> == std::is_signed_v<B>) {
        return std::conditional_t<(sizeof(A) >= sizeof(B)), A, B>{};
    } else if constexpr (std::is_signed_v<A>) {
        return promote_mixed_signs<A, B>();
    } else {
        return promote_mixed_signs<B, A>();
    }
}

/// Two arrays: as NumPy 2, except that integers meeting a floating array take its type, and 16-bit reals
/// count as floats.
template <class A, class B>
using promoted = decltype(promote<as_computed<A>, as_computed<B>>());

template <class First, class... Rest>
auto promoted_together() {
    if constexpr (sizeof...(Rest) == 0) {
        return as_computed<First>{};
    } else {
        return promoted<First, decltype(promoted_together<Rest...>())>{};
    }
}

/// Integers become doubles.
template <class T>
using as_floating = std::conditional_t<std::is_integral_v<T>, double, as_computed<T>>;

/// An array of T and a C++ scalar: the array's type, unless the scalar is of a higher kind.
template <class T, class Scalar>
using promoted_by_scalar = std::conditional_t<
    (kind_of<Scalar> <= kind_of<T>), as_computed<T>,
    std::conditional_t<is_complex<Scalar>, std::complex<as_floating<real_part<T>>>,
                       std::conditional_t<std::is_integral_v<Scalar>, std::int64_t, double>>>;

/// Sums of integers are 64 bits wide.
template <class T>
using as_total =
    std::conditional_t<!std::is_integral_v<T>, as_computed<T>,
                       std::conditional_t<integer<T> && std::is_unsigned_v<T>, std::uint64_t, std::int64_t>>;

/// Bools become bytes, for the operations that count.
template <class T>
using as_number = std::conditional_t<std::same_as<T, bool>, std::int8_t, T>;

}  // namespace weft::detail
