#include <cmath>

#include "market_text.hpp"

namespace market_numbers {

/// The values are repeats at (2, 1), among other entries. The sparse and the dense reader must agree.
template <class T>
T sum_of(const std::vector<std::string>& values, const std::string& kind = "integer general") {
    std::string file = banner("coordinate " + kind) + "3 3 " + std::to_string(2 * values.size()) + "\n";
    for (const std::string& value : values) file += "2 1 " + value + "\n3 1 0\n";
    const auto sparse = [&] { return sparse_from<T>(file).values().at(0); };
    const auto dense = [&] { return dense_from<T>(file).at(1, 0); };
    const auto cause = [](const std::string& message) { return message.substr(message.rfind(':') + 1); };
    CHECK(cause(message_of<format_error>(sparse)) == cause(message_of<format_error>(dense)));
    const T found = dense();
    CHECK(sparse() == found);
    return found;
}

TEST_CASE("many repeats keep their digits") {
    std::string file = banner("coordinate real general") + "1 1 100000\n";
    for (int i = 0; i < 100'000; ++i) file += "1 1 0.1\n";
    CHECK(std::abs(dense_from<float>(file).at(0, 0) - 10'000) < 0.1F);
    CHECK(std::abs(sparse_from<float>(file).values().at(0) - 10'000) < 0.1F);
}

TEST_CASE("16-bit values are rounded once, and must fit") {
    using weft::float16;
    CHECK(sum_of<float16>({"2049.00001"}, "real general") == 2050);
    CHECK(sum_of<float16>({"2048", "1", "1"}) == 2050);
    CHECK_REFUSED(format_error, "'65520' does not fit float16", sum_of<float16>({"65520"}));
    CHECK_REFUSED(format_error, "2 entries at (2, 1) does not fit float16",
                  sum_of<float16>({"60000", "60000"}));
    CHECK(market_text(vec<float16>{0.1}) == banner("array real general") + "1 1\n0.099975586\n");
}

TEST_CASE("the sum of repeats must fit the type") {
    CHECK_REFUSED(format_error, "the sum of the 2 entries at (2, 1) does not fit int32",
                  sum_of<int>({"2000000000", "2000000000"}));
    CHECK_REFUSED(format_error, "does not fit int32", sum_of<int>({"-2147483648", "-1"}));
    CHECK_REFUSED(format_error, "does not fit int64", sum_of<int64_t>({"9223372036854775807", "1"}));
    CHECK_REFUSED(format_error, "does not fit uint8",
                  sum_of<std::uint8_t>(std::vector<std::string>(256, "1")));
    CHECK_REFUSED(format_error, "does not fit float", sum_of<float>({"3e38", "3e38"}));
    CHECK_REFUSED(format_error, "at (1, 2) does not fit int32",
                  sum_of<int>({"-2147483647", "-1"}, "integer skew-symmetric"));
    CHECK(sum_of<std::uint8_t>(std::vector<std::string>(255, "1")) == 255);
    CHECK(sum_of<int>({"2147483647", "2000000000", "-2000000000"}) == 2147483647);
    CHECK(sum_of<int64_t>({"2000000000", "2000000000"}) == 4000000000);
    CHECK(sum_of<float>({"3e38", "3e38", "-3e38"}) == 3e38F);
    CHECK(std::isinf(sum_of<float>({"inf", "1"}, "real general")));
}

TEST_CASE("an integer may be written as a real, and is read exactly") {
    for (const char* word : {"1e+05", "1E5", "100000.", "100000.000", "+.1e6", "1000000e-1", "1.0D+05"})
        CHECK(sum_of<int>({word}) == 100000);
    CHECK(sum_of<int>({"-2.147483648e9"}) == std::numeric_limits<int>::min());
    CHECK(sum_of<int>({"0e99999999999999999999"}) == 0);
    CHECK(sum_of<std::uint8_t>({"-0"}) == 0);
    CHECK(sum_of<int64_t>({"9.007199254740993e15"}) == 9007199254740993);
    for (const char* word :
         {"1.5", "15e-1", "1.00000000000000000001", "1e-99999999999", "1e", ".", "inf", "nan", "0x10"})
        CHECK_REFUSED(format_error, "is not an integer", sum_of<int>({word}));
    for (const char* word : {"2.147483648e9", "1e10", "1e2000000000", "1e99999999999"})
        CHECK_REFUSED(format_error, "does not fit int32", sum_of<int>({word}));
    CHECK_REFUSED(format_error, "is not an unsigned integer", sum_of<std::uint8_t>({"-1e0"}));

    const auto a = sparse_from(banner() + "1e+05 1e+05 1e+00\n1 1e+05 2");
    CHECK(a.rows() == 100000);
    CHECK(a.indices().at(0) == 99999);
}

}  // namespace market_numbers
