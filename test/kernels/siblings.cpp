#include <cmath>

#include "support/backend.hpp"

namespace siblings {

using reference::at;

struct moments {
    std::vector<long double> mean;
    std::vector<long double> deviation;
};

moments of_columns(const floats& values, int64_t cols) {
    const auto rows = static_cast<long double>(values.size()) / static_cast<long double>(cols);
    std::vector<long double> mean(static_cast<std::size_t>(cols));
    std::vector<long double> deviation = mean;
    for (std::size_t i = 0; i != values.size(); ++i) mean[i % mean.size()] += values[i];
    for (long double& each : mean) each /= rows;
    for (std::size_t i = 0; i != values.size(); ++i)
        deviation[i % mean.size()] +=
            (values[i] - mean[i % mean.size()]) * (values[i] - mean[i % mean.size()]);
    for (long double& each : deviation) each = std::sqrt(each / rows);
    return {mean, deviation};
}

/// The later columns are hard on a centre that comes from the middle rows.
floats columns(int64_t rows, int64_t cols) {
    const floats small = reference::small_values<float>(rows * cols, 1);
    return reference::tabulate<float>(rows * cols, [&](int64_t i) {
        const float noise = at(small, i);
        const int64_t row = i / cols;
        const bool is_middle = std::abs(row - rows / 2) < rows / 16;
        const std::array kinds{noise,
                               0x1p23F + noise,
                               static_cast<float>(row),
                               is_middle ? 1000 + noise : noise,
                               is_middle ? 0.0F : 3e38F,
                               (is_middle ? 9 + noise : noise) * 1e-37F,
                               7.0F};
        return kinds.at(static_cast<std::size_t>(i % cols) % kinds.size());
    });
}

TEST_CASE("a mean and a deviation of long columns share one pass") {
    for (const int64_t cols : {64, 7}) {
        CAPTURE(cols);
        const int64_t rows = (1 << 20) / cols + 37;
        const floats values = columns(rows, cols);
        const moments expected = of_columns(values, cols);
        const mat<float> X(rows, cols, values);
        const vec<float> of_mean{1}, of_deviation{0};
        const auto either = where(of_mean > 0, mean<0>(X), stddev<0>(X));
        static_assert(weft::plan_of<decltype(either)>::kernels == 1);
        CHECK_CONTAINS(explain(either), "2 reductions in one pass");
        CHECK_CONTAINS(explain(stddev<0>(X)), "centred on the mean of the middle eighth");
        weft::reset_stats<B>();
        const floats means = to_host(either);
        CHECK(weft::stats<B>().kernels == 1);
        const floats deviations = to_host(where(of_deviation > 0, mean<0>(X), stddev<0>(X)));
        const floats alone = to_host(stddev<0>(X));
        for (std::size_t j = 0; j != means.size(); ++j) {
            CAPTURE(j);
            CHECK(std::abs(means[j] - expected.mean[j]) <=
                  2e-6L * (std::abs(expected.mean[j]) + expected.deviation[j]));
            CHECK(std::abs(deviations[j] - expected.deviation[j]) <= 1e-5L * expected.deviation[j]);
            CHECK(std::abs(alone[j] - expected.deviation[j]) <= 1e-5L * expected.deviation[j]);
        }
    }

    floats values(1 << 20, 1);
    values[0] = std::numeric_limits<float>::infinity();
    const floats spoiled = to_host(stddev<0>(mat<float>(1 << 14, 64, values)));
    CHECK(std::isnan(spoiled[0]));
    CHECK(spoiled[1] == 0);
}

TEST_CASE("reductions share a pass only over one array") {
    const auto range = [](const auto& a, const auto& b) { return max<1>(a) - min<1>(b) + max<1>(b); };
    constexpr int64_t length = (1 << 19) + 4;
    const auto rising =
        reference::tabulate<float>(2 * length, [](int64_t i) { return static_cast<float>(i); });
    const mat<float> X(2, length, rising);
    const mat<float> Y = 2 * X;
    CHECK_CONTAINS(explain(range(X, X)), "2 reductions in one pass");
    CHECK(to_host(range(X, X)) == floats{2 * length - 2, 3 * length - 2});
    CHECK_CONTAINS(explain(range(X, Y)), "a launch for each stage");
    CHECK(to_host(range(X, Y)) == floats{3 * length - 3, 4 * length - 3});
}

}  // namespace siblings
