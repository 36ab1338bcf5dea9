#include "support/backend.hpp"

TEST_CASE("integers are added and multiplied in 64 bits") {
    CHECK(item(sum(vec<std::int8_t>(std::vector<std::int8_t>(1000, -128)))) == -128'000);
    CHECK(item(sum(vec<bool>{true, false, true})) == 2);
    CHECK(item(dot(vec<int>{1 << 30, 1}, vec<int>{1 << 30, 1})) == (int64_t{1} << 60) + 1);
}

TEST_CASE("a total broadcasts into further expressions") {
    vec<float> x{1, 2, 5};
    x = x / sum(x) * dot(x, x);
    CHECK(to_host(x) == floats{3.75, 7.5, 18.75});
}

TEST_CASE("a total converts to its destination, in the same kernel") {
    const vec<float> x(floats(20'000, 2));
    weft::reset_stats<B>();
    const weft::scalar<double, B> total = sum(x);
    CHECK(weft::stats<B>().kernels == 1);
    CHECK(item(total) == 40'000);
    CHECK(item(sum(total)) == 40'000);
}

TEST_CASE("dot needs equal lengths") {
    CHECK_REFUSED(weft::shape_error, "dot: shapes (3,) and (1,) differ", dot(vec<float>(3), vec<float>(1)));
}
