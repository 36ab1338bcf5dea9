#include <numeric>

#include "support/padded.hpp"

using reference::at;
using reference::small_values;
using reference::tabulate;

TEST_CASE("every length and alignment reads and writes exactly its elements") {
    for (const int64_t length : {0, 1, 3, 4, 5, 15, 16, 17, 1023, 1024, 1025, 16383, 16384, 16385, 50'001}) {
        for (const int64_t offset : {0, 1, 4}) {
            CAPTURE(length, offset);
            const floats a = small_values<float>(length + 8, 1);
            const floats b = small_values<float>(length + 8, 2);
            const slice part(offset, offset + length);
            vec<float> padded(length + 8);
            padded = 99;

            padded(part) = vec<float>(a)(part) + 2 * vec<float>(b)(slice(4, 4 + length));
            const floats expected = tabulate<float>(length + 8, [&](int64_t i) {
                return i >= offset && i < offset + length ? at(a, i) + 2 * at(b, i - offset + 4) : 99;
            });
            CHECK_EQUAL_ELEMENTS(to_host(padded), expected);
        }
    }
}

TEST_CASE("rows, columns and scalars broadcast over a block of a matrix") {
    constexpr int64_t stride = 40;
    for (const int64_t rows : {1, 2, 700}) {
        for (const int64_t cols : {1, 3, 8, 33, 40}) {
            CAPTURE(rows, cols);
            const floats m = small_values<float>(rows * stride, 1);
            const floats row = small_values<float>(cols, 2);
            const floats column = small_values<float>(rows, 3);
            mat<float> padded(rows, stride, m);

            auto block = padded(weft::all, slice(0, cols));
            block =
                block * vec<float>(column)(weft::all, newaxis) + vec<float>(row) - weft::scalar<float, B>(5);
            const floats expected = tabulate<float>(rows * stride, [&](int64_t i) {
                return i % stride < cols ? at(m, i) * at(column, i / stride) + at(row, i % stride) - 5
                                         : at(m, i);
            });
            CHECK_EQUAL_ELEMENTS(to_host(padded), expected);
        }
    }
}

TEST_CASE("rank 4, with steps on every axis") {
    const ints values = tabulate<int>(int64_t{4} * 5 * 6 * 7, [](int64_t i) { return i; });
    const weft::array<int, 4, B> source({4, 5, 6, 7}, values);
    ints expected;
    for (const int a : {3, 1}) {
        for (const int b : {1, 2, 3}) {
            for (const int c : {0, 5}) {
                for (const int d : {6, 4, 2, 0}) expected.push_back(-(((a * 5 + b) * 6 + c) * 7 + d));
            }
        }
    }
    CHECK(to_host((-source)(slice(none, none, -2), slice(1, -1), slice(0, 9, 5), slice(-1, none, -2))) ==
          expected);
    CHECK(to_host(-source) == tabulate<int>(std::ssize(values), [](int64_t i) { return -i; }));
}

TEST_CASE("packs of narrow elements convert into a wider destination") {
    const auto bytes = reference::random_integers<std::uint8_t>(1000, 0, 255, 1);
    const vec<std::uint8_t> source(bytes);
    const auto doubled = tabulate<std::uint8_t>(1000, [&](int64_t i) { return at(bytes, i) * 2; });
    CHECK(to_host(source + source) == doubled);
    CHECK(to_host(vec<double>(source + source)) == reference::as<double>(doubled));
}

#if !defined(WEFT_TEST_ON_cpu)
TEST_CASE("a domain that is too large for one launch takes several") {
    const int64_t most = std::exchange(weft::detail::most_positions_in_launch(), GENERATE(700, 2100));
    for (const auto& shape :
         std::vector<std::array<int64_t, 2>>{{1, 9001}, {3, 3000}, {230, 41}, {600, 16}}) {
        CAPTURE(shape);
        const floats values = reference::small_values<float>(shape[0] * shape[1], 1);
        padded<float, 2> m(shape, 16, values);
        const mat<float> flipped = transpose(*m);
        weft::reset_stats<B>();
        *m = 3 * *m - 2 * transpose(flipped);
        CHECK(weft::stats<B>().launches > 4);
        CHECK_EQUAL_ELEMENTS(m.contents(), values);
        CHECK(item(sum(*m)) == std::accumulate(values.begin(), values.end(), 0.0F));
    }
    weft::detail::most_positions_in_launch() = most;
}
#endif
