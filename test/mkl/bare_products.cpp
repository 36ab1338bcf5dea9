#include <dlfcn.h>
#include <mkl.h>

#include <atomic>

#include "support/sparse.hpp"

namespace {

/// Each thread's share of a product has a handle.
std::atomic<bool> has_seen_handle{false};

bool has_wide_integers() {
    const char* layer = std::getenv("MKL_INTERFACE_LAYER");
    return layer != nullptr && std::string_view(layer) == "ILP64";
}

/// On a discrete GPU, nothing reaches the host. Nor does MKL get indices that it would misread.
int if_on_host(int products) {
    if (has_wide_integers()) return 0;
#if defined(WEFT_TEST_ON_opencl)
    if (!weft::current_opencl_device().unified_memory) return 0;
#endif
    return products;
}

struct narrow_operand {
    static constexpr int64_t rows = 300;
    static constexpr int64_t cols = 200;

    /// 1 if MKL ran the product in `work`, and else 0.
    template <class Work>
    static int products_in(const Work& work) {
        has_seen_handle = false;
        work();
        return has_seen_handle ? 1 : 0;
    }

    table a = random_table(rows, cols, 9000, 1);
    csr_of<> A = from_table(a);
    floats dense = reference::small_values<float>(cols * 2, 2);
    mat<float> X = mat<float>(cols, 2, dense);
};

}  // namespace

// It stands in front of MKL's own.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" sparse_status_t mkl_sparse_destroy(sparse_matrix_t handle) {
    has_seen_handle = true;
    return reinterpret_cast<decltype(&mkl_sparse_destroy)>(dlsym(RTLD_NEXT, __func__))(handle);
}

TEMPLATE_TEST_CASE("a narrow real product goes to MKL, between views at offsets", "", float, double,
                   std::complex<float>, std::complex<double>) {
    using T = TestType;
    constexpr bool is_real = std::is_floating_point_v<T>;
    const table a = random_table(300, 200, 9000, 1, is_real ? exact_value(1) : exact_value(1, 2));
    const auto A = from_table<T>(a);
    const mat<T> wide(200, 5, reference::as<T>(reference::small_values<double>(1000, 2)));
    const auto X = wide(weft::all, slice(1, 3));
    mat<T> padded = weft::full(T(nan_value), 300, 4);
    auto Y = padded(weft::all, slice(2, 4));

    CHECK(narrow_operand::products_in([&] { Y = matmul(A, X); }) == if_on_host(is_real ? 1 : 0));
    CHECK(reference::first_difference(to_host(Y), times_dense(a, to_host(X), 2)) == -1);
    CHECK(item(all_of(isnan(real(padded(weft::all, slice(0, 2)))))));
}

TEST_CASE_METHOD(narrow_operand, "MKL sees values change, clears empty rows, and keeps 0 * nan") {
    const auto expected = times_dense(scaled(2, a), dense, 2);
    eval(matmul(A, X));
    A.values() *= 2;
    CHECK(products_in([&] { CHECK(reference::first_difference(to_host(matmul(A, X)), expected) == -1); }) ==
          if_on_host(1));

    const csr_of<> zeros(41, 5000, 125 * relu(weft::iota(42) - 1), weft::iota(5000),
                         weft::zeros<float>(5000));
    mat<float> poisoned(5000, 2);
    poisoned(7, 1) = nan_value;
    mat<float> Y = weft::full(nan_value, 41, 2);
    CHECK(products_in([&] { Y = matmul(zeros, poisoned); }) == if_on_host(1));
    CHECK((Y.at(0, 0) == 0 && Y.at(0, 1) == 0 && Y.at(1, 0) == 0 && std::isnan(Y.at(1, 1))));
}

TEST_CASE_METHOD(narrow_operand, "a long row stays with weft, which keeps its digits") {
    const csr_of<> tenths(1, 50'000, {0, 50'000}, weft::iota(50'000), weft::full(0.1F, 50'000));
    const mat<float> ones = weft::ones<float>(50'000, 2);
    mat<float> Y(1, 2);
    CHECK(products_in([&] { Y = matmul(tenths, ones); }) == 0);
    CHECK(std::abs(Y.at(0, 1) - 5000) < 0.05F);
}

TEST_CASE_METHOD(narrow_operand,
                 "the program keeps the integers that it chose, and dense products suit them") {
    eval(matmul(A, X));
    CHECK(mkl_set_interface_layer(MKL_INTERFACE_LP64) == (has_wide_integers() ? MKL_INTERFACE_ILP64 : 0));
    const mat<float> square{{1, 2}, {3, 4}};
    CHECK(to_host(matmul(square, square)) == floats{7, 10, 15, 22});
}

TEST_CASE("threads share a large product's rows") {
    const table a = random_table(3000, 200, 90'000, 1);
    const floats dense = reference::small_values<float>(400, 2);
    const csr_of<> A = from_table(a);
    mat<float> Y = weft::full(nan_value, 3000, 2);
    CHECK(narrow_operand::products_in([&] { Y = matmul(A, mat<float>(200, 2, dense)); }) == if_on_host(1));
    CHECK(reference::first_difference(to_host(Y), times_dense(a, dense, 2)) == -1);
}

TEST_CASE("scattered gathers from a large operand stay on weft's kernels") {
    constexpr int cols = 100'000;
    const auto products = [](int step, int width) {
        const csr_of<> A(5000, cols, weft::iota(5001), weft::iota(5000) * step, weft::ones<float>(5000));
        return narrow_operand::products_in([&] { eval(matmul(A, mat<float>(cols, width))); });
    };
    CHECK(products(1, 15) == if_on_host(1));
    CHECK(products(1, 16) == 0);
    CHECK(products(19, 5) == 0);
    CHECK(products(19, 3) == 0);
}

TEST_CASE_METHOD(narrow_operand, "all other products stay on weft's kernels") {
    CHECK(products_in([&] { eval(relu(matmul(A, X))); }) == 0);
    CHECK(products_in([&] { eval(matmul(A, X, weft::min_plus)); }) == 0);
    CHECK(products_in([&] { eval(matmul(A, mat<float>(cols, 64))); }) == 0);
    CHECK(products_in([&] { eval(matmul(A, transpose(mat<float>(2, cols)))); }) == 0);
    CHECK(products_in([&] { eval(matmul(A, weft::flip<0>(X))); }) == 0);
    CHECK(products_in([&] { eval(matmul(from_table(random_table(rows, cols, 90, 1)), X)); }) == 0);
}
