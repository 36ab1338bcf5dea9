#pragma once

#include <weft/ops/generators.hpp>
#include <weft/ops/parts.hpp>

#include <cstdint>

// Random values are a function of the seed and the position in row-major order, so every read gives the same.

namespace weft {
namespace detail {

/// SplitMix64 (Steele, Lea and Flood, 2014): output `b` of the sequence that starts from state `a`.
struct random_bits_operation {
    static constexpr std::string_view name = "random_bits";
    static constexpr int cost = 12;
    // clang-format off
    WEFT_FORM(unsigned_integers,
        U bits = a + ((U)b + 1) * 0x9E3779B97F4A7C15UL;
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9UL;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EBUL;
        return bits ^ bits >> 31;)
    // clang-format on
};

/// The top bits of `b` as a fraction of `a`'s type. Nothing rounds, so every back end agrees.
struct fraction_operation {
    static constexpr std::string_view name = "fraction";
    static constexpr int cost = 2;
    // clang-format off
    WEFT_FORM(reals,
        const int digits = sizeof(T) == 4 ? 24 : 53;
        return (T)(int64_t)(b >> (64 - digits)) * ((T)1 / (T)((int64_t)1 << digits));)
    // clang-format on
};

/// Box and Muller's transform of two fractions, for variance `c`.
struct gaussian_operation {
    static constexpr std::string_view name = "gaussian";
    static constexpr int cost = 40;

    template <class T>
    static constexpr bool is_approximate = true;

    // clang-format off
    WEFT_FORM(reals,
        const T cosine = cos((T)6.283185307179586 * b);
        return copysign(sqrt(-2 * c * log(1 - a) * cosine * cosine), cosine);)
    // clang-format on
};

/// Each seed has several unrelated streams.
template <class R, class Positions>
auto fractions(std::uint64_t seed, int stream, const Positions& position) {
    const std::uint64_t state = random_bits_operation::apply(seed, stream);
    return elementwise_as_given<fraction_operation>(
        R{}, elementwise_as_given<random_bits_operation>(state, position));
}

/// `part(0)`, or for a complex type `part(0) + i * part(1)`.
template <class T, class Part>
auto from_parts(const Part& part) {
    static_assert(kind_of<T> >= element_kind::real,
                  "Random values are real or complex: scale and cast them for integers.");
    static_assert(!is_half<T>, "Random values have 32 bits or more: draw floats, and assign or cast them.");
    if constexpr (is_complex<T>) {
        return elementwise<complex_operation>(part(0), part(1));
    } else {
        return part(0);
    }
}

}  // namespace detail

/// In [0, 1), as is each part of a complex one.
template <array_element T, detail::integer Seed, class... Extents>
    requires detail::shape_arguments<Extents...>
auto uniform(Seed seed, const Extents&... shape) {
    const auto position = detail::positions("uniform", shape...);
    return detail::from_parts<T>([&](int part) {
        return detail::fractions<detail::real_part<T>>(static_cast<std::uint64_t>(seed), part, position);
    });
}

/// With mean 0 and variance 1. The parts of a complex one have half each.
template <array_element T, detail::integer Seed, class... Extents>
    requires detail::shape_arguments<Extents...>
auto normal(Seed seed, const Extents&... shape) {
    using R = detail::real_part<T>;
    const auto position = detail::positions("normal", shape...);
    const auto stream = [&](int number) {
        return detail::fractions<R>(static_cast<std::uint64_t>(seed), number, position);
    };
    return detail::from_parts<T>([&](int part) {
        return detail::elementwise_as_given<detail::gaussian_operation>(
            stream(2 + 2 * part), stream(3 + 2 * part), R{1} / (detail::is_complex<T> ? 2 : 1));
    });
}

}  // namespace weft
