#include "support/sparse.hpp"

TEST_CASE("a frozen matrix goes wherever a sparse operand does") {
    const csr_of<> given(2, 3, {0, 2, 3}, {0, 2, 1}, {1, 2, 3});
    const auto matrix = freeze(given);
    CHECK(matrix.nnz() == 3);
    CHECK(matrix.at(0, 2) == 2);
    CHECK(to_host(matrix.offsets()) == ints{0, 2, 3});
    CHECK(to_host(matrix.indices()) == ints{0, 2, 1});
    CHECK(to_host(matrix.values()) == floats{1, 2, 3});

    csr_of<> copy = matrix;
    copy.values() += 1;
    CHECK(to_host(matmul(copy, vec<float>{1, 1, 1})) == floats{5, 4});
    CHECK(to_host(csr_of<>(matrix + copy).values()) == floats{3, 5, 7});
    CHECK(to_host(csr_of<>(matmul(transpose(matrix), matrix)).values()) == floats{1, 2, 9, 2, 4});
    CHECK(to_host(matmul(matrix, mat<float>{{1, 2}, {3, 4}, {5, 6}})) == floats{11, 14, 9, 12});
    CHECK(to_host(matmul(vec<float>{1, 2}, matrix * vec<float>{1, 10, 100}(newaxis, weft::all))) ==
          floats{1, 60, 200});

    const auto means = matmul(matrix, vec<float>{3, 2, 6}) / weft::sum<1>(matrix);
    static_assert(weft::plan_of<decltype(means)>::kernels == 1);
    CHECK(to_host(means) == floats{5, 2});
}

TEST_CASE("copies of a frozen matrix share it, and one that is moved from is empty") {
    auto matrix = freeze(weft::speye<float, B>(300));
    const auto product = matmul(matrix, vec<float>(weft::ones<float>(300)));
    if (matrix.layout() != "compressed rows: this device takes whole rows")
        CHECK_CONTAINS(matrix.layout(), "constant diagonals");

    const auto copy = matrix;
    {
        const auto taken = std::move(matrix);
        CHECK(taken.layout() == copy.layout());
    }
    // NOLINTBEGIN(bugprone-use-after-move, *-Move)
    CHECK(matrix.rows() == 0);
    CHECK(to_host(matmul(matrix, vec<float>(0))).empty());
    // NOLINTEND(bugprone-use-after-move, *-Move)
    CHECK(to_host(product) == floats(300, 1));
}
