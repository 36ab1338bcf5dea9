#include <bit>
#include <cmath>
#include <complex>

#include "support/backend.hpp"

namespace repeated_indices {

using reference::at;

/// `update(x(ids), operands)` against `step(element, operand)` for one index after another.
template <class T, class Operand, class Update, class Step>
void check_in_order(const std::vector<T>& start, const std::vector<Operand>& choices, const Update& update,
                    const Step& step) {
    const int64_t size = std::ssize(start);
    for (const auto& [count, spread] : {std::pair{0, 1}, {1, 1}, {7, 3}, {700, 1}, {3000, 1000}}) {
        CAPTURE(count, spread);
        const ints ids = reference::random_integers<int>(count, 0, spread - 1, 1);
        const ints picks = reference::random_integers<int>(count, 0, std::ssize(choices) - 1, 2);
        const auto operands =
            reference::tabulate<Operand>(count, [&](int64_t i) { return at(choices, at(picks, i)); });
        std::vector<T> expected =
            reference::tabulate<T>(spread + 2, [&](int64_t i) { return at(start, i % size); });
        vec<T> x(expected);
        for (int64_t i = 0; i < count; ++i) {
            T& element = expected[static_cast<std::size_t>(spread - at(ids, i))];
            element = static_cast<T>(step(element, at(operands, i)));
        }
        update(x(slice(-2, none, -1))(vec<int>(ids)), vec<Operand>(operands));
        CHECK_EQUAL_ELEMENTS(to_host(x), expected);
    }
}

#define CHECK_IN_ORDER(compound, start, choices, step) \
    check_in_order(                                    \
        start, choices, [](auto to, const auto& v) { to compound v; }, [](auto a, auto b) { return step; })

TEST_CASE("every compound assignment applies once for each repeat") {
    vec<float> x{1, 1};
    x(vec<int>{0, 0, 1}) *= vec<float>{2, 3, 5};
    CHECK(to_host(x) == floats{6, 5});

    const ints start{1'000'003, -77'777, 2'000'000'011, 5};
    CHECK_IN_ORDER(%=, start, (ints{1000, 777, 31, 99'991, -500}), a % b);
    CHECK_IN_ORDER(>>=, start, (ints{0, 0, 0, 1}), a >> b);
    CHECK_IN_ORDER(^=, start, (ints{1, 6, 1 << 20, -3}), a ^ b);
    CHECK_IN_ORDER(&=, start, (ints{~1, ~8, ~(1 << 19)}), a & b);
    CHECK_IN_ORDER(|=, (std::vector<std::uint16_t>{0, 512}), (std::vector<std::uint16_t>{1, 8, 32768}),
                   a | b);
    CHECK_IN_ORDER(<<=, (std::vector<std::uint8_t>{1, 3}), (std::vector<std::uint8_t>{0, 0, 1}), a << b);
}

TEST_CASE("each repeat is computed in the operands' common type, and stored in the destination's") {
    // Cut to 8 bits, 257 would divide as 1; and -128 / -1 must wrap before the next step.
    CHECK_IN_ORDER(/=, (std::vector<std::int8_t>{-128, 100}), (ints{-1, -1, 1, 3, 257}), a / b);
    CHECK_IN_ORDER(*=, (floats{1, -3}), (doubles{1.1, 0.9, 1.01}), a * b);
    using complex = std::complex<float>;
    CHECK_IN_ORDER(*=, (std::vector<complex>{{1, 2}}), (std::vector<complex>{{0, 1}, {-1, 0}}), a * b);
}

#undef CHECK_IN_ORDER

TEST_CASE("repeats along two axes apply in row-major order, whatever the layout") {
    constexpr int64_t n = 70;
    const ints rows = reference::random_integers<int>(n, 0, 5, 1);
    const ints cols = reference::random_integers<int>(n, 0, 8, 2);
    const ints divisors = reference::random_integers<int>(n * n, 1000, 1'000'000, 3);
    ints expected(54, 2'000'000'011);
    mat<int> m(6, 9, expected);
    for (int64_t i = 0; i < n * n; ++i)
        expected[static_cast<std::size_t>(int64_t{9} * at(rows, i / n) + at(cols, i % n))] %=
            at(divisors, i % n * n + i / n);
    m(vec<int>(rows), vec<int>(cols)) %= transpose(mat<int>(n, n, divisors));
    CHECK_EQUAL_ELEMENTS(to_host(m), expected);
}

TEST_CASE("a deferred compound assignment counts repeats, as one kernel with its neighbours") {
    vec<float> x{1, 1};
    vec<float> v{1, 2, 4};
    const vec<int> ids{0, 0, 1};
    weft::reset_stats<B>();
    fuse(defer(v) += 1, defer(x(ids)) *= v);
    CHECK(weft::stats<B>().kernels == 1);
    CHECK(weft::stats<B>().cuts + weft::stats<B>().temporary_bytes == 0);
    CHECK(to_host(x) == floats{6, 5});

    // The right side is evaluated first.
    x(ids(slice(0, 2))) *= x;
    CHECK(to_host(x) == floats{180, 5});
}

constexpr float tiny = std::numeric_limits<float>::denorm_min();
constexpr float least_normal = std::numeric_limits<float>::min();

TEST_CASE("a scatter-add keeps subnormal addends, elements and sums, and the sign of zero") {
    const floats start{0, 1e-40F, 1e-40F, 3 * least_normal, -0.0F, -0.0F, 1e-40F};
    const floats addends{1e-40F, 0, least_normal, -2.5F * least_normal, 0, -0.0F, 1};
    vec<float> x(start);
    x(vec<int>{0, 1, 2, 3, 4, 5, 6}) += vec<float>(addends);
    const floats sums = to_host(x);
    for (std::size_t i = 0; i < sums.size(); ++i)
        CHECK(std::bit_cast<unsigned>(sums[i]) == std::bit_cast<unsigned>(start[i] + addends[i]));

    // The same where a GPU adds four at once.
    const floats kept{1e-40F, -1e-40F, -0.0F, 2, -0.0F, 1e-40F, 0, -least_normal};
    const floats with_zeros{0, -0.0F, 0, 3, -0.0F, 0, 1, 0};
    mat<float> row(1, 8, kept);
    row(vec<int>(50), weft::all) += vec<float>(with_zeros);
    const floats in_row = to_host(row);
    for (std::size_t i = 0; i < in_row.size(); ++i)
        CHECK(std::bit_cast<unsigned>(in_row[i]) == std::bit_cast<unsigned>(kept[i] + 50 * with_zeros[i]));

    constexpr int crowd = 30'000;
    vec<float> one(1);
    one(vec<int>(crowd)) += vec<float>(floats(crowd, tiny));
    CHECK(one.at(0) == crowd * tiny);
}

TEST_CASE("sparse products keep subnormal terms") {
    // Past any cache, with scattered columns, so that a GPU adds the transposed product's terms atomically.
    const int64_t rows = std::is_same_v<B, weft::backend::cuda> ? 2'000'000 : 3000;
    reference::sparse pattern =
        reference::with_row_lengths(std::vector<int64_t>(static_cast<std::size_t>(rows), 8), rows);
    std::fill(pattern.values.begin(), pattern.values.end(), 1);
    floats expected(static_cast<std::size_t>(rows));
    for (const auto column : pattern.columns) expected[static_cast<std::size_t>(column)] += tiny;
    const vec<float> x(floats(expected.size(), tiny));
    CHECK_EQUAL_ELEMENTS(to_host(matmul(transpose(upload<float>(pattern)), x)), expected);

    const weft::csr<float, B> row(1, 2, {0, 2}, {0, 1}, {3 * tiny, 4 * tiny});
    const weft::csr<float, B> column(2, 1, {0, 1, 2}, {0, 0}, {1, 2});
    CHECK(to_host(weft::csr<float, B>(matmul(row, column)).values()) == floats{11 * tiny});
}

}  // namespace repeated_indices
