// A dense product in one kernel with its users, and a sparse one that a statement uses twice.

#include "support/backend.hpp"

using reference::at;

namespace {

template <class T>
struct dense_layer {
    int64_t rows;
    int64_t depth;
    int64_t cols;
    std::vector<T> left = reference::small_values<T>(rows * depth, 1);
    std::vector<T> right = reference::small_values<T>(depth * cols, 2);
    std::vector<T> bias = reference::small_values<T>(cols, 3);
    std::vector<T> sums = reference::dense_product(left, right, rows, depth, cols);
    mat<T> x{rows, depth, left};
    mat<T> w{depth, cols, right};
    vec<T> b{bias};

    [[nodiscard]] std::vector<T> activations() const {
        return reference::tabulate<T>(
            rows * cols, [&](int64_t i) { return std::max(T{0}, at(sums, i) + at(bias, i % cols)); });
    }
};

template <class T>
void check_dense_layer(int64_t rows, int64_t depth, int64_t cols) {
    CAPTURE(rows, depth, cols);
    const dense_layer<T> given{rows, depth, cols};
    const auto check = [&](const auto& x, const auto& w) {
        const auto layer = relu(matmul(x, w) + given.b);
        static_assert(weft::plan_of<decltype(layer)>::kernels == 1 &&
                      weft::plan_of<decltype(layer)>::temporaries == 0);
        mat<T> padded(rows + 2, cols);
        padded = -7;
        weft::reset_stats<B>();
        padded(slice(1, rows + 1)) = layer;
        const weft::statistics counted = weft::stats<B>();
        CHECK((counted.kernels == 1 && counted.temporary_bytes == 0 && counted.cuts == 0));
        std::vector<T> expected = given.activations();
        expected.insert(expected.begin(), static_cast<std::size_t>(cols), -7);
        expected.insert(expected.end(), static_cast<std::size_t>(cols), -7);
        CHECK_EQUAL_ELEMENTS(to_host(padded), expected);
    };
    check(given.x, given.w);
    check(transpose(mat<T>(transpose(given.x))), transpose(mat<T>(transpose(given.w))));
}

}  // namespace

TEST_CASE("a dense product takes its epilogue, in slabs or in its destination") {
    for (const int64_t cols : {1, 3, 16, 20, 47, 64, 100}) check_dense_layer<float>(131, 12, cols);
    for (const int64_t depth : {0, 1, 17, 64, 130}) check_dense_layer<float>(70, depth, 8);
    check_dense_layer<float>(1, 8, 8);
    check_dense_layer<float>(9, 300, 260);  // a factor too large for any slab
    for (const int64_t cols : {5, 34}) check_dense_layer<double>(203, 6, cols);
}

#if defined(WEFT_TEST_ON_cuda)
TEMPLATE_TEST_CASE("a large product's bias and relu are right in a library's epilogue too", "", float,
                   double) {
    using T = TestType;
    check_dense_layer<T>(4100, 64, 64);
    check_dense_layer<T>(1100, 150, 244);
    check_dense_layer<T>(1100, 33, 245);

    dense_layer<T> given{520, 520, 520};
    const auto product = matmul(given.x, given.w);
#if defined(WEFT_WITH_CUBLASLT)
    CHECK_CONTAINS(explain(relu(product + given.b)), "cuBLASLt");
#endif
    CHECK_EQUAL_ELEMENTS(to_host(given.b(weft::all, newaxis) + product),
                         reference::tabulate<T>(520 * 520, [&](int64_t i) {
                             return at(given.sums, i) + at(given.bias, i / 520);
                         }));
    CHECK_EQUAL_ELEMENTS(to_host(relu(transpose(product))), reference::tabulate<T>(520 * 520, [&](int64_t i) {
                             return std::max(T{0}, at(given.sums, i % 520 * 520 + i / 520));
                         }));
    mat<T> with_nan = given.x;
    with_nan(3, 5) = nan_value;
    CHECK(item(sum(isnan(eval(relu(matmul(with_nan, given.w)))))) == 520);
    given.x = relu(product + given.b);
    CHECK_EQUAL_ELEMENTS(to_host(given.x), given.activations());
}
#endif

TEST_CASE("a dense product's rows feed reductions, and may overwrite its factors") {
    for (const int64_t side : {8, 260}) {
        CAPTURE(side);
        dense_layer<float> given{side, side, side};
        const auto product = matmul(given.x, given.w);
        static_assert(weft::plan_of<decltype(sum<1>(product * product))>::kernels == 1);
        const doubles squares = reference::tabulate<double>(
            side * side, [&](int64_t i) { return at(given.sums, i) * at(given.sums, i); });
        CHECK_EQUAL_ELEMENTS(to_host(sum<1>(product * product)),
                             reference::sums_along(squares, reference::shape<2>{side, side}, 1));

        const mat<float> x = given.x * 1;
        given.x = relu(product + given.b);
        CHECK_EQUAL_ELEMENTS(to_host(given.x), given.activations());
        given.w = relu(matmul(x, given.w) + given.b);
        CHECK_EQUAL_ELEMENTS(to_host(given.w), given.activations());
    }
}

TEST_CASE("a dense product that two kernels use is computed once") {
    const dense_layer<float> given{5, 4, 3};
    const auto product = matmul(given.x, given.w);
    weft::reset_stats<B>();
    const mat<float> found = product - max(product);
    CHECK(weft::stats<B>().kernels == 3);
    const float most = *std::max_element(given.sums.begin(), given.sums.end());
    CHECK_EQUAL_ELEMENTS(to_host(found),
                         reference::tabulate<float>(15, [&](int64_t i) { return at(given.sums, i) - most; }));
}

TEST_CASE("a sparse product that a statement uses twice is computed once") {
    const weft::csr<float, B> a{2, 2, {0, 2, 3}, {0, 1, 0}, {1, 2, -3}};
    vec<float> x{1, 10};
    const auto products_in = [](const std::string& plan) {
        int count = 0;
        for (auto at = plan.find("matmul("); at != std::string::npos; at = plan.find("matmul(", at + 1))
            ++count;
        return count;
    };
    const auto check = [&]<class E>(const E& expression, int products, const floats& expected) {
        CHECK(products_in(explain(expression)) == products);
        weft::reset_stats<B>();
        const vec<float> found = expression;
        CHECK(weft::stats<B>().kernels <= weft::plan_of<E>::kernels);
        CHECK(to_host(found) == expected);
    };
    const auto p = matmul(a, x);
    check(p * p, 1, {441, 9});
    check(p - max(p), 1, {0, -24});
    check(p * p + matmul(a, vec<float>{0, 1}), 2, {443, 9});
    check(p * matmul(a, vec<float>{0, 1}), 2, {42, 0});
    x = p - max(p);
    CHECK(to_host(x) == floats{0, -24});
}
