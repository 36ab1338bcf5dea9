#include <cmath>

#include "support/backend.hpp"

TEST_CASE("relu clears negative elements") {
    const floats x = reference::small_values<float>(37, 1);
    CHECK(to_host(relu(vec<float>(x))) ==
          reference::tabulate<float>(37, [&](int64_t i) { return std::max(reference::at(x, i), 0.0F); }));
    CHECK(to_host(relu(vec<int>{-3, 0, 3})) == ints{0, 0, 3});
}

TEST_CASE("relu keeps NaN") {
    for (const float value : to_host(relu(vec<float>(floats(17, nan_value))))) CHECK(std::isnan(value));
}
