#include <complex>

#include "support/backend.hpp"

TEST_CASE("the widest totals share a team's memory with a product's terms") {
    using number = std::complex<double>;
    constexpr int64_t rows = 3000;
    const weft::csr<number, B> identity(rows, rows, weft::iota(rows + 1), weft::iota(rows),
                                        weft::ones<number>(rows));
    const vec<number> x(std::vector<number>(rows, {1, 2}));
    vec<number> y(rows);
    weft::scalar<number, B> first;
    weft::scalar<number, B> second;
    weft::scalar<number, B> third;

    fuse(defer(y) = matmul(identity, x), defer(first) = sum(y), defer(second) = sum(y * x),
         defer(third) = sum(y + x));
    CHECK(item(first) == number(3000, 6000));
    CHECK(item(second) == number(-9000, 12000));
    CHECK(item(third) == number(6000, 12000));
}
