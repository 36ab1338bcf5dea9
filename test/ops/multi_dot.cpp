#include <weft/detail/runtime/memory/pool.hpp>

#include "support/backend.hpp"

TEST_CASE("multi_dot takes the cheapest order") {
    // The other order would overflow, in 40,000 x 40,000 elements.
    constexpr int64_t length = 40'000;
    const mat<float> column(length, 1, floats(length, 0x1p100F));
    const mat<float> row(1, length, floats(length, 0x1p100F));
    const vec<float> x(floats(length, 0x1p-120F));
    CHECK(to_host(multi_dot(column, row, x)) == floats(length, 0x1p80F * length));
    CHECK(to_host(multi_dot(x, column, row)) == floats(length, 0x1p80F * length));
}

TEST_CASE("multi_dot of a few entries costs nothing by their shape") {
    constexpr int n = 1'000'000'000;
    const weft::coo<float, B> huge(n, n, {5, 7, n - 1}, {7, 3, 5}, {2, 3, 5});
    CHECK(weft::detail::engine<B>::memory().peak_during([&] {
        const weft::coo<float, B> cube = multi_dot(huge, huge, huge);
        CHECK(to_host(cube.row_ids()) == ints{n - 1});
        CHECK(to_host(cube.values()) == floats{30});
    }) < 10'000'000);
}

TEST_CASE("multi_dot mixes dense and sparse factors") {
    const weft::csr<float, B> A{2, 2, {0, 2, 3}, {0, 1, 0}, {1, 2, -3}};  // [[1, 2], [-3, 0]]
    const mat<float> X{{1, 2, 0}, {0, 1, 1}};
    const vec<float> x{1, 10};
    CHECK(to_host(multi_dot(A, A, X)) == floats{-5, -8, 2, -3, -12, -6});
    CHECK(to_host(multi_dot(x, A, X, transpose(X))) == floats{-141, -54});
    CHECK(item(multi_dot(x, A, x)) == -9);

    const weft::csr<float, B> cube = multi_dot(A, A, A);
    CHECK(to_host(cube.values()) == floats{-11, -10, 15, -6});
    CHECK_REFUSED(weft::shape_error, "multi_dot: shapes (2, 3) and (2, 2) do not match", multi_dot(A, X, A));
}
