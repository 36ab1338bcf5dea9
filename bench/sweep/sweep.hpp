#pragma once

// What the statements of draw.py call. They run on the default back end.

#include <weft/weft.hpp>

#include <array>
#include <complex>
#include <functional>
#include <initializer_list>
#include <string>

namespace bench::sweep {

using std::int64_t;
// NOLINTNEXTLINE(misc-unused-using-decls)
using weft::cast, weft::iota, weft::keepdims, weft::none, weft::permute, weft::slice;

using position = std::array<int64_t, 4>;
using number = std::complex<double>;

struct outcome {
    std::string label;
    double bytes_per_second = 0;
};

bool add_statement(int seed, outcome (*measure)());

/// From -5 to 5, so that products fit a byte and sums are exact.
template <class T>
number element(int64_t array, int64_t place) {
    return static_cast<double>((place * 7 + place / 13 + array) % 11 - 5);
}

/// Of `element`s in row-major order.
template <class T>
weft::vector<T> filled_line(int64_t array, int64_t count);

template <class T, class... Extents>
weft::view<const T, sizeof...(Extents)> filled(int64_t array, Extents... extents) {
    const weft::vector<T> line = filled_line<T>(array, (int64_t{1} * ... * extents));
    return reshape(line, extents...);
}

int64_t place_of(const position& at, std::initializer_list<int64_t> shape);

number sum_along(position at, std::size_t axis, int64_t count, number (*term)(position));

/// Times a statement, and then compares some of its result's elements with what is `expected`.
outcome measured(const char* label, int64_t least_bytes, std::span<const int64_t> shape,
                 const std::function<void()>& run, const std::function<number(int64_t)>& found,
                 number (*expected)(position));

template <class Result>
outcome measured(const char* label, int64_t least_bytes, Result& out, const std::function<void()>& run,
                 number (*expected)(position)) {
    const auto line = reshape(out, -1);
    const auto found = [&](int64_t place) {
        if constexpr (std::is_same_v<typename Result::value_type, number>) {
            return line.at(place);
        } else {
            return number(static_cast<double>(line.at(place)));
        }
    };
    return measured(label, least_bytes, out.shape(), run, found, expected);
}

}  // namespace bench::sweep
