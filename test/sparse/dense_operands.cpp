#include "support/padded.hpp"
#include "support/sparse.hpp"

TEST_CASE("a product overwrites a stale destination, transposed too") {
    const csr_of<> a(2, 2, {0, 1, 1}, {0}, {2});
    const vec<float> x{3, 1};
    vec<float> y{nan_value, nan_value};
    y = matmul(a, x);
    CHECK(to_host(y) == floats{6, 0});
    y = {nan_value, nan_value};
    y = matmul(transpose(a), x);
    CHECK(to_host(y) == floats{6, 0});
    CHECK(to_host(matmul(transpose(csr_of<>(2, 3, {0, 1, 2}, {2, 0}, {2, 3})), vec<float>{1, 10})) ==
          floats{30, 0, 2});
}

TEST_CASE("repeated transposed products see the values change") {
    csr_of<> a(2, 3, {0, 1, 2}, {2, 0}, {2, 3});
    const auto lazy = matmul(transpose(a), vec<float>{1, 10});
    CHECK(to_host(lazy) == floats{30, 0, 2});
    a.values() *= 2;
    weft::reset_stats<B>();
    CHECK(to_host(lazy) == floats{60, 0, 4});
    CHECK(weft::stats<B>().launches + weft::stats<B>().offloads == 1);
}

TEST_CASE("a dense operand on either side, plain or adjoint, in any layout") {
    using T = std::complex<float>;
    const table a = random_table(30, 20, 200, 1, {1, 2});
    const table a_adjoint =
        changed(transposed(a), [](int64_t, int64_t, exact_value value) { return std::conj(value); });
    const auto A = from_table<T, int64_t>(a);
    const auto x = reference::complex_values<T>(30, 2);
    const auto wide = reference::complex_values<T>(30 * 6, 3);
    padded<T, 2> X({30, 6}, 1, wide);
    const mat<T> by_columns = transpose(*X);

    CHECK_EQUAL_ELEMENTS(to_host(matmul(*padded_vector(x, 1), A)), times_dense(transposed(a), x));
    CHECK_EQUAL_ELEMENTS(to_host(matmul(adjoint(A), *X)), times_dense(a_adjoint, wide, 6));
    CHECK_EQUAL_ELEMENTS(to_host(matmul(adjoint(A), transpose(by_columns))), times_dense(a_adjoint, wide, 6));
    CHECK_EQUAL_ELEMENTS(to_host(transpose(eval(matmul(by_columns, A)))),
                         times_dense(transposed(a), wide, 6));
    CHECK_REFUSED(weft::shape_error, "matmul: shapes (30, 6) and (30, 20)", matmul(*X, A));
}

TEST_CASE("a transposed product with long columns") {
    const table a = random_table(200, 50, 4000, 5);
    const floats x = reference::small_values<float>(200, 1);
    CHECK_EQUAL_ELEMENTS(to_host(matmul(transpose(from_table(a)), vec<float>(x))),
                         times_dense(transposed(a), x));
}

TEST_CASE("a csc multiplies as it is and transposed") {
    const table a = random_table(30, 20, 200, 4);
    const weft::csc<float, B> A = from_table(a);
    const floats x = reference::small_values<float>(30, 5);
    CHECK_EQUAL_ELEMENTS(to_host(matmul(A, vec<float>(x)(slice(0, 20)))), times_dense(a, x));
    CHECK_EQUAL_ELEMENTS(to_host(matmul(vec<float>(x), A)), times_dense(transposed(a), x));
}

TEST_CASE("in each semiring, an empty row gives the identity") {
    constexpr float endless = std::numeric_limits<float>::infinity();
    const csr_of<> a(3, 2, {0, 2, 2, 3}, {0, 1, 0}, {5, 1, 2});
    CHECK(to_host(matmul(a, vec<float>{0, 3}, weft::min_plus)) == floats{4, endless, 2});
    CHECK(to_host(matmul(a, mat<float>{{0, 1}, {3, 1}}, weft::max_times)) == floats{3, 5, 0, 0, 0, 2});
    CHECK(to_host(matmul(a, vec<bool>{false, true}, weft::or_and)) == std::vector<bool>{true, false, false});

    constexpr int far = std::numeric_limits<int>::max();
    CHECK(to_host(matmul(weft::cast<int>(a), vec<int>{far, 3}, weft::min_plus)) == ints{4, far, far});
    CHECK(to_host(matmul(mat<float>{{5, 1}, {2, 9}}, mat<float>{{0, 1}, {3, 1}}, weft::min_plus)) ==
          floats{4, 2, 2, 3});
}

TEST_CASE("max_times takes negative values, and only a sum of no terms is 0") {
    constexpr float endless = std::numeric_limits<float>::infinity();
    const csr_of<> a(3, 2, {0, 2, 2, 3}, {0, 1, 0}, {-1, -2, -endless});
    const mat<float> X{{1, 2}, {1, 0.5}};
    CHECK(to_host(matmul(a, vec<float>{1, 1}, weft::max_times)) == floats{-1, 0, -endless});
    CHECK(to_host(matmul(a, X, weft::max_times)) == floats{-1, -1, 0, 0, -endless, -endless});

    const mat<float> D{{-1, -2}};
    for (const int64_t depth : {2, 0}) {
        const slice terms(0, depth);
        const float expected = depth == 0 ? 0 : -1;
        CHECK(to_host(matmul(D(weft::all, terms), X(terms), weft::max_times)) == floats(2, expected));
        CHECK(to_host(matmul(D(weft::all, terms), X(terms, 0), weft::max_times)) == floats{expected});
    }
}

TEST_CASE("min_plus of integers stops at the smallest") {
    constexpr int least = std::numeric_limits<int>::min();
    const csr_of<> a(2, 2, {0, 1, 2}, {0, 1}, {-5, 5});
    CHECK(to_host(matmul(weft::cast<int>(a), vec<int>{least + 2, least}, weft::min_plus)) ==
          ints{least, least + 5});
}

TEST_CASE("only a matrix's own entries of a dense product are computed") {
    for (const int64_t depth : {0, 5, 64}) {
        const table s = random_table(40, 50, 300, 6);
        const floats u = reference::small_values<float>(40 * depth, 7);
        const floats v = reference::small_values<float>(50 * depth, 8);
        const table expected = changed(s, [&](int64_t i, int64_t j, exact_value value) {
            double sum = 0;
            for (int64_t k = 0; k < depth; ++k)
                sum += double{reference::at(u, i * depth + k) * reference::at(v, j * depth + k)};
            return value * sum;
        });
        const auto scores = matmul(mat<float>(40, depth, u), transpose(mat<float>(50, depth, v)));
        CHECK_MATRIX(from_table(s) * scores, expected);
        CHECK_MATRIX((weft::csc<float, B>(from_table(s)) * scores), expected);
    }
}

TEST_CASE("a matrix's values may be the destination of a product that reads them") {
    csr_of<> a(2, 2, {0, 1, 2}, {1, 0}, {2, 3});
    a.values() = matmul(transpose(a), vec<float>{1, 10});
    CHECK(to_host(a.values()) == floats{30, 2});
}
