#pragma once

#include <weft/detail/core/integer.hpp>

#include <complex>
#include <type_traits>

// The compound numbers that kernels compute with. OpenCL programs declare the same layouts and members.

namespace weft::detail {

/// std::complex is host-only to nvcc, so kernels use this in its place.
template <class R>
struct complex_number {
    R x;
    R y;
};

/// An element with its position, for argmin and argmax.
template <class T>
struct ranked {
    T value;
    int64_t index;
};

template <class T>
struct number_traits {
    using real = T;
    using in_graph = T;
    using in_kernel = T;
};

template <class R>
struct number_traits<complex_number<R>> {
    using real = R;
    using in_graph = std::complex<R>;
    using in_kernel = complex_number<R>;
};

template <class R>
struct number_traits<std::complex<R>> : number_traits<complex_number<R>> {};

template <class T>
using real_part = typename number_traits<T>::real;

template <class T>
using in_graph = typename number_traits<T>::in_graph;

template <class T>
using in_kernel = typename number_traits<T>::in_kernel;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, real_part<T>>;

template <class T>
inline constexpr bool is_ranked = false;

template <class T>
inline constexpr bool is_ranked<ranked<T>> = true;

template <class T>
inline constexpr T one{1};

template <class R>
inline constexpr complex_number<R> one<complex_number<R>>{1, 0};

template <class T>
in_kernel<T> to_kernel(const T& value) {
    if constexpr (is_complex<T>) {
        return {value.real(), value.imag()};
    } else {
        return value;
    }
}

/// A static_cast between host values, which also turns any real or integer into a complex number.
template <class To, class From>
To convert_scalar(const From& value) {
    if constexpr (is_complex<To> && !is_complex<From>) {
        return To(static_cast<real_part<To>>(value));
    } else {
        return static_cast<To>(value);
    }
}

}  // namespace weft::detail
