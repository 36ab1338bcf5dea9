#include "fusion/check_plan.hpp"

namespace {

struct sparse_operands : operands {
    weft::csr<float, B> T{2, 2, {0, 1, 2}, {1, 1}, {5, 7}};  // [[0, 5], [0, 7]]
};

/// Pins both counts, and that `stats` and `explain` agree with them.
template <int Kernels, int Temporaries, class E>
auto evaluated_with(const E& expression) {
    STATIC_REQUIRE(weft::plan_of<E>::kernels == Kernels);
    STATIC_REQUIRE(weft::plan_of<E>::temporaries == Temporaries);
    CHECK_CONTAINS(explain(expression), std::to_string(Kernels) +
                                            (Kernels == 1 ? " kernel and " : " kernels and ") +
                                            std::to_string(Temporaries) + " temp");
    weft::reset_stats<B>();
    auto result = eval(expression);
    CHECK(weft::stats<B>().kernels == Kernels);
    CHECK((weft::stats<B>().temporary_bytes > 0) == (Temporaries > 0));
    return result;
}

}  // namespace

TEST_CASE_METHOD(sparse_operands, "selected, scaled rows and a gathered operand are one kernel") {
    check_plan<1>(matmul(A(swapped, weft::all) * x(weft::all, newaxis), X(swapped, weft::all)),
                  {-30, -60, 120, 240});
    check_plan<1>(matmul(2 * transpose(A), x), {-58, 4});
}

TEST_CASE_METHOD(sparse_operands, "a pattern loads no values") {
    A.values() = nan_value;
    check_plan<1>(matmul(pattern(A), x), {11, 1});
    CHECK(opencl_source(matmul(pattern(A), x)).find("values_array") == std::string::npos);
    CHECK_CONTAINS(opencl_source(matmul(A, x)), "values_array");
}

TEST_CASE_METHOD(sparse_operands, "only the rows that a view shows are computed") {
    check_plan<1, 1>(matmul(A, x)(swapped), {-3, 21});
    check_plan<1, 1>((matmul(A, X) + x)(slice(1, none), swapped), {4, -2});
    CHECK_CONTAINS(explain(matmul(A, x)(slice(1, none))), "product over (1,)");

    const weft::csr<float, B> one_row(1, 2, {0, 1}, {1}, {2});
    check_plan<1>((matmul(one_row, x) + x)(slice(none, none, -1)), {30, 21});
}

TEST_CASE_METHOD(sparse_operands, "a product whose rows would be repeated is computed whole") {
    const auto often = matmul(A, x)(vec<int>{0, 1, 0});
    CHECK_CONTAINS(explain(often), "all of a product is computed because the index array repeats rows");
    CHECK_CONTAINS(explain(often + sum(A * T)), "all of a product is computed");  // a pattern comes first
    const weft::csr<float, B> hub(3, 2, {0, 2, 2, 2}, {0, 1}, {1, 2});
    weft::reset_stats<B>();
    CHECK(to_host(often) == floats{21, -3, 21});
    CHECK(to_host(matmul(hub, x)(vec<int>{0, 0, 0})) == floats{21, 21, 21});
    CHECK(weft::stats<B>().cuts == 2);
}

TEST_CASE_METHOD(sparse_operands, "a matrix is built once for a product with more indices than rows") {
    const auto often = matmul(tril(A), x)(vec<int>{0, 1, 0});
    CHECK_CONTAINS(explain(often), "4 kernels and 3 temporaries");
    weft::reset_stats<B>();
    CHECK(to_host(often) == floats{1, -3, 1});
    CHECK(weft::stats<B>().kernels == 4);
}

TEST_CASE_METHOD(sparse_operands, "a let inside a sum of matrices hides no outer one") {
    const auto product = [&](auto w) { return matmul(tril(A * w(weft::all, newaxis)) + T, staged(x)); };
    CHECK(to_host(let(x + 1, [&](auto v) { return v + let(v * 2, product); })) == floats{56, 15});
}

TEST_CASE_METHOD(sparse_operands, "a let reaches into sparse expressions") {
    const auto scaled_rows = [&](auto v) { return matmul(A * v(weft::all, newaxis) + T, matmul(A, x)) + v; };
    CHECK(to_host(let(x * 2, scaled_rows)) == floats{17, -1261});
    CHECK(item(let(sum(x), [&](auto s) { return sum(A * s + T * s); })) == 132);
    CHECK(to_host(let(X * 2, [&](auto v) { return v + prune(A * v, 5); })) == floats{2, 12, -40, 40});
}

TEST_CASE_METHOD(sparse_operands, "products and sums of matrices are made before they multiply") {
    CHECK(to_host(evaluated_with<3, 1>(matmul(matmul(A, T), x))) == floats{190, -150});
    CHECK(to_host(evaluated_with<2, 1>(matmul(A - T, x))) == floats{-29, -73});
    CHECK(to_host(matmul(x, matmul(A, T))) == floats{0, -131});
    CHECK(to_host(matmul(A + T, matmul(A, x))) == floats{0, -84});
    CHECK(to_host(evaluated_with<3, 2>(matmul(staged(A - T), x))) == floats{-29, -73});
}

TEST_CASE("the user's grouping keeps digits and range that another would lose") {
    const weft::csr<float, B> S(1, 2, {0, 2}, {0, 1}, {1e8, 2});
    const weft::csr<float, B> T(1, 2, {0, 2}, {0, 1}, {1e8, 1});
    CHECK(to_host(matmul(S - T, vec<float>{1, 1})) == floats{1});

    const weft::csr<float, B> P(1, 1, {0, 1}, {0}, {0x1p-100F});
    const weft::csr<float, B> Q(1, 1, {0, 1}, {0}, {0x1p100F});
    CHECK(to_host(matmul(matmul(P, Q), vec<float>{1e10})) == floats{1e10});
}

TEST_CASE("the user's grouping keeps a large temporary away") {
    constexpr int inner = 100'000;
    const weft::csr<float, B> P(1, inner, {0, 1}, {7}, {2});
    const weft::csr<float, B> Q = transpose(P);
    weft::reset_stats<B>();
    CHECK(to_host(matmul(matmul(P, Q), vec<float>{3})) == floats{12});
    CHECK(weft::stats<B>().temporary_bytes < inner);
}

TEST_CASE("a sum of matrices wraps in its own type, in any semiring") {
    const weft::csr<std::int8_t, B> a(1, 1, {0, 1}, {0}, {100});
    CHECK(to_host(matmul(a + a, vec<int>{1})) == ints{-56});
    CHECK(to_host(matmul(a + a, vec<std::int8_t>{1}, weft::min_plus)) == std::vector<std::int8_t>{-55});
}

TEST_CASE_METHOD(sparse_operands, "a sum is a pattern and one pass, and a product a pattern and its values") {
    CHECK(to_host(evaluated_with<2, 1>(2 * A + 3 * T).values()) == floats{2, 19, -6, 21});
    CHECK(to_host(evaluated_with<2, 0>(matmul(A, T)).values()) == floats{19, -15});
}

TEST_CASE_METHOD(sparse_operands, "a mask keeps a product from being formed") {
    const auto sampled = T * matmul(X, transpose(X));
    CHECK(to_host(evaluated_with<1, 0>(sampled).values()) == floats{250, 3500});
    CHECK(explain(sampled).find("dense matrix product") == std::string::npos);

    // The lower triangle of five nodes that are all joined.
    const weft::csr<int, B> L(5, 5, {0, 0, 1, 3, 6, 10}, {0, 0, 1, 0, 1, 2, 0, 1, 2, 3}, ints(10, 1));
    const auto triangles = sum(L * matmul(L, L));
    CHECK(item(evaluated_with<4, 4>(triangles)) == 10);
    CHECK_CONTAINS(explain(triangles), "at the entries of its mask");
    CHECK(explain(triangles).find("pattern of a product") == std::string::npos);
}

TEST_CASE_METHOD(sparse_operands, "a matrix that is built from an array sees the statements before it") {
    vec<float> y(2);
    const auto first = defer(swapped) = weft::cast<int>(0 * x);
    const auto second = defer(y) = matmul(A(swapped, weft::all), x);
    STATIC_REQUIRE(weft::plan_of<decltype(first), decltype(second)>::kernels == 2);
    fuse(first, second);
    CHECK(to_host(y) == floats{21, 21});
    fuse(defer(swapped) = swapped + 1, defer(y) = matmul(A, x)(swapped));
    CHECK(to_host(y) == floats{-3, -3});
}
