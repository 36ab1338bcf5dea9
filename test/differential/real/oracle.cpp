#include "differential/real/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

namespace real_programs {
namespace {

using real = long double;

bool is_same(real a, real b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

bool is_finite(wide z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

[[noreturn]] void fail(const std::string& what, wide actual, wide expected, const wide_values& from = {}) {
    std::ostringstream message;
    message.precision(18);
    message << what << " gives " << actual << ", for " << expected;
    for (std::size_t i = 0; i < std::min<std::size_t>(from.size(), 4); ++i)
        message << (i == 0 ? ", from " : " and ") << from[i];
    throw mismatch(message.str());
}

/// An infinity is right for whatever may round to it.
bool is_within(format type, real actual, real expected, real error) {
    if (std::isnan(expected) || std::isinf(expected)) return is_same(actual, expected);
    if (std::isinf(actual)) return std::copysign(1.0L, actual) * expected + error >= type.largest();
    return std::abs(actual - expected) <= error + 16 * type.smallest();
}

bool is_within(format type, wide actual, wide expected, real error) {
    return is_within(type, actual.real(), expected.real(), error) &&
           is_within(type, actual.imag(), expected.imag(), error);
}

/// The steps that round as IEEE 754 says.
template <class T>
bool exact_step(const std::string& name, T a, T b, T c, real& result) {
    const auto kept = [](auto value) {
        const volatile auto stored = value;
        return decltype(value){stored};
    };
    const auto either = [&](T chosen) { return std::isnan(a) || std::isnan(b) ? a + b : chosen; };
    const auto remainder = [&] {
        const T rest = std::fmod(a, b);
        return rest == 0 ? std::copysign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;
    };
    const auto gives = [&](const char* step, auto value) {
        return name == step && ((result = value()), true);
    };
    return gives("+", [&] { return a + b; }) || gives("-", [&] { return a - b; }) ||
           gives("*", [&] { return a * b; }) || gives("/", [&] { return a / b; }) || gives("%", remainder) ||
           gives("negate", [&] { return -a; }) || gives("abs", [&] { return std::abs(a); }) ||
           gives("sqrt", [&] { return std::sqrt(a); }) || gives("fma", [&] { return std::fma(a, b, c); }) ||
           gives("floor", [&] { return std::floor(a); }) || gives("round", [&] { return std::rint(a); }) ||
           gives("trunc", [&] { return std::trunc(a); }) ||
           gives("nextafter", [&] { return std::nextafter(a, b); }) ||
           gives("relu", [&] { return a <= 0 ? T{0} : a; }) ||
           gives("where", [&] { return a < b ? c : a; }) ||
           gives("sign", [&] { return std::isnan(a) ? a : static_cast<T>((a > 0) - (a < 0)); }) ||
           gives("minimum", [&] { return either(a < b ? a : b); }) ||
           gives("maximum", [&] { return either(a > b ? a : b); }) || gives("-max", [&] { return a - b; }) ||
           gives("wide*+", [&] { return static_cast<T>(kept(double{a} * double{b}) + double{c}); }) ||
           gives("narrow", [&] { return T{kept(static_cast<float>(a))}; }) ||
           gives("narrow*-", [&] { return T{kept(static_cast<float>(a) * static_cast<float>(b))} - c; });
}

// clang-format off
#define STEP(name, ...) {name, []([[maybe_unused]] V a, [[maybe_unused]] V b, [[maybe_unused]] V c) -> V { return __VA_ARGS__; }}
#define AS_IN_STD(name) STEP(#name, std::name(a))
#define SHARED_STEPS                                                                                   \
    AS_IN_STD(exp), AS_IN_STD(log), AS_IN_STD(sin), AS_IN_STD(cos), AS_IN_STD(tan), AS_IN_STD(sinh),   \
    AS_IN_STD(cosh), AS_IN_STD(tanh), AS_IN_STD(asin), AS_IN_STD(acos), AS_IN_STD(atan),               \
    AS_IN_STD(asinh), AS_IN_STD(acosh), AS_IN_STD(atanh), AS_IN_STD(log10),                            \
    STEP("log2", std::log(a) / std::log(2.0L)),                                                        \
    STEP("sigmoid", std::real(a) < 0 ? std::exp(a) / (1.0L + std::exp(a)) : 1.0L / (1.0L + std::exp(-a)))

real real_step(const std::string& name, real x, real y) {
    using V = real;
    static const std::map<std::string, V (*)(V, V, V)> steps{
        SHARED_STEPS, AS_IN_STD(expm1), AS_IN_STD(log1p), AS_IN_STD(erf), AS_IN_STD(erfc),
        STEP("pow", std::pow(a, b)), STEP("atan2", std::atan2(a, b)), AS_IN_STD(cbrt), STEP("hypot", std::hypot(a, b))};
    return steps.at(name)(x, y, 0);
}

wide complex_step(const std::string& name, wide x, wide y, wide z) {
    using V = wide;
    static const std::map<std::string, V (*)(V, V, V)> steps{
        SHARED_STEPS, AS_IN_STD(sqrt), AS_IN_STD(abs), STEP("negate", -a), STEP("fma", a * b + c),
        STEP("+", a + b), STEP("-", a - b), STEP("*", a * b), STEP("/", a / b),
        STEP("sign", a == 0.0L ? a : a / std::abs(a)),
        STEP("pow", std::exp(b * std::log(a))),
        STEP("expm1", std::abs(a) < 1 ? 2.0L * std::exp(a / 2.0L) * std::sinh(a / 2.0L) : std::exp(a) - 1.0L),
        STEP("log1p", std::abs(a) < 0.5L ? 2.0L * std::atanh(a / (a + 2.0L)) : std::log(1.0L + a))};
    return steps.at(name)(x, y, z);
}
// clang-format on

void require_real_step(format type, const std::string& name, const wide_values& from, wide actual) {
    const auto in = [&]<class T>(T /*kind*/, real& result) {
        return exact_step(name, static_cast<T>(from[0].real()), static_cast<T>(from[1].real()),
                          static_cast<T>(from[2].real()), result);
    };
    real expected = 0;
    if (type.is_double ? in(0.0, expected) : in(0.0F, expected)) {
        if (!is_same(actual.real(), expected)) fail(name, actual, expected, from);
        return;
    }
    expected = real_step(name, from[0].real(), from[1].real());
    if (!is_within(type, actual.real(), expected, 16 * type.epsilon() * std::abs(expected)))
        fail(name, actual, expected, from);
}

/// The error is measured against the size of the whole number. Only finite operands have an agreed result.
void require_complex_step(format type, const std::string& name, const wide_values& from, wide actual) {
    const wide expected = complex_step(name, from[0], from[1], from[2]);
    if (!std::all_of(from.begin(), from.end(), is_finite) || !is_finite(expected)) return;
    real size = std::abs(expected);
    if (name == "fma") size = std::abs(from[0] * from[1]) + std::abs(from[2]);
    if (name == "pow") {
        const real condition = 1 + std::abs(from[1] * std::log(from[0]));
        if (!(16 * type.epsilon() * condition < 0.125L)) return;
        size *= condition;
    }
    // One part may overflow beside one that does not, but then its error is as large.
    if (size > 2 * type.largest() && !is_finite(actual)) return;
    if (!is_within(type, actual, expected, 16 * type.epsilon() * size)) fail(name, actual, expected, from);
}

real sum_error(format type, std::size_t terms, real sizes, bool in_turn) {
    constexpr std::size_t deepest = 256 + 64;  // a run, and the rounds that combine runs
    return type.epsilon() * static_cast<real>(2 + (in_turn ? terms : std::min(terms, deepest))) * sizes;
}

real finite_size(wide z) {
    return (std::isfinite(z.real()) ? std::abs(z.real()) : 0) +
           (std::isfinite(z.imag()) ? std::abs(z.imag()) : 0);
}

void require_product(format type, const wide_values& terms, wide actual, bool in_turn) {
    if (type.is_complex && !std::all_of(terms.begin(), terms.end(), is_finite)) return;
    wide product = 1;
    real exponent = 0;
    real spread = 0;
    for (const wide term : terms) {
        product = type.is_complex ? product * term : product.real() * term.real();
        if (term != 0.0L && is_finite(term)) spread += std::abs(std::log2(std::abs(term)));
        if (product == 0.0L || !is_finite(product)) continue;
        const int step = std::ilogb(std::abs(product));
        product *= std::ldexp(1.0L, -step);
        exponent += step;
    }
    // Taken in turn, each partial product is stored.
    if (in_turn && spread > std::log2(type.largest()) - 4) return;
    product *= std::ldexp(1.0L, static_cast<int>(std::clamp(exponent, -4000.0L, 4000.0L)));
    const real error = 4 * type.epsilon() * static_cast<real>(terms.size()) * finite_size(product);
    if (!is_within(type, actual, product, error)) fail("prod", actual, product, terms);
}

}  // namespace

void require_same(const std::string& what, const wide_values& actual, const wide_values& expected) {
    if (actual.size() != expected.size()) throw mismatch(what + " has another size");
    for (std::size_t i = 0; i < actual.size(); ++i) {
        if (!is_same(actual[i].real(), expected[i].real()) || !is_same(actual[i].imag(), expected[i].imag()))
            fail(what + " at " + std::to_string(i), actual[i], expected[i]);
    }
}

void require_step(format type, const std::string& name, std::span<const wide_values> operands,
                  const wide_values& actual) {
    constexpr std::size_t most_checked = 600;  // functions of long doubles are slow
    real greatest = -HUGE_VALL;
    for (const wide each : operands[0])
        greatest = std::isnan(each.real()) || each.real() > greatest ? each.real() : greatest;
    for (std::size_t i = 0; i < actual.size(); i += 1 + actual.size() / most_checked) {
        wide_values from(3);
        for (std::size_t k = 0; k < operands.size(); ++k) from[k] = operands[k][i];
        if (name == "-max") from[1] = greatest + 0;
        (type.is_complex ? require_complex_step : require_real_step)(type, name, from, actual[i]);
    }
}

void require_total(format type, const std::string& name, const wide_values& terms, wide actual,
                   bool in_turn) {
    if (name == "prod") return require_product(type, terms, actual, in_turn);
    wide total = name == "max" ? -HUGE_VALL : 0;
    real sizes = 0;
    for (const wide term : terms) {
        if (name == "max") {
            total = std::isnan(term.real()) || term.real() > total.real() ? term : total;
        } else if (name == "norm") {
            total += term.real() * term.real() + term.imag() * term.imag();
        } else {
            total += term;
            sizes += finite_size(term);
        }
    }
    if (name == "norm") sizes = finite_size(total = std::sqrt(total.real()));
    if (name == "mean") {
        total /= static_cast<real>(terms.size());
        sizes /= static_cast<real>(terms.size());
    }
    // In some order, such terms overflow.
    if (name == "sum" && sizes > type.largest() / 2) return;
    const real underflow = name == "sum" ? static_cast<real>(terms.size()) * type.smallest() : 0;
    if (!is_within(type, actual, total, sum_error(type, terms.size(), sizes, in_turn) + underflow))
        fail(name + " of " + std::to_string(terms.size()), actual, total, terms);
}

void require_running_sums(format type, const wide_values& terms, const wide_values& actual) {
    wide total = 0;
    real sizes = 0;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        total += terms[i];
        sizes += finite_size(terms[i]);
        if (sizes > type.largest() / 2) return;
        if (!is_within(type, actual[i], total, sum_error(type, i, sizes, false)))
            fail("cumsum at " + std::to_string(i), actual[i], total);
    }
}

}  // namespace real_programs
