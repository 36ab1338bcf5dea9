#include <weft/io.hpp>

#include <algorithm>
#include <cmath>

#include "support/backend.hpp"
#include "support/market_reference.hpp"

using reference::at;

namespace {

template <class T>
void check_main_job(const reference::known_file& file, reference::sparse a, int64_t width) {
    const int64_t table_rows = a.cols + 11;
    const auto table = reference::rounding_values<T>(table_rows * width);
    const auto shifts = reference::rounding_values<T>(width);
    const ints host_ids = reference::random_integers<int>(64 + 3 * a.cols, 0, table_rows - 1, 1);
    const auto feature = [&](int64_t k, int64_t j) {
        return at(table, at(host_ids, 64 + 3 * k) * width + j);
    };

    const auto A = weft::read_matrix_market<T, B>(file.path);
    const vec<int> ids(host_ids);
    const mat<T> features(table_rows, width, table);
    const vec<T> bias(shifts);
    auto batch = ids(slice(64, none, 3));
    auto layer = relu(matmul(A, features(batch, weft::all)) + bias);
    using plan = weft::plan_of<decltype(layer)>;
    static_assert(plan::kernels == 1 && plan::temporaries == 0 && plan::adaptive == 0);

    weft::reset_stats<B>();
    const mat<T> hidden = layer;
    CHECK(weft::stats<B>().kernels == 1);
    CHECK(weft::stats<B>().temporary_bytes == 0);

    // Terms cancel, so each error is measured against the magnitudes that were added.
    const doubles product = reference::multiply(a, width, feature);
    for (double& value : a.values) value = std::abs(value);
    const doubles magnitude =
        reference::multiply(a, width, [&](int64_t k, int64_t j) { return std::abs(feature(k, j)); });
    const auto actual = to_host(hidden);
    REQUIRE(actual.size() == product.size());
    int64_t wrong = 0;
    for (int64_t i = 0; i < std::ssize(actual); ++i) {
        const double shift = at(shifts, i % width);
        const double error = std::abs(at(actual, i) - std::max(at(product, i) + shift, 0.0));
        if (!(error <= 32 * std::numeric_limits<T>::epsilon() * (at(magnitude, i) + std::abs(shift))))
            ++wrong;
    }
    CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("the main job and SciPy's product, on each real-valued file") {
    int checked = 0;
    for (const reference::known_file& file : reference::known_files(WEFT_MATRICES)) {
        if (file.is("complex")) continue;
        INFO(file.path);
        const reference::sparse a = reference::read(file);
        REQUIRE(std::ssize(a.values) == file.entries);
        check_main_job<float>(file, a, 32);
        check_main_job<double>(file, a, 7);

        const vec<double> x(reference::scipy_operand(a.cols));
        const vec<double> y = matmul(weft::read_matrix_market<double, B>(file.path), x);
        CHECK(std::abs(std::sqrt(item(dot(y, y))) - file.product_norm) <= 1e-12 * file.product_norm);
        ++checked;
    }
    CHECK(checked > 0);
}
