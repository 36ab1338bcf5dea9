#pragma once

#include <weft/detail/core/element.hpp>
#include <weft/detail/io/line_reader.hpp>
#include <weft/detail/io/special_values.hpp>

#include <charconv>
#include <limits>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>

namespace weft::detail {

/// std::from_chars on a whole word, which may start with a plus sign.
template <class T>
std::errc parse_word(std::string_view word, T& value) {
    if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
    const auto [end, status] = std::from_chars(word.data(), word.data() + word.size(), value);
    return end == word.data() + word.size() ? status : std::errc::invalid_argument;
}

/// Whether a number that is out of range is too small, and not too large.
inline bool underflows(std::string_view word) {
    const std::string_view digits = word.substr(0, word.find_first_of("eE"));
    const auto magnitude = static_cast<int64_t>(smaller(digits.find('.'), digits.size())) -
                           static_cast<int64_t>(digits.find_first_of("123456789"));
    if (digits.size() == word.size()) return magnitude < 0;
    const std::string_view power = word.substr(digits.size() + 1);
    int64_t exponent = 0;
    return parse_word(power, exponent) == std::errc{} ? exponent < -magnitude : power.starts_with('-');
}

/// Values too small for T become 0, as they do in arithmetic.
template <class T>
std::errc parse_flushing_to_zero(std::string_view word, T& value) {
    const std::errc status = parse_word(word, value);
    if (status != std::errc::result_out_of_range || !underflows(word)) return status;
    value = word.starts_with('-') ? -T{0} : T{0};
    return {};
}

/// Fortran may write D for an exponent's E, and leaves the letter out before three digits: 0.1-100.
[[gnu::noinline]] inline std::string without_fortran_exponent(std::string_view word) {
    std::string respelled(word);
    const std::size_t sign = word.find_last_of("+-");
    if (const std::size_t letter = word.find_first_of("dD"); letter != std::string_view::npos) {
        respelled[letter] = 'e';
    } else if (sign < word.size() && word.size() - sign == 4 && word.find('.') < sign) {
        respelled.insert(sign, 1, 'e');
    }
    return respelled;
}

template <class T>
std::errc parse_real(std::string_view word, T& value) {
    const std::errc status = parse_flushing_to_zero(word, value);
    if (status != std::errc::invalid_argument) return status;
    return parse_flushing_to_zero(without_fortran_exponent(word), value);
}

/// A whole number in a real's notation, as R writes 1e+05. Its digits are moved, so none is lost to rounding.
template <class T>
[[gnu::noinline]] std::errc parse_whole_real(std::string_view word, T& value) {
    if (double unused = 0; parse_real(word, unused) == std::errc::invalid_argument ||
                           word.find_first_of("nN") != std::string_view::npos)  // inf and nan
        return std::errc::invalid_argument;
    const std::string real = word.find_first_of("eE") == std::string_view::npos
                                 ? without_fortran_exponent(word)
                                 : std::string(word);
    const std::size_t letter = smaller(real.find_first_of("eE"), real.size());
    std::string digits = real.substr(0, letter);
    auto point = static_cast<int64_t>(smaller(digits.find('.'), digits.size()));
    std::erase(digits, '.');
    const std::size_t first = digits.find_first_of("123456789");
    if (first == std::string::npos) return parse_word("0", value);

    int exponent = 0;
    if (letter < real.size() &&
        parse_word(std::string_view(real).substr(letter + 1), exponent) != std::errc{})
        return underflows(real) ? std::errc::invalid_argument : std::errc::result_out_of_range;
    point += exponent;
    if (point <= static_cast<int64_t>(digits.find_last_of("123456789"))) return std::errc::invalid_argument;
    if (point - static_cast<int64_t>(first) > std::numeric_limits<T>::digits10 + 1)
        return std::errc::result_out_of_range;
    digits.resize(static_cast<std::size_t>(point), '0');
    return parse_word(digits, value);
}

template <class T>
    requires is_half<T>
std::errc parse_real(std::string_view word, T& value) {
    double wide = 0;
    const std::errc status = parse_real(word, wide);
    value = wide;
    return status == std::errc{} && has_finite_bits(wide) && !has_finite_bits(value)
               ? std::errc::result_out_of_range
               : status;
}

/// The next word as a number. `what` names it in errors.
template <class T>
T read_number(line_reader& in, std::string_view what) {
    const std::string_view word = in.word(what);
    T value{};
    std::errc status{};
    if constexpr (kind_of<T> == element_kind::real) {
        status = parse_real(word, value);
    } else {
        status = parse_word(word, value);
        if (status == std::errc::invalid_argument) status = parse_whole_real(word, value);
    }
    if (status == std::errc::result_out_of_range)
        in.fail(what, " ", excerpt(word), " does not fit ", name_of(type_of<T>));
    if (status != std::errc{}) {
        in.fail(what, " ", excerpt(word), " is not ",
                kind_of<T> == element_kind::real ? "a number"
                : std::is_signed_v<T>            ? "an integer"
                                                 : "an unsigned integer",
                word.find(',') != std::string_view::npos
                    ? "; numbers take a decimal point, and blanks between them"
                    : "");
    }
    return value;
}

}  // namespace weft::detail
