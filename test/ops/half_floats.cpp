#include <algorithm>
#include <bit>
#include <cmath>
#include <list>
#include <sstream>

#include "support/backend.hpp"

using weft::bfloat16;
using weft::float16;

namespace halves {

using patterns = std::vector<std::uint16_t>;

/// A format by its definition, in arithmetic on doubles.
template <class T>
struct format {
    static constexpr int fraction_bits = std::is_same_v<T, float16> ? 10 : 7;
    static constexpr int bias = std::is_same_v<T, float16> ? 15 : 127;
    static constexpr int infinity = (2 * bias + 1) << fraction_bits;

    /// As if the exponents had no end.
    static double size_of(int bits) {
        const int exponent = bits >> fraction_bits;
        const int digits = bits % (1 << fraction_bits) + (exponent == 0 ? 0 : 1 << fraction_bits);
        return std::ldexp(digits, std::max(exponent, 1) - bias - fraction_bits);
    }

    static double value_of(int bits) {
        const int size = bits % 0x8000;
        const double value = size < infinity ? size_of(size) : size == infinity ? HUGE_VAL : std::nan("");
        return bits == size ? value : -value;
    }

    /// By bisection. All NaNs give one pattern.
    static std::uint16_t nearest(long double value) {
        if (std::isnan(value)) return 0x7FFF;
        int below = 0;
        for (int step = 0x4000; step > 0; step /= 2)
            below += below + step < infinity && size_of(below + step) <= std::abs(value) ? step : 0;
        const double middle = (size_of(below) + size_of(below + 1)) / 2;
        const bool goes_up = std::abs(value) > middle || (std::abs(value) == middle && below % 2 == 1);
        return static_cast<std::uint16_t>(below + (goes_up ? 1 : 0) + (std::signbit(value) ? 0x8000 : 0));
    }

    template <class Numbers>
    static patterns rounded(const Numbers& numbers) {
        patterns result;
        for (const auto each : numbers) result.push_back(nearest(static_cast<long double>(each)));
        return result;
    }

    /// Each number of the format and each tie, with their neighbours in `Real`.
    template <class Real>
    static std::vector<Real> hard_cases() {
        using limits = std::numeric_limits<Real>;
        std::vector<Real> cases{limits::infinity(), limits::max(), limits::lowest(), limits::quiet_NaN()};
        using word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
        cases.push_back(std::bit_cast<Real>(std::bit_cast<word>(limits::infinity()) + 1));
        cases.push_back(std::bit_cast<Real>(~word{0}));
        for (int bits = 0; bits < infinity; ++bits) {
            for (const double exact : {size_of(bits), (size_of(bits) + size_of(bits + 1)) / 2}) {
                const auto at = static_cast<Real>(exact);
                const auto above = std::nextafter(at, limits::max());
                cases.insert(cases.end(),
                             {at, -at, bits % 3 == 0 ? -above : above, std::nextafter(at, Real{0})});
            }
        }
        return cases;
    }
};

template <class T>
patterns bits_of(const std::vector<T>& elements) {
    patterns result;
    for (const T each : elements) {
        const auto bits = std::bit_cast<std::uint16_t>(each);
        result.push_back(bits % 0x8000 > format<T>::infinity ? 0x7FFF : bits);
    }
    return result;
}

template <class T>
std::vector<T> every_pattern() {
    std::vector<T> elements;
    elements.reserve(0x10000);
    for (int bits = 0; bits < 0x10000; ++bits)
        elements.push_back(std::bit_cast<T>(static_cast<std::uint16_t>(bits)));
    return elements;
}

/// Where they first differ, or -1. A failed comparison of the whole would print all of them.
template <class T>
int64_t difference(const std::vector<T>& found, const patterns& expected) {
    const patterns bits = bits_of(found);
    if (bits == expected) return -1;
    return std::mismatch(bits.begin(), bits.end(), expected.begin(), expected.end()).first - bits.begin();
}

/// Whole numbers that both formats hold, so that float sums of their products are exact in any order.
inline floats small_numbers(int count, int seed) {
    floats numbers;
    for (int i = 0; i < count; ++i) numbers.push_back(static_cast<float>((i * 37 + i / 7 + seed) % 201 - 90));
    return numbers;
}

template <class T>
floats as_floats(const std::vector<T>& elements) {
    return {elements.begin(), elements.end()};
}

}  // namespace halves

TEMPLATE_TEST_CASE("every 16-bit pattern reads as its float", "", float16, bfloat16) {
    const auto elements = halves::every_pattern<TestType>();
    const floats in_kernel = to_host(weft::cast<float>(vec<TestType>(elements)));
    int wrong = 0;
    for (std::size_t bits = 0; bits < elements.size(); ++bits) {
        const double exact = halves::format<TestType>::value_of(static_cast<int>(bits));
        for (const float found : {in_kernel[bits], static_cast<float>(elements[bits])})
            wrong += (std::isnan(exact) ? std::isnan(found)
                                        : found == exact && std::signbit(found) == std::signbit(exact))
                         ? 0
                         : 1;
    }
    CHECK(wrong == 0);
}

TEMPLATE_TEST_CASE("storing 16 bits rounds once, to nearest even", "", float16, bfloat16) {
    using format = halves::format<TestType>;
    const auto check = [&]<class From>(const std::vector<From>& numbers) {
        INFO(sizeof(From) << " bytes, integral: " << std::is_integral_v<From>);
        const halves::patterns expected = format::rounded(numbers);
        CHECK(halves::difference(to_host(vec<TestType>(vec<From>(numbers))), expected) == -1);
        CHECK(halves::difference(std::vector<TestType>(numbers.begin(), numbers.end()), expected) == -1);
    };
    check(format::template hard_cases<float>());
    check(format::template hard_cases<double>());

    std::vector<int64_t> whole{0, 65519, 65520, std::numeric_limits<int64_t>::min()};
    for (int shift = 0; shift < 51; ++shift) {
        for (const int64_t tie : {257, 259, 2049, 2051, -257, -259})
            whole.insert(whole.end(), {(tie << shift) - 1, tie << shift, (tie << shift) + 1});
    }
    check(whole);
}

TEMPLATE_TEST_CASE("the limits of 16-bit reals", "", float16, bfloat16) {
    using format = halves::format<TestType>;
    using limits = std::numeric_limits<TestType>;
    CHECK(limits::max() == format::size_of(format::infinity - 1));
    CHECK(limits::lowest() == -limits::max());
    CHECK(limits::min() == std::ldexp(1.0, 1 - format::bias));
    CHECK(limits::denorm_min() == format::size_of(1));
    CHECK(limits::epsilon() == std::ldexp(1.0, -format::fraction_bits));
    CHECK(std::isinf(limits::infinity()));
    CHECK(std::isnan(limits::quiet_NaN()));
    STATIC_REQUIRE(TestType(1.5) * TestType(3) == 4.5F);
}

TEST_CASE("arithmetic on 16 bits is in float, and only a cast or a store rounds") {
    using namespace weft;  // the names must not clash with CUDA's
    vec<float16> x{60000, 2048, 0.5, -0.0};
    const vec<bfloat16> y{256, 1, 3, 0};
    STATIC_REQUIRE(std::is_same_v<decltype(x + y)::value_type, float>);
    STATIC_REQUIRE(std::is_same_v<decltype(x(slice(1, 3)))::value_type, float16>);
    CHECK(to_host(x * 2 + y - cast<bfloat16>(y + 1)) == floats{120000, 4095, 0, -1});

    x += y;
    std::ostringstream printed;
    printed << x;
    CHECK(printed.str() == "[60256, 2048, 3.5, 0]");
    CHECK_CONTAINS(weft::detail::text(explain(x + y)), "reads 16 bytes");
}

TEST_CASE("reductions of 16 bits add in float") {
    const floats numbers = halves::small_numbers(300 * 24, 1);
    const mat<bfloat16> M(300, 24, numbers);
    floats columns(24);
    for (std::size_t i = 0; i < numbers.size(); ++i) columns[i % 24] += numbers[i];
    float total = 0;
    for (const float each : columns) total += each;

    CHECK(item(sum(M)) == total);
    CHECK(halves::difference(to_host(vec<float16>(weft::sum<0>(M))),
                             halves::format<float16>::rounded(columns)) == -1);
    CHECK(item(max(M)) == 110);
}

TEST_CASE("16-bit elements are gathered, scattered and joined") {
    vec<float16> x{2048, 1, 2, 3};
    const vec<int> ids{0, 3, 0, 3};
    CHECK(to_host(concatenate(x(ids), x)) == floats{2048, 3, 2048, 3, 2048, 1, 2, 3});

    // The addend stays a float: rounded first, 1.0004 would make a tie.
    x(ids) += vec<float>{1.0004F, 0.25F, 0, 0.5F};
    CHECK(halves::as_floats(to_host(x)) == floats{2050, 1, 2, 3.75F});
    x(vec<int>{2, 1}) = vec<float>{2051, 1e9F};
    CHECK(halves::as_floats(to_host(x)) == floats{2050, HUGE_VALF, 2052, 3.75F});
}

TEMPLATE_TEST_CASE("every 16-bit pattern sorts by its value", "", float16, bfloat16) {
    auto elements = halves::every_pattern<TestType>();
    const vec<TestType> x(elements);
    // A list's sort is stable, and Clang warns inside GCC 12's std::stable_sort.
    std::list<TestType> sorted(elements.begin(), elements.end());
    sorted.sort([](TestType a, TestType b) {
        const double right = halves::format<TestType>::value_of(std::bit_cast<std::uint16_t>(b));
        const double left = halves::format<TestType>::value_of(std::bit_cast<std::uint16_t>(a));
        return left < right || (!std::isnan(left) && std::isnan(right));
    });
    elements.assign(sorted.begin(), sorted.end());
    CHECK(halves::difference(to_host(sort(x)), halves::bits_of(elements)) == -1);
}

TEST_CASE("a layer takes 16-bit features, values and results") {
    const int width = GENERATE(3, 40, 136);
    constexpr int rows = 40;
    constexpr int cols = 600;
    const floats table = halves::small_numbers(2 * cols * width, 2);
    const floats bias = halves::small_numbers(width, 3);
    ints ids, row_ids, columns;
    floats values;
    floats sums(static_cast<std::size_t>(rows * width));
    for (int i = 0; i < cols; ++i) ids.push_back(i * 77 % (2 * cols));
    for (int row = 0; row < rows; ++row) {
        for (int column = row % 5; column < cols && row != 7; column += row == 20 ? 1 : 20 + row) {
            row_ids.push_back(row);
            columns.push_back(column);
            values.push_back(static_cast<float>(column % 9 - 3) / 4);
            for (int j = 0; j < width; ++j)
                sums.data()[row * width + j] += values.back() * table.data()[ids.data()[column] * width + j];
        }
    }
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = std::max(sums[i] + bias[i % bias.size()], 0.0F);

    const weft::csr<float16, B> A = weft::coo<float16, B>(rows, cols, row_ids, columns, values);
    const mat<bfloat16> X(2 * cols, width, table);
    const mat<bfloat16> hidden = relu(matmul(A, X(vec<int>(ids), weft::all)) + vec<float>(bias));
    CHECK(halves::difference(to_host(hidden), halves::format<bfloat16>::rounded(sums)) == -1);
}

TEST_CASE("a sparse matrix's 16-bit repeats are added in float") {
    const weft::csr<float16, B> A =
        weft::coo<float16, B>(2, 2, {1, 0, 1, 1}, {0, 1, 0, 0}, {2048, 0.5, 1, 1});
    CHECK(halves::as_floats(to_host(A.values())) == floats{0.5F, 2050});
    CHECK(to_host(matmul(A, vec<float16>{100, 3})) == floats{1.5F, 205000});
}

TEMPLATE_TEST_CASE("a dense product of 16-bit factors has float sums", "", float16, bfloat16) {
    constexpr int rows = 24;
    constexpr int cols = 16;
#if defined(WEFT_TEST_ON_simulated_gpu)
    const int depth = GENERATE(5, 64);
#else
    const int depth = GENERATE(5, 64, 16400);  // a library takes the last in slices
#endif
    floats left = halves::small_numbers(rows * depth, 4);
    for (float& each : left) each = std::fmod(each, 8.0F);
    const floats right = halves::small_numbers(cols * depth, 5);
    floats sums(rows * cols);
    for (int i = 0; i < rows * cols; ++i) {
        for (int k = 0; k < depth; ++k)
            sums.data()[i] += left.data()[i / cols * depth + k] * right.data()[k * cols + i % cols];
    }
    const mat<TestType> L(rows, depth, left);
    const mat<TestType> R(depth, cols, right);
    CHECK(to_host(matmul(L, R)) == sums);
    const weft::array<TestType, 3, B> twice = weft::broadcast_to(R, 2, depth, cols);
    CHECK(to_host(eval(matmul(reshape(L, 2, rows / 2, depth), twice))) == sums);

    // No library takes a negative stride.
    std::reverse(sums.begin(), sums.end());
    const slice backwards(none, none, -1);
    CHECK(to_host(matmul(L(backwards, weft::all), R(weft::all, backwards))) == sums);
}
