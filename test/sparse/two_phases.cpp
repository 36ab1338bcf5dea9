#include <weft/detail/runtime/memory/pool.hpp>

#include "support/sparse.hpp"

namespace {

using complex_csr = csr_of<std::complex<float>>;

struct planned_operands {
    table a = random_table(30, 30, 150, 1, {1, 1});
    table b = random_table(30, 30, 150, 2);
    table d = random_table(30, 30, 100, 3);
    complex_csr A = from_table<std::complex<float>>(a);
    complex_csr F = from_table<std::complex<float>>(b);
    complex_csr D = from_table<std::complex<float>>(d);
    complex_csr C;
};

}  // namespace

TEST_CASE_METHOD(planned_operands, "either factor of a sparse product may be transposed") {
    CHECK_MATRIX(matmul(transpose(A), F), product(transposed(a), b));
    CHECK_MATRIX(matmul(A, transpose(F)), product(a, transposed(b)));
    CHECK_MATRIX(matmul(transpose(A), transpose(F)), product(transposed(a), transposed(b)));
    CHECK_MATRIX(transpose(matmul(A, F)) * D, shared_entries(transposed(product(a, b)), d));
    CHECK_REFUSED(weft::shape_error, "matmul: shapes (30, 30) and (0, 0)", matmul(A, C));
}

TEST_CASE_METHOD(planned_operands, "a plan fills a matrix in place, again and again") {
    const auto plan = symbolic(matmul(A, F));
    const reference::compressed expected(product(a, b));
    CHECK(plan.nnz() == std::ssize(expected.columns));
    CHECK_EQUAL_ELEMENTS(to_host(plan.offsets()), expected.offsets);

    plan.numeric(C, matmul(A, F));
    CHECK_MATRIX(C, product(a, b));
    const auto values = C.values();
    A.values() *= 2;
    weft::reset_stats<B>();
    plan.numeric(C, matmul(A, F));
    CHECK((weft::stats<B>().kernels == 1 && weft::stats<B>().temporary_bytes == 0));
    CHECK_EQUAL_ELEMENTS(to_host(values), reference::compressed(scaled(2, product(a, b))).values);

    // Equal patterns will do, wherever they were made.
    plan.numeric(C, matmul(from_table<std::complex<float>>(scaled(3, a)), F));
    CHECK_EQUAL_ELEMENTS(to_host(values), reference::compressed(scaled(3, product(a, b))).values);
}

TEST_CASE_METHOD(planned_operands, "a plan refuses other patterns, and leaves the matrix as it was") {
    const auto plan = symbolic(matmul(A, F));
    plan.numeric(C, matmul(A, F));
    CHECK_REFUSED(weft::format_error, "an operand's pattern", plan.numeric(C, matmul(A, D)));
    CHECK_REFUSED(weft::format_error, "an operand's pattern", plan.numeric(C, matmul(transpose(A), F)));
    CHECK_REFUSED(weft::format_error, "the expression differs", plan.numeric(C, A * F));
    CHECK_REFUSED(weft::format_error, "the result's pattern", plan.numeric(C, A));
    CHECK_MATRIX(C, product(a, b));
}

TEST_CASE_METHOD(planned_operands, "scaled sums of matrices and products have two phases too") {
    const auto sum_plan = symbolic(2 * A + 3 * D);
    sum_plan.numeric(C, 5 * A + 7 * D);
    CHECK_MATRIX(C, added(scaled(5, a), scaled(7, d)));

    const auto plan = symbolic(2 * matmul(A, F) + 3 * D);
    plan.numeric(C, 5 * matmul(A, F) + 7 * D);
    CHECK_MATRIX(C, added(scaled(5, product(a, b)), scaled(7, d)));
}

TEST_CASE("a plan checks an operand even where the difference is filtered out") {
    const csr_of<> lower(2, 2, {0, 1, 1}, {0}, {1});
    const csr_of<> wider(2, 2, {0, 2, 2}, {0, 1}, {1, 2});
    const auto plan = symbolic(tril(wider));
    csr_of<> c;
    plan.numeric(c, tril(wider));
    CHECK(to_host(c.values()) == floats{1});
    CHECK_REFUSED(weft::format_error, "an operand's pattern", plan.numeric(c, tril(lower)));
}

TEST_CASE("a product may fill one of its own factors") {
    csr_of<> a(2, 2, {0, 2, 4}, {0, 1, 0, 1}, {1, 2, 3, 4});
    symbolic(matmul(a, a)).numeric(a, matmul(a, a));
    CHECK(to_host(a.values()) == floats{7, 10, 15, 22});
}

TEST_CASE("a product's workspace does not grow with its terms") {
    constexpr int64_t n = 500;
    const csr_of<> ones(n, n, weft::iota(n + 1) * n, weft::iota(n * n) % n, floats(n * n, 1));
    csr_of<> square;
    const std::size_t peak =
        weft::detail::engine<B>::memory().peak_during([&] { square = matmul(ones, ones); });
    CHECK(to_host(square.values()) == floats(n * n, n));
    CHECK(peak < 8 * n * n + 1'000'000);
}

TEST_CASE("a result too large for its indices or for memory is refused before it is allocated") {
    const auto row = [](auto index, int64_t n) {
        return csr_of<float, decltype(index)>(1, n, {0, n}, weft::iota(n),
                                              floats(static_cast<std::size_t>(n), 1));
    };
    const std::size_t peak = weft::detail::engine<B>::memory().peak_during([&] {
        CHECK_REFUSED(weft::format_error,
                      "2500000000 entries are too many for 32-bit indices; use std::int64_t",
                      eval(row(0, 50'000)(vec<int>(50'000), weft::all)));
        CHECK_REFUSED(weft::memory_error, "1000000000000 entries do not fit",
                      eval(row(int64_t{0}, 1'000'000)(vec<int>(1'000'000), weft::all)));
    });
    CHECK(peak < 100'000'000);
}
