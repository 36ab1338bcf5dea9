#pragma once

#include "support/backend.hpp"

/// Pins an expression's plan at compile time, then runs it and checks that `stats` counts the same.
template <int Kernels, int Adaptive = 0, class E>
void check_plan(const E& expression, const floats& expected) {
    using plan = weft::plan_of<E>;
    static_assert(plan::kernels == Kernels && plan::temporaries == Kernels - 1 && plan::adaptive == Adaptive);

    weft::reset_stats<B>();
    const auto result = eval(expression);
    const weft::statistics counted = weft::stats<B>();
    CHECK(counted.kernels == Kernels);
    CHECK(counted.cuts == 0);
    CHECK((counted.temporary_bytes > 0) == (Kernels > 1));
    CHECK(to_host(result) == expected);
}

struct operands {
    weft::csr<float, B> A{2, 2, {0, 2, 3}, {0, 1, 0}, {1, 2, -3}};  // [[1, 2], [-3, 0]]
    vec<float> x{1, 10};
    mat<float> X{{1, 2}, {10, 20}};
    vec<int> swapped{1, 0};
};
