#pragma once

#include <weft/detail/io/npy_header.hpp>
#include <weft/detail/io/special_values.hpp>
#include <weft/detail/schedule/transfer.hpp>

#include <cmath>
#include <cstring>
#include <utility>

// From the element types of .npy files to the one asked for.

namespace weft::detail {

struct npy_type {
    element_type element;
    bool is_swapped = false;
};

inline npy_type parse_npy_type(std::string_view type, std::string_view origin) {
    const bool has_mark = type.find_first_of("<>|=") == 0;
    const std::string_view code = type.substr(has_mark ? 1 : 0);
    const bool is_swapped = type.find_first_of("<>") == 0 && type.front() != native_order_mark;
    for (const element_type known :
         {type_of<bool>, type_of<std::int8_t>, type_of<std::int16_t>, type_of<std::int32_t>, type_of<int64_t>,
          type_of<std::uint8_t>, type_of<std::uint16_t>, type_of<std::uint32_t>, type_of<std::uint64_t>,
          type_of<float16>, type_of<float>, type_of<double>, type_of<std::complex<float>>,
          type_of<std::complex<double>>}) {
        if (npy_type_text(known).substr(1) == code) return {known, is_swapped};
    }
    refuse_file(origin, "its elements are ", excerpt(type),
                "; weft reads bool, integers, float16 to float64, complex64 and complex128");
}

template <class T>
T value_at(const char* bytes) {
    T value{};
    std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
    return value;
}

inline void swap_byte_order(std::span<char> bytes, std::size_t width) {
    const auto swap_each = [bytes](auto swapped) {
        using word_type = decltype(swapped(0));
        for (std::size_t at = 0; at < bytes.size(); at += sizeof(word_type)) {
            const word_type word = swapped(value_at<word_type>(&bytes[at]));
            std::memcpy(&bytes[at], &word, sizeof(word_type));
        }
    };
    if (width == 2) swap_each([](std::uint16_t word) { return __builtin_bswap16(word); });
    if (width == 4) swap_each([](std::uint32_t word) { return __builtin_bswap32(word); });
    if (width == 8) swap_each([](std::uint64_t word) { return __builtin_bswap64(word); });
}

/// Reals are rounded, and nothing overflows. `value` is of T's kind or a lower one.
template <class T, class Stored>
T fitted(Stored value, std::string_view origin) {
    if constexpr (is_complex<Stored>) {
        return {fitted<real_part<T>>(value.real(), origin), fitted<real_part<T>>(value.imag(), origin)};
    } else if constexpr (is_complex<T>) {
        return fitted<real_part<T>>(value, origin);
    } else {
        const auto result = static_cast<T>(value);  // NOLINT(*-signed-char-misuse, cert-str34-c): a number
        bool fits = true;
        if constexpr (integer<T>) {
            fits = std::in_range<T>(value);
        } else if constexpr (is_half<T> || (std::is_floating_point_v<Stored> && sizeof(Stored) > sizeof(T))) {
            fits = has_finite_bits(result) || !has_finite_bits(static_cast<double>(value));
        }
        if (!fits) refuse_file(origin, "the value ", +value, " does not fit ", name_of(type_of<T>));
        return result;
    }
}

template <class T, class First, class... Others>
void convert_from_one_of(const char* bytes, element_type stored, std::span<host_element<T>> out,
                         std::string_view origin) {
    if constexpr (kind_of<First> <= kind_of<T>) {
        for (std::size_t i = 0, count = stored == type_of<First> ? out.size() : 0; i < count; ++i)
            out[i] = fitted<T, as_computed<First>>(value_at<First>(bytes + i * sizeof(First)), origin);
    }
    if constexpr (sizeof...(Others) > 0) convert_from_one_of<T, Others...>(bytes, stored, out, origin);
}

/// `stored` is of T's kind or a lower one, and in the host's byte order. Bools may be converted in place.
template <class T>
void convert_npy_elements(const char* bytes, element_type stored, std::span<host_element<T>> out,
                          std::string_view origin) {
    if (stored.kind == element_kind::boolean) {
        for (std::size_t i = 0; i < out.size(); ++i) out[i] = static_cast<T>(bytes[i] != 0);
    } else {
        convert_from_one_of<T, std::int8_t, std::int16_t, std::int32_t, int64_t, std::uint8_t, std::uint16_t,
                            std::uint32_t, std::uint64_t, float16, float, double, std::complex<float>,
                            std::complex<double>>(bytes, stored, out, origin);
    }
}

}  // namespace weft::detail
