// These take more than 2 GB or 2^31 steps, so CTest leaves them out. Run a test program with the argument
// "[large]".

#include "support/backend.hpp"

TEST_CASE("more than 2^31 elements", "[.][large]") {
    constexpr int64_t count = (int64_t{1} << 31) + 5;
    CHECK(item(weft::eval<B>(sum(weft::ones<int64_t>(count)))) == 2'147'483'653);

    vec<std::uint8_t> bytes(count);
    bytes += 1;
    bytes(-1) = 7;
    CHECK(bytes.at(count - 1) == 7);
    CHECK(item(sum(bytes)) == count + 6);
    CHECK(item(argmax(bytes)) == count - 1);

    vec<bool> marks(2 * count);
    marks(slice(3, none, count)) = true;
    CHECK(to_host(weft::iota(2 * count)(marks)) == std::vector<int64_t>{3, count + 3});
}

TEST_CASE("a product of more than 2^31 entries is refused", "[.][large]") {
    constexpr int64_t n = 50'000;
    const weft::csr<float, B> row(1, n, {0, n}, weft::iota(n), weft::ones<float>(n));
    CHECK_REFUSED(weft::format_error, "matmul: 2500000000 entries are too many for 32-bit indices",
                  eval(matmul(transpose(row), row)));
}
