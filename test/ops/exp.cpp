#include <cmath>

#include "support/backend.hpp"

TEST_CASE("exp agrees with the C library") {
    const floats x = reference::rounding_values<float>(37);
    const floats y = to_host(exp(vec<float>(x)));
    for (std::size_t i = 0; i < x.size(); ++i) CHECK(std::abs(y.at(i) / std::exp(double{x[i]}) - 1) < 4e-7);
}

TEST_CASE("exp of integers is a double") {
    const doubles y = to_host(exp(vec<int>{100}));
    CHECK(std::abs(y.at(0) / std::exp(100.0) - 1) < 1e-15);
}
