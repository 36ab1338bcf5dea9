#include <weft/detail/runtime/memory/pool.hpp>

#include <bit>
#include <cmath>
#include <locale>
#include <random>

#include "market_text.hpp"

namespace {

struct decimal_comma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] std::string do_grouping() const override { return "\1"; }
};

template <class T, class Bits>
void check_exact_round_trip() {
    using limits = std::numeric_limits<T>;
    std::vector<T> values{-T{0},         limits::denorm_min(), limits::min(),
                          limits::max(), limits::lowest(),     -limits::infinity()};
    std::mt19937_64 random(1);  // NOLINT(*-random-generator-seed,cert-*): a failure must repeat
    while (values.size() < 20000) {
        if (const auto value = std::bit_cast<T>(static_cast<Bits>(random())); !std::isnan(value))
            values.push_back(value);
    }
    const auto same_bits = [](T a, T b) { return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b); };
    const auto again = to_host(dense_from<T>(market_text(vec<T>(values))));
    CHECK(std::equal(values.begin(), values.end(), again.begin(), again.end(), same_bits));
}

}  // namespace

TEST_CASE("a coo is written from its entries") {
    CHECK(market_text(weft::coo<double, B>(5, 3, {4, 1}, {0, 2}, {2.5, -1})) ==
          banner() + "5 3 2\n2 3 -1\n5 1 2.5\n");
}

TEST_CASE("a sparse matrix is written as a coordinate file, with its explicit zeros") {
    const weft::csr<double, B> a(4, 3, {0, 0, 2, 2, 3}, {0, 2, 1}, {0.1, 0, -1e300});
    CHECK(market_text(a) == banner() + "4 3 3\n2 1 0.1\n2 3 0\n4 2 -1e+300\n");
    CHECK(market_text(weft::csr<double, B>()) == banner() + "0 0 0\n");
}

TEST_CASE("a dense matrix is written by columns, and a vector as a column") {
    CHECK(market_text(mat<int>{{1, 2, 3}, {4, 5, 6}}) ==
          banner("array integer general") + "2 3\n1\n4\n2\n5\n3\n6\n");
    CHECK(market_text(vec<bool>{true, false}) == banner("array integer general") + "2 1\n1\n0\n");
    CHECK(market_text(vec<std::int8_t>{-65}) == banner("array integer general") + "1 1\n-65\n");
    CHECK(market_text(vec<std::complex<double>>{{1, -2}}) == banner("array complex general") + "1 1\n1 -2\n");
    CHECK(market_text(mat<int>(0, 3)) == banner("array integer general") + "0 3\n");
}

TEST_CASE("every bit of a value comes back") {
    check_exact_round_trip<float, std::uint32_t>();
    check_exact_round_trip<double, std::uint64_t>();
    CHECK(std::isnan(dense_from<float>(market_text(vec<float>{-nan_value})).at(0, 0)));

    constexpr auto most = std::numeric_limits<std::uint64_t>::max();
    const std::string huge = market_text(vec<std::uint64_t>{most});
    CHECK_CONTAINS(huge, "unsigned-integer");
    CHECK(dense_from<std::uint64_t>(huge).at(0, 0) == most);
}

TEST_CASE("a tall matrix is written by its entries") {
    const weft::csc<double, B> tall(2'000'000'000, 2, {0, 0, 1}, {7}, {1.5});
    const std::string start = banner("coordinate real general") + "2000000000 2 1\n8 2 ";
    CHECK(weft::detail::engine<B>::memory().peak_during([&] {
        CHECK(market_text(tall) == start + "1.5\n");
        CHECK(market_text(2 * tall) == start + "3\n");
    }) < 1'000'000);
}

TEST_CASE("the locale changes nothing") {
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new decimal_comma));
    const std::string file = market_text(vec<double>{1234.5});
    const double again = dense_from(file).at(0, 0);
    std::locale::global(before);
    CHECK(file == banner("array real general") + "1 1\n1234.5\n");
    CHECK(again == 1234.5);
}

TEST_CASE("a stream that takes nothing is an error") {
    std::ofstream closed;
    CHECK_REFUSED(format_error, "the stream could not be written",
                  weft::write_matrix_market(closed, vec<double>{1}));
}
