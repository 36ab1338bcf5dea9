#include <cmath>
#include <numeric>

#include "support/backend.hpp"

using reference::at;

TEST_CASE("a sum takes each element once, at every length and alignment") {
    for (const int64_t length : {0, 1, 5, 255, 257, 4096, 4097, 16383, 16384, 16385, 100'003}) {
        for (const int64_t offset : {0, 3}) {
            CAPTURE(length, offset);
            const floats values = reference::random_integers<float>(length, 1, 9, 1);
            vec<float> padded(length + 8);
            padded = nan_value;
            auto part = padded(slice(offset, offset + length));
            part = vec<float>(values);
            CHECK(item(sum(part)) == std::accumulate(values.begin(), values.end(), 0.0F));
        }
    }
}

TEST_CASE("a sum over a block of a matrix, and over a broadcast") {
    const floats values = reference::small_values<float>(int64_t{300} * 70, 1);
    const mat<float> m(300, 70, values);
    float block = 0;
    float first_row = 0;
    for (int64_t i = 0; i < std::ssize(values); ++i)
        block += i % 70 >= 3 && i / 70 % 2 == 1 ? at(values, i) : 0;
    for (int64_t j = 0; j < 70; ++j) first_row += at(values, j);

    CHECK(item(sum(m(slice(1, none, 2), slice(3, none)))) == block);
    CHECK(item(sum(mat<float>(300, 1) + m(0))) == 300 * first_row);
    CHECK(item(sum(m(slice(0, 0)))) == 0);
}

TEST_CASE("a long sum is as accurate as pairwise summation") {
    // Added one by one in float, this is wrong in the second digit. A GPU needs three rounds of teams.
    const int64_t count = 80'000'000;
    vec<float> tenths(count / 1000);
    tenths = 0.1F;
    const double exact = double{0.1F} * static_cast<double>(count);
    CHECK(std::abs(item(sum(mat<float>(1000, 1) + tenths)) - exact) < 1e-6 * exact);
}

TEST_CASE("a sum repeats bit for bit") {
    const vec<float> x(reference::rounding_values<float>(300'000));
    const float first = item(sum(x));
    for (int run = 0; run < 5; ++run) CHECK(item(sum(x)) == first);
}
