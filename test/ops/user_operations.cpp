#include <functional>
#include <numeric>

#include "support/backend.hpp"

// Two functions of one name, which OpenCL has too.
namespace one {
WEFT_FUNCTION(step, (a, b), T d = a - b; return d * d;)
}

namespace other {
WEFT_FUNCTION(step, (edge, x), return x < edge ? 0 : 1;)
}

namespace user_operations {

#define USERS_SCALE 4

// With a type's name after it, `convert` is a function of OpenCL. The variables are its keywords, or macros
// of the generated program.
// clang-format off
WEFT_FUNCTION(convert, (local, global, half, kernel, PACK),
    T faults = 0;
    for (int32_t RUN = 0; RUN < 2; ++RUN) faults += (T)fmax(local, 0.0);
    const long long constant = 'a' % 8 + 1LL;
    return faults + pow(global, 2) + abs(half) + T(constant) * USERS_SCALE + fabsf(kernel) + fma(PACK, 2, 1);)
// clang-format on

// weft and the C library have these, and a body means the C library's.
WEFT_FUNCTION(hypot, (a, b), return hypot(a, b) + 100;)
WEFT_FUNCTION(sqrt, (n), return (T)sqrt(n);)
WEFT_FUNCTION(lcm, (a, b), T multiple = a; while (multiple % b != 0) multiple += a; return multiple;)
WEFT_FUNCTION(product, (a, b), return a * b;)

using reference::at;
using reference::small_values;
using reference::tabulate;
using weft::all;

TEST_CASE("WEFT_FUNCTION takes any names, and fuses") {
    constexpr int64_t count = 131;
    const floats a = small_values<float>(count, 1);
    const ints b = small_values<int>(count, 2);
    const vec<float> x(a);
    const vec<int> y(b);
    const auto all_kinds =
        one::step(x, y) + other::step(0.5, x) + convert(x, y, x, -3, x + 1) + hypot(3 * x, 4 * x);
    static_assert(weft::plan_of<decltype(all_kinds)>::kernels == 1);
    const floats expected = tabulate<float>(count, [&](int64_t i) {
        const double u = at(a, i);
        const double v = at(b, i);
        return (u - v) * (u - v) + (u < 0.5 ? 0 : 1) + 2 * std::max(u, 0.0) + v * v + std::abs(u) + 8 + 3 +
               2 * (u + 1) + 1 + 5 * std::abs(u) + 100;
    });
    const floats found = to_host(all_kinds);
    for (int64_t i = 0; i < count; ++i) CHECK(std::abs(at(found, i) - at(expected, i)) < 1e-3);
    CHECK_CONTAINS(to_dot(all_kinds), "convert");
    CHECK_REFUSED(weft::shape_error, "step: shapes (131,) and (2,)", one::step(x, x(slice(0, 2))));

    const vec<int64_t> large{0, 17, 4'000'000'000'000'001};
    CHECK(to_host(sqrt(large)) == std::vector<int64_t>{0, 4, 63'245'553});

    // A multiply-add would keep the 2^-24 that rounding the product drops.
    const vec<float> near_one(floats(count, 1 + 0x1p-12F));
    CHECK(to_host(product(near_one, near_one) - 1) == floats(count, 0x1p-11F));
}

#if !defined(WEFT_TEST_ON_opencl)
struct table_of_64 {
    float values[64];
    WEFT_KERNEL_FUNCTION float operator()(int i, bool negates) const {
        return negates ? -values[i] : values[i];
    }
};

TEST_CASE("elementwise calls C++, with its captures") {
    const floats a = small_values<float>(int64_t{3} * 70, 1);
    const mat<float> X(3, 70, a);
    const vec<int> shift{1, 2, 3};
    const auto above = [&](float least) {
        return weft::elementwise(
            WEFT_LAMBDA(float v, int s, double w) { return v > least ? v * w : s; }, X, shift(all, newaxis),
            0.5);
    };
    // Two sums of one type, which differ only in what they captured.
    const auto difference = sum(above(0)) - sum(above(2));
    double expected = 0;
    for (int64_t i = 0; i < X.size(); ++i) {
        const int64_t row = i / 70;
        if (at(a, i) > 0 && at(a, i) <= 2) expected += at(a, i) * 0.5 - static_cast<double>(row + 1);
    }
    CHECK(item(difference) == expected);

    table_of_64 table{};
    std::iota(std::begin(table.values), std::end(table.values), 0.5F);
    const vec<int> ids(tabulate<int>(64, [](int64_t i) { return 63 - i; }));
    const auto looked_up = 2 * weft::elementwise(table, ids, ids < 10);
    static_assert(weft::plan_of<decltype(looked_up)>::kernels == 1);
    CHECK(to_host(looked_up) ==
          tabulate<float>(64, [](int64_t i) { return (i > 53 ? -1 : 1) * (127 - 2 * i); }));
    CHECK_CONTAINS(explain(looked_up), "2 * elementwise(f, a0[i], a0[i] < 10)");
    CHECK_REFUSED(weft::error, "WEFT_FUNCTION", opencl_source(looked_up));
    CHECK_REFUSED(weft::shape_error, "(64,) and (3,)", weft::elementwise(table, ids, shift < 10));

    // cuda refuses complex numbers at compile time.
    using number = std::complex<float>;
    const weft::vector<number, weft::backend::cpu> z{{1, 2}, {3, 4}};
    CHECK(to_host(weft::elementwise(
              WEFT_LAMBDA(number v) { return number(v.imag(), v.real()); }, z)) ==
          std::vector<number>{{2, 1}, {4, 3}});
}
#endif

#if defined(WEFT_TEST_ON_cpu)
TEST_CASE("on cpu, elementwise keeps any callable alive") {
    const vec<int> ids{2, 0, 1};
    const auto lengths = [&] {
        const std::vector<std::string> words{"a", "bb", "ccc"};
        return weft::elementwise([words](int i) { return at(words, i).size(); }, ids);
    }();
    CHECK(to_host(lengths) == std::vector<std::size_t>{3, 1, 2});
    CHECK(to_host(weft::elementwise(
              +[](int i) { return i == 0; }, ids)) == std::vector<bool>{false, true, false});
}
#endif

/// The answers of a reduction along each row.
template <class T, class Function>
std::vector<T> folded_rows(const std::vector<T>& values, int64_t rows, T identity, const Function& function) {
    const int64_t cols = std::ssize(values) / rows;
    return tabulate<T>(rows, [&](int64_t row) {
        return std::accumulate(values.begin() + row * cols, values.begin() + (row + 1) * cols, identity,
                               function);
    });
}

/// Its identity is -3, and no constant that a kernel knows.
constexpr auto shifted_sum = [](auto a, auto b) { return a + b + 3; };
constexpr auto uneven = [](auto a, auto b) { return a - 2 * b; };
constexpr auto largest = [](auto a, auto b) { return maximum(a, b); };

TEST_CASE("reduce combines with any function, from a run-time identity") {
    for (const int64_t cols : {0, 1, 36, 20'000}) {
        CAPTURE(cols);
        const floats a = small_values<float>(4 * cols, 1);
        const mat<float> X(4, cols, a);
        const auto rows = weft::reduce<1>(X, -3, shifted_sum);
        static_assert(weft::plan_of<decltype(rows)>::kernels == 1);
        CHECK(to_host(rows) == folded_rows(a, 4, -3.0F, shifted_sum));
        CHECK(item(weft::reduce(X, 10, shifted_sum)) == folded_rows(a, 1, 10.0F, shifted_sum)[0]);
    }

    const mat<float> X{{-1, -2}, {5, nan_value}, {1, 4}};
    CHECK(std::isnan(item(weft::reduce(X, -3, shifted_sum))));
    const auto tops = weft::reduce<1>(X, 0, largest, weft::keepdims);
    CHECK(tops.shape()[1] == 1);
    CHECK_CONTAINS(explain(tops), "reduce<maximum along j, then identity>");
}

TEST_CASE("reduce leaves every value of a type to the user") {
    const auto bits_in_common = [](auto a, auto b) { return ~(~a | ~b); };
    constexpr int lowest = std::numeric_limits<int>::lowest();
    CHECK(item(weft::reduce(vec<int>{lowest, -1, lowest + 1}, -1, bits_in_common)) == lowest);

    static constexpr int64_t prime = 1'000'000'007;
    const auto times = [&](auto a, auto b) { return a * b % prime; };
    const auto factors = reference::random_integers<int64_t>(1000, 1, prime - 1, 1);
    CHECK(item(weft::reduce(vec<int64_t>(factors), 1, times)) ==
          folded_rows<int64_t>(factors, 1, 1, times)[0]);

    // Kernels use the first NaN for "no terms", and arithmetic makes it of the second.
    for (const std::uint32_t bits : {0x7fd7'3a95U, 0x7f97'3a95U}) {
        const floats terms{1, std::bit_cast<float>(bits), 2};
        const weft::csr<float, B> A(1, 3, {0, 3}, {0, 1, 2}, terms);
        CHECK(std::isnan(item(weft::reduce(mat<float>(1, 3, terms), -3, shifted_sum))));
        CHECK(std::isnan(to_host(weft::reduce<1>(A, -3, shifted_sum))[0]));
        CHECK(std::isnan(to_host(matmul(A, mat<float>(3, 1), weft::semiring(shifted_sum, -3, uneven)))[0]));
    }

    // It would divide by zero if it were given an empty total.
    CHECK(item(weft::reduce(vec<int>{4, 6, 10}, 1, [](auto a, auto b) { return lcm(a, b); })) == 60);
    CHECK_REFUSED(weft::error, "reduce: the scalar -1 does not fit",
                  weft::reduce(vec<unsigned>(3), -1, std::plus{}));
}

TEST_CASE("reduce sees only the entries of a sparse matrix") {
    const weft::csr<float, B> A{3, 4, {0, 2, 2, 3}, {0, 3, 1}, {-1, -2, -5}};
    CHECK(to_host(weft::reduce<1>(A, -3, shifted_sum)) == floats{0, -3, -5});
    CHECK(item(weft::reduce(A, -100, largest)) == -1);
    CHECK(item(weft::reduce(A, 7, largest)) == 7);
}

TEST_CASE("matmul takes a user's semiring, with its factors in order") {
    constexpr int64_t n = 40;
    const auto operations = weft::semiring(shifted_sum, -3, uneven);

    // Row 0 is empty, and the others have every third entry.
    reference::sparse pattern;
    pattern.rows = pattern.cols = n;
    const auto has_entry = [](int64_t i, int64_t j) { return i > 0 && (i + j) % 3 == 0; };
    const floats a = small_values<float>(n * n, 1);
    for (int64_t i = 0; i < n; ++i) {
        for (int64_t j = 0; j < n; ++j) {
            if (!has_entry(i, j)) continue;
            pattern.columns.push_back(j);
            pattern.values.push_back(at(a, i * n + j));
        }
        pattern.offsets.push_back(std::ssize(pattern.columns));
    }
    const auto expected = [&](bool left_is_sparse, bool right_is_sparse) {
        return tabulate<float>(n * n, [&](int64_t place) {
            float sum = -3;
            bool has_terms = false;
            for (int64_t k = 0; k < n; ++k) {
                if ((left_is_sparse && !has_entry(place / n, k)) ||
                    (right_is_sparse && !has_entry(k, place % n)))
                    continue;
                sum = shifted_sum(sum, uneven(at(a, place / n * n + k), at(a, k * n + place % n)));
                has_terms = true;
            }
            return has_terms || !left_is_sparse || !right_is_sparse ? sum : 0;
        });
    };
    const auto S = upload<float>(pattern);
    const mat<float> D(n, n, a);
    static_assert(weft::plan_of<decltype(matmul(S, D, operations))>::kernels == 1);
    CHECK(to_host(matmul(S, D, operations)) == expected(true, false));
    CHECK(to_host(matmul(D, D, operations)) == expected(false, false));
    const floats from_left = expected(false, true);
    CHECK(to_host(matmul(D(0), S, operations)) == floats(from_left.begin(), from_left.begin() + n));

    const weft::csc<float, B> by_columns = S;
    const weft::csc<float, B> square = matmul(by_columns, by_columns, operations);
    CHECK(to_host(to_dense(square)) == expected(true, true));
}

TEST_CASE("scatter_reduce applies each repeat, in order") {
    const auto append_digit = [](auto number, auto digit) { return 10 * number + digit; };
    vec<int> x{1, 2, 3};
    const vec<int> digits{4, 5, 6, 7};
    weft::scatter_reduce(x(vec<int>{2, 0, 2, 2}), digits, append_digit);
    CHECK(to_host(x) == ints{15, 2, 3467});
    CHECK_REFUSED(weft::index_error, "index 3",
                  (weft::scatter_reduce(x(vec<int>{0, 1, 3, 2}), digits, append_digit), to_host(x)));
    CHECK_REFUSED(weft::shape_error, "(4,)", weft::scatter_reduce(x(vec<int>{0, 1}), digits, append_digit));
    weft::scatter_reduce(x(slice(1, none)), 9, largest);
    CHECK(to_host(x) == ints{15, 9, 3467});
}

}  // namespace user_operations
