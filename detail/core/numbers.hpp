#pragma once

#include <weft/detail/core/half_floats.hpp>
#include <weft/detail/core/integer.hpp>

#include <complex>
#include <type_traits>
#include <utility>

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

/// A total with more range than its type. Each reduction in scaled_totals.hpp says what the parts hold. On
/// the CPU a part may be a vector of reals.
template <class P, int Parts = 4>
struct scaled_total {
    P x;
    P y;
    P z;
    P w;
};

template <class P>
struct scaled_total<P, 2> {
    P x;
    P y;
};

/// One of the compiler's vectors.
template <class T>
concept vector_of_reals = std::is_floating_point_v<std::remove_reference_t<decltype(std::declval<T&>()[0])>>;

template <class T>
concept vector_of_integers = !std::is_class_v<T> && !std::is_pointer_v<T> &&
                             std::is_integral_v<std::remove_reference_t<decltype(std::declval<T&>()[0])>>;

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
inline constexpr int scaled_parts = 0;

template <class P, int Parts>
inline constexpr int scaled_parts<scaled_total<P, Parts>> = Parts;

template <class T>
inline constexpr bool is_scaled = scaled_parts<T> != 0;

template <class T>
struct parts_of {
    using part = real_part<T>;
    using real = part;
};

template <vector_of_reals V>
struct parts_of<V> {
    using part = V;
    using real = std::remove_reference_t<decltype(std::declval<V&>()[0])>;
};

template <vector_of_reals V>
struct parts_of<complex_number<V>> : parts_of<V> {};

template <class P, int Parts>
struct parts_of<scaled_total<P, Parts>> : parts_of<P> {};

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
constexpr To convert_scalar(const From& value) {
    if constexpr (is_complex<To> && !is_complex<From>) {
        return To(static_cast<real_part<To>>(value));
    } else {
        return static_cast<To>(value);
    }
}

}  // namespace weft::detail
