#include "support/sparse.hpp"

TEST_CASE("selected and scaled rows go through the products' kernels") {
    for (const auto& [name, a] : reference::awkward_tables()) {
        INFO(name);
        const ints ids = a.rows == 0 ? ints{} : reference::random_integers<int>(a.rows + 1, 0, a.rows - 1, 1);
        const floats weights = reference::small_values<float>(std::ssize(ids), 2);
        const table expected = changed(rows_of(a, ids), [&](int64_t i, int64_t, exact_value value) {
            return value * double{reference::at(weights, i)};
        });
        const auto lazy = from_table(a)(vec<int>(ids), weft::all) * vec<float>(weights)(weft::all, newaxis);

        const floats x = reference::small_values<float>(a.cols, 3);
        CHECK_EQUAL_ELEMENTS(to_host(matmul(lazy, vec<float>(x))), times_dense(expected, x));
        for (const int64_t width : {3, 68}) {
            if (width > 3 && a.cols > 1000) continue;
            const floats wide = reference::small_values<float>(a.cols * width, 4);
            CHECK_EQUAL_ELEMENTS(to_host(matmul(lazy, mat<float>(a.cols, width, wide))),
                                 times_dense(expected, wide, width));
        }
    }
}

TEST_CASE("gathers of a product's gathered rows, when computing all the rows is less work") {
    const csr_of<> a(3, 6, {0, 6, 6, 6}, {0, 1, 2, 3, 4, 5}, {1, 1, 1, 1, 1, 2});
    const auto product = matmul(a, vec<float>{1, 1, 1, 1, 1, 1});
    const vec<int> second{2, 0};
    for (const vec<int>& first : {vec<int>{1, 2, 0, 0}, vec<int>{0, 0, 0}}) {  // by rows, and by entries
        weft::reset_stats<B>();
        CHECK(to_host(product(first)(second)) == floats{7, first.size() == 4 ? 0.0F : 7.0F});
        CHECK(weft::stats<B>().cuts >= 1);
    }
}

TEST_CASE("a transposed product, for every shape of rows") {
    for (const auto& [name, a] : reference::awkward_tables()) {
        INFO(name);
        const floats x = reference::small_values<float>(a.rows, 5);
        CHECK_EQUAL_ELEMENTS(to_host(matmul(transpose(from_table(a)), vec<float>(x))),
                             times_dense(transposed(a), x));
    }
}
