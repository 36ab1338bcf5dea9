#include "support/backend.hpp"

using reference::at;
using reference::tabulate;

namespace {

/// The run-time cuts that an assignment makes.
template <class Assign>
int64_t cuts_of(const Assign& assign) {
    weft::reset_stats<B>();
    assign();
    CHECK((weft::stats<B>().temporary_bytes > 0) == (weft::stats<B>().cuts > 0));
    return weft::stats<B>().cuts;
}

}  // namespace

TEST_CASE("shifts, reversals and gathers onto themselves read first") {
    for (const int64_t n : {4, 1'000'000}) {
        const ints start = tabulate<int>(n, [](int64_t i) { return i; });
        vec<int> x(start);
        CHECK(cuts_of([&] { x(slice(1, none)) = x(slice(none, -1)); }) == 1);
        CHECK_EQUAL_ELEMENTS(to_host(x),
                             tabulate<int>(n, [](int64_t i) { return std::max<int64_t>(i - 1, 0); }));

        x = vec<int>(start);
        CHECK(cuts_of([&] { x = x(slice(none, none, -1)); }) == 1);
        CHECK_EQUAL_ELEMENTS(to_host(x), tabulate<int>(n, [&](int64_t i) { return n - 1 - i; }));

        CHECK(cuts_of([&] { x = x(x); }) == 1);
        CHECK_EQUAL_ELEMENTS(to_host(x), start);

        CHECK(cuts_of([&] { x += x(1); }) == 1);
        CHECK_EQUAL_ELEMENTS(to_host(x), tabulate<int>(n, [](int64_t i) { return i + 1; }));
    }
}

TEST_CASE("reading in step, or from other parts of the storage, takes no temporary") {
    vec<int> x{1, 2, 3, 4};
    CHECK(cuts_of([&] { x += x; }) == 0);
    CHECK(cuts_of([&] { x(slice(0, 2)) = x(slice(2, 4)); }) == 0);
    CHECK(cuts_of([&] { x(slice(0, 4, 2)) = x(slice(1, 4, 2)); }) == 0);
    CHECK(cuts_of([&] { x(0) = sum(x); }) == 0);
    CHECK(to_host(x) == ints{32, 8, 8, 8});

    mat<int> m{{1, 2, 3, 4}, {5, 6, 7, 8}};
    CHECK(cuts_of([&] { m(weft::all, slice(0, 2)) = m(weft::all, slice(2, 4)); }) == 0);
    CHECK(cuts_of([&] { m += m(0); }) == 1);
    CHECK(to_host(m) == ints{6, 8, 6, 8, 10, 12, 10, 12});
}

TEST_CASE("a product may write over its operand, or its matrix's values") {
    const reference::sparse a = reference::with_row_lengths(std::vector<int64_t>(5000, 1), 5000);
    const floats start = reference::small_values<float>(a.cols, 1);
    const doubles product = reference::multiply(a, 1, [&](int64_t k, int64_t) { return at(start, k); });
    auto matrix = upload<float>(a);
    const vec<float> fixed(start);

    vec<float> x = fixed;
    CHECK(cuts_of([&] { x = matmul(matrix, x); }) == 1);
    CHECK_EQUAL_ELEMENTS(to_host(x), product);

    CHECK(cuts_of([&] { x -= matmul(matrix, fixed); }) == 0);
    CHECK_EQUAL_ELEMENTS(to_host(x), floats(5000));

    CHECK(cuts_of([&] { matrix.values()(slice(none, none, -1)) = matmul(matrix, fixed); }) == 1);
    CHECK_EQUAL_ELEMENTS(to_host(matrix.values()), doubles(product.rbegin(), product.rend()));
}
