#include <complex>

#include "support/functions.hpp"

// Zeros of both signs, infinities and NaN in either part. The C library follows Annex G of its standard.

namespace complex_special_values {

template <class R>
constexpr R inf = std::numeric_limits<R>::infinity();

template <class R>
constexpr R nan = std::numeric_limits<R>::quiet_NaN();

/// Every pair of NaN and these sizes with either sign.
template <class R>
std::vector<std::complex<R>> grid_of(std::initializer_list<R> sizes) {
    std::vector<R> parts{nan<R>};
    for (const R size : sizes) parts.insert(parts.end(), {size, -size});
    std::vector<std::complex<R>> grid;
    for (const R x : parts) {
        for (const R y : parts) grid.emplace_back(x, y);
    }
    return grid;
}

template <class R>
std::vector<std::complex<R>> whole_grid() {
    return grid_of<R>(
        {0, 1, 2.5, std::numeric_limits<R>::denorm_min(), std::numeric_limits<R>::max(), inf<R>});
}

/// Part by part, with the sign of zero, but not that of NaN.
template <class R>
bool agrees(std::complex<R> actual, std::complex<R> expected) {
    using limits = std::numeric_limits<R>;
    const auto size_of = [](R part) { return std::isfinite(part) ? std::abs(part) : 0; };
    const R size = std::max(size_of(expected.real()), size_of(expected.imag()));
    const auto part_agrees = [&](R found, R wanted) {
        if (std::isnan(wanted)) return std::isnan(found);
        return std::signbit(found) == std::signbit(wanted) &&
               (found == wanted ||
                std::abs(found - wanted) <= 16 * limits::epsilon() * size + limits::denorm_min());
    };
    return part_agrees(actual.real(), expected.real()) && part_agrees(actual.imag(), expected.imag());
}

/// Takes from `actual` the signs that Annex G leaves open in `function(z)`.
template <class R>
std::complex<R> with_open_signs(std::string_view function, std::complex<R> z, std::complex<R> expected,
                                std::complex<R> actual) {
    const R x = z.real();
    const R y = z.imag();
    const auto is = [&](std::string_view name) { return function.substr(0, function.find('(')) == name; };
    const auto on_axis = [](R u, R v) { return u == 0 && !std::isfinite(v); };
    const auto far_out = [](R u, R v) { return std::isinf(u) && !std::isfinite(v); };
    const bool real_is_open = ((is("exp") || is("sinh")) && far_out(x, y)) || (is("sinh") && on_axis(x, y)) ||
                              (is("tan") && far_out(y, x)) ||
                              ((is("asinh") || is("atanh")) && std::isnan(x) && std::isinf(y));
    const bool imag_is_open = ((is("exp") || is("expm1") || is("tanh")) && far_out(x, y)) ||
                              (is("sin") && (on_axis(y, x) || far_out(y, x))) ||
                              (is("cosh") && (on_axis(x, y) || (std::isnan(x) && y == 0))) ||
                              (is("cos") && (on_axis(y, x) || (std::isnan(y) && x == 0))) ||
                              ((is("sqrt") || is("asin") || is("acos")) && std::isinf(x) && std::isnan(y)) ||
                              (is("atan") && std::isinf(x) && std::isnan(y)) ||
                              (is("acosh") && x == 0 && std::isnan(y));
    return {real_is_open ? std::copysign(expected.real(), actual.real()) : expected.real(),
            imag_is_open ? std::copysign(expected.imag(), actual.imag()) : expected.imag()};
}

/// Unlike `check_functions`, it keeps the operands' signs of zero, and compares each part.
template <class T, class... Cases>
void check_parts(const std::vector<T>& xs, const std::vector<T>& ys, const Cases&... cases) {
    const vec<T> x(xs);
    const vec<T> y(ys);
    mat<T> results(sizeof...(Cases), std::ssize(xs));
    [&]<std::size_t... I>(std::index_sequence<I...>) {
        outputs(results(I, weft::all)...) = std::make_tuple(cases.ours(x, y)...);
    }(std::index_sequence_for<Cases...>{});

    const std::vector<T> found = to_host(results);
    std::size_t next = 0;
    const auto check_one = [&](const auto& tested) {
        for (std::size_t i = 0; i < xs.size(); ++i) {
            const T actual = found[next++];
            const T expected = with_open_signs(tested.name, xs[i], T(tested.plain(xs[i], ys[i])), actual);
            CAPTURE(tested.name, xs[i], ys[i], actual, expected);
            CHECK(agrees(actual, expected));
        }
    };
    (check_one(cases), ...);
}

/// Smith's method, as NumPy has it.
template <class R>
std::complex<R> numpy_quotient(std::complex<R> a, std::complex<R> b) {
    if (b == R{0}) return {a.real() / std::abs(b), a.imag() / std::abs(b)};
    if (std::abs(b.real()) < std::abs(b.imag()))
        return numpy_quotient<R>({a.imag(), -a.real()}, {b.imag(), -b.real()});
    const R ratio = b.imag() / b.real();
    const R size = b.real() + b.imag() * ratio;
    return {(a.real() + a.imag() * ratio) / size, (a.imag() - a.real() * ratio) / size};
}

TEMPLATE_TEST_CASE("complex functions give the special values of Annex G", "", float, double) {
    const auto grid = whole_grid<TestType>();
    check_parts(grid, grid, AS_IN_STD(exp), AS_IN_STD(log), AS_IN_STD(sqrt), AS_IN_STD(sin), AS_IN_STD(cos),
                AS_IN_STD(tan), AS_IN_STD(sinh), AS_IN_STD(cosh), AS_IN_STD(tanh), AS_IN_STD(asin),
                AS_IN_STD(acos), AS_IN_STD(atan), AS_IN_STD(asinh), AS_IN_STD(acosh), AS_IN_STD(atanh),
                AS_IN_STD(abs));
}

TEMPLATE_TEST_CASE("complex products and quotients have NumPy's zeros and infinities", "", float, double) {
    using R = TestType;
    using T = std::complex<R>;
    const auto grid = grid_of<R>({0, 1, 2, inf<R>});
    std::vector<T> xs;
    std::vector<T> ys;
    for (const T x : grid) {
        xs.insert(xs.end(), grid.size(), x);
        ys.insert(ys.end(), grid.begin(), grid.end());
    }
    const auto products = to_host(vec<T>(xs) * vec<T>(ys));
    const auto quotients = to_host(vec<T>(xs) / vec<T>(ys));
    for (std::size_t i = 0; i < xs.size(); ++i) {
        const T x = xs[i];
        const T y = ys[i];
        const T quotient = numpy_quotient(x, y);
        CAPTURE(x, y, products[i], quotients[i], quotient);
        CHECK(agrees(products[i], T{x.real() * y.real() - x.imag() * y.imag(),
                                    x.real() * y.imag() + x.imag() * y.real()}));
        if (quotient == quotient) CHECK(agrees(quotients[i], quotient));
    }

    // A partial product that only overflows cancels neither an infinity nor another such product into NaN.
    const R most = std::numeric_limits<R>::max();
    const R least = std::numeric_limits<R>::denorm_min();
    CHECK(to_host(vec<T>{{4, 1}, {most, least}, {4, 4}} *
                  vec<T>{{most, inf<R>}, {most, inf<R>}, {most, most}}) ==
          std::vector<T>{{-inf<R>, inf<R>}, {-inf<R>, inf<R>}, {0, inf<R>}});
}

TEMPLATE_TEST_CASE("functions that Annex G leaves out follow those that it lists", "", float, double) {
    using R = TestType;
    using T = std::complex<R>;
    auto grid = whole_grid<R>();
    std::erase_if(grid, [](T z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); });
    check_parts(grid, grid, FUNCTION(expm1(x), std::exp(x) - R{1}), FUNCTION(log1p(x), std::log(x + R{1})));

    const vec<T> z{{inf<R>, -1}, {-inf<R>, 1}, {nan<R>, -inf<R>}, {-0.0, -0.0}};
    const auto check = [](const std::vector<T>& actual, const std::vector<T>& expected) {
        CAPTURE(actual, expected);
        CHECK(std::ranges::equal(actual, expected, agrees<R>));
    };
    check(to_host(sign(z)), {{1, 0}, {-1, 0}, {0, -1}, {0, 0}});
    check(to_host(sigmoid(z)), {{1, -0.0}, {0, 0}, {nan<R>, nan<R>}, {0.5, -0.0}});
    const auto sizes = [&](R exponent) { return to_host(abs(pow(z, exponent))); };
    CHECK(sizes(0) == std::vector<R>(4, 1));
    CHECK(sizes(0.5) == std::vector<R>{inf<R>, inf<R>, inf<R>, 0});
    CHECK(sizes(-1) == std::vector<R>{0, 0, 0, inf<R>});
}

}  // namespace complex_special_values
