#include <complex>

#include "support/functions.hpp"

namespace {

using c32 = std::complex<float>;
using c64 = std::complex<double>;

static_assert(
    std::is_same_v<decltype(std::declval<vec<c32>>() + std::declval<vec<double>>())::value_type, c64>);
static_assert(
    std::is_same_v<decltype(std::declval<vec<c32>>() + std::declval<vec<int64_t>>())::value_type, c32>);
static_assert(std::is_same_v<decltype(std::declval<vec<float>>() * c64{})::value_type, c32>);
static_assert(std::is_same_v<decltype(std::declval<vec<int>>() * c32{})::value_type, c64>);
static_assert(std::is_same_v<decltype(abs(std::declval<vec<c32>>()))::value_type, float>);

/// Each quadrant, near 0, near the axes and the branch points, and far out.
template <class T>
std::vector<T> awkward_complexes(int64_t shift) {
    const std::vector<c64> values{{0.3, 0.4},  {-1.5, 2},  {-0.7, -0.2}, {2, -3},   {1e-6, 2e-6},
                                  {0.5, 0},    {-4, 1e-9}, {4, -1e-9},   {1, 1e-5}, {1e-5, 0.9},
                                  {-1e-3, -3}, {25, 0.5},  {0.25, -25}};
    return reference::tabulate<T>(13, [&](int64_t i) { return reference::at(values, (i + shift) % 13); });
}

}  // namespace

TEMPLATE_TEST_CASE("the functions of complex numbers agree with the C++ library", "", c32, c64) {
    using wide = std::complex<long double>;
    const auto xs = awkward_complexes<TestType>(0);
    const auto ys = awkward_complexes<TestType>(3);
    const double tolerance = 16 * std::numeric_limits<typename TestType::value_type>::epsilon();
    check_functions<TestType, wide>(xs, ys, tolerance, FUNCTION(-x * y - x, -x * y - x),
                                    FUNCTION(x / y, x / y), AS_IN_STD(abs), AS_IN_STD(conj), AS_IN_STD(real),
                                    AS_IN_STD(imag), AS_IN_STD(sqrt), AS_IN_STD(exp),
                                    FUNCTION(sign(x), x / std::abs(x)), FUNCTION(pow(x, 3), x * x * x),
                                    FUNCTION(expm1(x), 2.0L * std::exp(x / 2.0L) * std::sinh(x / 2.0L)),
                                    FUNCTION(log1p(x), 2.0L * std::atanh(x / (x + 2.0L))));
    check_functions<TestType, wide>(
        xs, ys, tolerance, AS_IN_STD(sin), AS_IN_STD(cos), AS_IN_STD(tan), AS_IN_STD(sinh), AS_IN_STD(cosh),
        AS_IN_STD(tanh), AS_IN_STD(asin), AS_IN_STD(acos), AS_IN_STD(atan), AS_IN_STD(asinh),
        AS_IN_STD(acosh), AS_IN_STD(atanh), FUNCTION(square(x), x * x),
        FUNCTION(log10(4 * x), std::log10(4.0L * x)),
        FUNCTION(log2(4 * x), std::log(4.0L * x) / std::log(2.0L)), FUNCTION(log(4 * x), std::log(4.0L * x)),
        FUNCTION(pow(x, y / 32), std::pow(x, y / 32.0L)));
}

TEMPLATE_TEST_CASE("complex functions hold near the limits of the range", "", c32, c64) {
    using R = typename TestType::value_type;
    using wide = std::complex<long double>;
    using limits = std::numeric_limits<R>;
    const R most = limits::max();
    const R least = limits::denorm_min();
    const R past_exp = std::log(most) + R{0.25};
    const auto check = [](const std::vector<TestType>& xs, const auto&... cases) {
        check_functions<TestType, wide>(xs, xs, 16 * limits::epsilon(), cases...);
    };
    check({{most, most},
           {-most, 1},
           {least, -3 * least},
           {1, least},
           {least, 1},
           {2, -most},
           {static_cast<R>(1.0003), static_cast<R>(3e-4)}},
          AS_IN_STD(log), AS_IN_STD(sqrt), AS_IN_STD(asin), AS_IN_STD(acos), AS_IN_STD(atan),
          FUNCTION(x / y, x / y), FUNCTION(sign(x), x / std::abs(x)));
    const R root = std::sqrt(most);
    check({{static_cast<R>(1.03) * root, static_cast<R>(0.38) * root},
           {static_cast<R>(0.38) * root, static_cast<R>(1.03) * root}},
          FUNCTION(x * y, x * y), FUNCTION(pow(x, 2), x * x), FUNCTION(fma(x, y, x), x * y + x));
    check({{past_exp, static_cast<R>(0.8)}, {past_exp, static_cast<R>(-2.4)}, {-50, 1}, {-500, 1}},
          AS_IN_STD(exp), FUNCTION(sigmoid(x), 1.0L / (1.0L + std::exp(-x))));
}

TEST_CASE("a quotient keeps its one finite part") {
    const c64 found = to_host(vec<c64>{{-600, -7e307}} / vec<c64>{{-0.25, -0x1p-1073}})[0];
    CHECK(std::abs(found.real() - 2400) < 1e-9);
    CHECK(std::isinf(found.imag()));
}

TEST_CASE("complex numbers at the edges") {
    const vec<c64> z{{-4, 0.0}, {-4, -0.0}, {0, 0}, {1e200, 1e200}};
    CHECK(to_host(sqrt(z)(slice(0, 3))) == std::vector<c64>{{0, 2}, {0, -2}, {0, 0}});
    CHECK(to_host(sqrt(vec<c64>{{0x1p-1074, 0}, {0, 0x1p-1073}})) ==
          std::vector<c64>{{0x1p-537, 0}, {0x1p-537, 0x1p-537}});
    CHECK((z / z).at(3) == c64{1, 0});
    CHECK(to_host(isnan(z / z) || z == -4 || isinf(z * z)) == std::vector<bool>(4, true));
    CHECK(to_host(round(vec<c32>{{0.5, 1.5}})) == std::vector<c32>{{0, 2}});
}

TEST_CASE("complex numbers convert, reduce and print") {
    const vec<c32> z{{1, 2}, {0, -3}, {0, 0}};
    CHECK(to_host(vec<c64>(z + vec<int>{1, 2, 3})) == std::vector<c64>{{2, 2}, {2, -3}, {3, 0}});
    CHECK(to_host(weft::cast<int>(z) + 2 * weft::cast<bool>(z)) == std::vector<int64_t>{3, 2, 0});
    CHECK(item(dot(z, z + 1)) == c32{15, 1});
    CHECK(item(prod(z + 1) + 3 * mean(3 * z)) == c32{11, -7});
    CHECK(item(norm(vec<c32>{{1, 2}, {-2, 4}})) == 5);
    CHECK(to_host(cumsum(z)) == std::vector<c32>{{1, 2}, {1, -1}, {1, -1}});

    std::ostringstream out;
    out << z;
    CHECK(out.str() == "[(1,2), (0,-3), (0,0)]");
}

TEST_CASE("sparse matrices multiply complex operands") {
    const mat<c32> X{{{1, 1}, {2, 0}}, {{0, 1}, {0, 0}}};
    const weft::csr<float, B> real_matrix(1, 2, {0, 2}, {0, 1}, {2, 3});
    const weft::csr<c32, B> complex_matrix(1, 2, {0, 3}, {1, 0, 1}, std::vector<c32>{{0, 1}, {1, 0}, {0, 2}});
    CHECK(to_host(matmul(real_matrix, X)) == std::vector<c32>{{2, 5}, {4, 0}});
    CHECK(to_host(matmul(complex_matrix, X(weft::all, 0))) == std::vector<c32>{{-2, 1}});
}
