#include <algorithm>
#include <array>
#include <iomanip>
#include <list>
#include <sstream>

#include "support/backend.hpp"

TEST_CASE("arrays are made from shapes, lists and ranges") {
    CHECK(to_host(vec<float>(3)) == floats{0, 0, 0});
    CHECK(to_host(vec<float>{3}) == floats{3});
    CHECK(to_host(vec<double>(std::list{1, 2})) == doubles{1, 2});
    CHECK(to_host(vec<bool>(std::vector{true, false})) == std::vector{true, false});
    CHECK(item(weft::scalar<int, B>()) == 0);
    CHECK(item(weft::scalar<int, B>(7)) == 7);
    CHECK(vec<float>().size() == 0);

    const mat<int> m{{1, 2, 3}, {4, 5, 6}};
    CHECK(m.shape() == std::array<int64_t, 2>{2, 3});
    CHECK((m.rows() == 2 && m.cols() == 3 && m.size() == 6));
    CHECK(to_host(m) == to_host(mat<int>(2, 3, std::array{1, 2, 3, 4, 5, 6})));
    CHECK(m.at(1, -1) == 6);
    CHECK(mat<int>{{1}, {2}}.shape() == std::array<int64_t, 2>{2, 1});
}

TEST_CASE("a shape makes an array of zeros, and unpacks") {
    CHECK(to_host(vec<float>(vec<int>{7, 8, 9}.shape())) == floats{0, 0, 0});
    const auto [rows, cols] = mat<float>(mat<int>(2, 3).shape()).shape();
    CHECK((rows == 2 && cols == 3));
}

TEST_CASE("recycled memory starts as zeros") {
    {
        const vec<float> dirty(floats(1000, 5));
    }
    CHECK(to_host(vec<float>(1000)) == floats(1000, 0));
}

TEST_CASE("impossible arrays are refused") {
    CHECK_REFUSED(weft::shape_error, "(2, -1) has a negative extent", mat<float>(2, -1));
    CHECK_REFUSED(weft::shape_error, "(2, 2) needs 4 elements, but 3 were given",
                  mat<float>(2, 2, floats(3)));
    CHECK_REFUSED(weft::shape_error, "a row of 1 elements follows one of 2", mat<float>{{1, 2}, {3}});
    CHECK_REFUSED(weft::memory_error, "more than 2^63 elements",
                  mat<float>(int64_t{1} << 40, int64_t{1} << 40));
    CHECK_REFUSED(weft::memory_error, "cannot allocate", vec<double>(int64_t{1} << 62));
    CHECK_THROWS_AS(vec<float>(int64_t{1} << 48), weft::memory_error);
    CHECK_REFUSED(weft::index_error, "index 2 is outside axis 0 of shape (2, 3)", mat<float>(2, 3).at(2, 0));
    CHECK(to_host(vec<float>{1} + 1) == floats{2});
}

TEST_CASE("an evaluation that runs out of memory changes nothing, and the next one works") {
    vec<float> x{1, 2};
    const auto scaled_by_sum_of = [&](int64_t ones) {
        return x * sum(staged(x(0) * weft::ones<float>(ones)));
    };
    CHECK_THROWS_AS(x = scaled_by_sum_of(int64_t{1} << 48), weft::memory_error);
    CHECK(to_host(x) == floats{1, 2});
    vec<float> resized{7};
    CHECK_THROWS_AS(resized = scaled_by_sum_of(int64_t{1} << 48), weft::memory_error);
    CHECK(to_host(resized) == floats{7});
    x = scaled_by_sum_of(3);
    CHECK(to_host(x) == floats{3, 6});
}

TEST_CASE("arrays print as nested lists") {
    std::ostringstream out;
    out << std::setw(2) << mat<std::int8_t>{{1, 2}, {3, -4}} << vec<float>(0) << weft::scalar<float, B>(0.5F);
    CHECK(out.str() == "[[ 1,  2],\n [ 3, -4]][]0.5");
}

TEST_CASE("dense and sparse arrays are copied between back ends") {
    using cpu = weft::backend::cpu;
    const mat<float> there =
        weft::to<B>(weft::matrix<float, cpu>{{1, 2}, {3, 4}}(weft::all, slice(none, none, -1)));
    CHECK(to_host(weft::to<cpu>(there)) == floats{2, 1, 4, 3});

    const auto sparse = weft::to<B>(weft::csr<float, cpu>(2, 2, {0, 1, 2}, {1, 0}, {5, 6}));
    CHECK(to_host(matmul(weft::to<cpu>(sparse), weft::vector<float, cpu>{1, 10})) == floats{50, 6});
}

TEST_CASE("a large array is zero to its last byte, in memory that held something else") {
    constexpr int64_t count = (int64_t{64} << 20) + 67;
    static_cast<void>(vec<std::int8_t>(weft::ones<std::int8_t>(count)));
    const auto found = to_host(vec<std::int8_t>(count));
    CHECK(std::count(found.begin(), found.end(), 0) == count);
}
