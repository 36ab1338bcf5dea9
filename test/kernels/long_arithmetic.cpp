#include <numeric>

#include "support/backend.hpp"

using reference::at;
using reference::tabulate;

// Where arithmetic is the limit, cpu computes several packs side by side.

TEMPLATE_TEST_CASE("a long computation gives each element its own result", "", float, double) {
    using T = TestType;
    for (const int64_t length : {5, 23, 24, 25, 48, 71, 16'384 + 100}) {
        CAPTURE(length);
        const auto x = tabulate<float>(length, [](int64_t i) { return i * 7 % 11 + 1; });
        const vec<float> source(x);
        const vec<bool> odd = weft::iota(length) % 2 == 1;
        vec<T> padded = weft::full(T{99}, length + 2);
        vec<bool> is_large(length);
        weft::scalar<T, B> total;

        // The rounding undoes the functions' errors.
        const auto same = round(exp(log(weft::cast<T>(source))));
        fuse(defer(padded(slice(1, -1))) = where(odd, -same, same), defer(is_large) = same > 5,
             defer(total) = sum(same));

        CHECK_EQUAL_ELEMENTS(to_host(padded), tabulate<T>(length + 2, [&](int64_t i) {
                                 return i == 0 || i > length ? 99 : i % 2 == 0 ? -at(x, i - 1) : at(x, i - 1);
                             }));
        CHECK(to_host(is_large) == tabulate<bool>(length, [&](int64_t i) { return at(x, i) > 5; }));
        CHECK(item(total) == std::accumulate(x.begin(), x.end(), T{0}));
    }
}

TEST_CASE("a long computation broadcasts, and reads a transpose") {
    constexpr int64_t n = 300;
    const floats m = tabulate<float>(n * n, [](int64_t i) { return i % 13 + 1; });
    const floats column = reference::small_values<float>(n, 1);
    const mat<float> source(n, n, m);
    const vec<float> shifts(column);
    const auto shifted = [&](const auto& x) {
        return to_host(round(exp(log(x))) + shifts(weft::all, newaxis));
    };

    CHECK_EQUAL_ELEMENTS(shifted(source),
                         tabulate<float>(n * n, [&](int64_t i) { return at(m, i) + at(column, i / n); }));
    CHECK_EQUAL_ELEMENTS(shifted(transpose(source)), tabulate<float>(n * n, [&](int64_t i) {
                             return at(m, i % n * n + i / n) + at(column, i / n);
                         }));
}
