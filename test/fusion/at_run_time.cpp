#include "check_plan.hpp"

using reference::at;

namespace {

void check_one_cut(int64_t temporary_bytes) {
    CHECK(weft::stats<B>().kernels == 2);
    CHECK(weft::stats<B>().cuts == 1);
    CHECK(weft::stats<B>().temporary_bytes == temporary_bytes);
}

}  // namespace

TEST_CASE_METHOD(operands, "an element gather is adaptive, and stays fused while it is small") {
    check_plan<1, 1>(matmul(A, x(swapped)), {12, -30});
}

TEST_CASE("an element gather that is read many times is stored, unless it is inlined") {
    const reference::sparse a = reference::with_row_lengths(std::vector<int64_t>(8192, 8), 100);
    const floats values = reference::small_values<float>(30, 1);
    const ints ids = reference::random_integers<int>(100, 0, 29, 2);
    const auto expected = reference::as<float>(
        reference::multiply(a, 1, [&](int64_t k, int64_t) { return at(values, at(ids, k)); }));
    const auto gather = vec<float>(values)(vec<int>(ids));
    const auto A = upload<float>(a);

    weft::reset_stats<B>();
    CHECK(to_host(matmul(A, gather)) == expected);
    check_one_cut(400);
    CHECK_CONTAINS(explain(matmul(A, gather)),
                   "cut at run time: t0 is stored because the product would repeat its gather");

    check_plan<1>(matmul(A, inlined(gather)), expected);
}

TEST_CASE_METHOD(operands, "a product of one row is stored, and then broadcast") {
    const weft::csr<float, B> row(1, 2, {0, 2}, {0, 1}, {1, 1});
    weft::reset_stats<B>();
    CHECK(to_host(X - matmul(row, X)) == floats{-10, -20, -1, -2});
    check_one_cut(8);
    CHECK_CONTAINS(explain(X - matmul(row, X)), "because it is broadcast");

    vec<float> y(3);
    weft::reset_stats<B>();
    y(weft::all) = matmul(row, x);
    check_one_cut(4);
    CHECK(to_host(y) == floats{11, 11, 11});
}

TEST_CASE_METHOD(operands, "a total is stored, and then broadcast into a view") {
    weft::reset_stats<B>();
    X(weft::all, 0) = sum(X);
    check_one_cut(4);
    CHECK(to_host(X) == floats{33, 2, 33, 20});
}

TEST_CASE_METHOD(operands, "a product of one row is broadcast over rows that no array has") {
    const weft::csr<float, B> row(1, 2, {0, 2}, {0, 1}, {1, 2});
    const vec<int> thrice(3);
    CHECK(to_host(matmul(row, x) + sum(x)(newaxis)(thrice)) == floats{32, 32, 32});
    CHECK(item(sum(matmul(row, X) + (-x)(newaxis)(thrice))) == 3 * (63 - 11));
}
