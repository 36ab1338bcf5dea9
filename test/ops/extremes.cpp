#include <algorithm>
#include <cmath>

#include "support/padded.hpp"

TEMPLATE_TEST_CASE("the extremes and their first positions, at every length", "", float, std::int8_t) {
    for (const int64_t length : {1, 3, 33, 1025, 40'000}) {
        CAPTURE(length);
        const auto values = reference::random_integers<TestType>(length, -100, 100, 1);
        auto x = padded_vector(values, length % 2 == 0 ? 16 : 1);
        const auto least = std::min_element(values.begin(), values.end());
        const auto most = std::max_element(values.begin(), values.end());
        CHECK(item(min(*x)) == *least);
        CHECK(item(max(*x)) == *most);
        CHECK(item(argmin(*x)) == least - values.begin());
        CHECK(item(argmax(*x)) == most - values.begin());
    }
}

TEST_CASE("NaN is the extreme") {
    vec<float> x{4, nan_value, -2, nan_value};
    CHECK(std::isnan(item(min(x))));
    CHECK(item(argmin(x)) == 1);

    x = vec<float>(floats(50'000, std::numeric_limits<float>::infinity()));
    CHECK(item(argmin(x)) == 0);
    x(slice(30'001, none, 1000)) = nan_value;
    CHECK(std::isnan(item(max(x))));
    CHECK(item(argmax(x)) == 30'001);
}

TEST_CASE("each reduction along an axis") {
    padded<int, 2> m({2, 3}, 1, {3, 0, -4, 4, 0, -4});
    using longs = std::vector<int64_t>;
    CHECK(to_host(prod<0>(*m)) == longs{12, 0, 16});
    CHECK(to_host(mean<0>(*m)) == doubles{3.5, 0, -4});
    CHECK(to_host(norm<0>(*m)(slice(0, 2))) == doubles{5, 0});
    CHECK(to_host(min<1>(*m)) == ints{-4, -4});
    CHECK(to_host(max<0>(*m)) == ints{4, 0, -4});
    CHECK(to_host(argmin<1>(*m)) == longs{2, 2});
    CHECK(to_host(argmax<0>(*m)) == longs{1, 0, 0});
    CHECK(to_host(any_of<0>(*m)) == std::vector<bool>{true, false, true});
    CHECK(to_host(all_of<1>(*m)) == std::vector<bool>{false, false});
    CHECK(item(argmax(transpose(*m))) == 1);
}

TEST_CASE("positions survive the rounds of a long axis") {
    mat<float> m(70'000, 2);
    m(slice(66'000, none), 1) = 1;
    CHECK(to_host(argmax<0>(m)) == std::vector<int64_t>{0, 66'000});
    CHECK(to_host(argmax<1>(reshape(m, 1, -1))) == std::vector<int64_t>{132'001});
    CHECK(to_host(mean<0>(weft::cast<double>(m))) == doubles{0, 4000.0 / 70'000});
}

TEST_CASE("reductions of nothing") {
    const mat<float> empty(0, 2);
    CHECK(to_host(prod<0>(empty)) == floats{1, 1});
    CHECK(std::isnan(item(mean(empty))));
    CHECK(item(norm(empty)) == 0);
    CHECK(item(all_of(empty) && !any_of(empty)));
    CHECK(eval(max<1>(empty)).size() == 0);
    CHECK_REFUSED(weft::shape_error, "min: shape (0, 2) has no elements", min(empty));
    CHECK_REFUSED(weft::shape_error, "argmax: shape (0, 2) has no elements", argmax<0>(empty));
}

TEST_CASE("a sum along an axis may land on its own operand, or be broadcast") {
    mat<float> m{{1, 2}, {3, 4}};
    m(0) = sum<1>(m);
    CHECK(to_host(m) == floats{3, 7, 3, 4});
    m() = sum<0>(m);
    CHECK(to_host(m) == floats{6, 11, 6, 11});
    m(0) = sum<1>(m(slice(0, 1)));
    CHECK(to_host(m) == floats{17, 17, 6, 11});
}
