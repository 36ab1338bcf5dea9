// Results that a CPU stores past its caches, through views that start and end inside cache lines. The suite's
// run without caches takes those paths.

#include <complex>

#include "support/backend.hpp"

namespace {

using reference::at;

/// Calls `assign(view)` for views of `rows` by `cols` in larger matrices, whose other elements must stay.
template <class T, class Assign, class Wanted>
void check_framed(int64_t rows, int64_t cols, const Assign& assign, const Wanted& wanted) {
    for (const auto& [left, right] : std::vector<std::array<int64_t, 2>>{{0, 0}, {1, 0}, {3, 13}}) {
        CAPTURE(rows, cols, left, right);
        const int64_t width = left + cols + right;
        mat<T> frame = weft::ones<T>(rows + 2, width);
        assign(frame(slice(1, rows + 1), slice(left, left + cols)));
        CHECK(to_host(frame) == reference::tabulate<T>((rows + 2) * width, [&](int64_t i) {
                  const int64_t row = i / width - 1;
                  const int64_t col = i % width - left;
                  return row < 0 || row >= rows || col < 0 || col >= cols ? T(1)
                                                                          : static_cast<T>(wanted(row, col));
              }));
    }
}

const std::vector<std::array<int64_t, 2>> framed_shapes{
    {700, 39}, {90, 160}, {41, 601}, {5, 4099}, {1, 40'001}};

}  // namespace

TEST_CASE("elementwise results fill their view, and nothing beside it") {
    for (const auto& shape : framed_shapes) {
        const floats x = reference::small_values<float>(shape[0] * shape[1], 1);
        const mat<float> m(shape, x);
        const auto value = [&](int64_t row, int64_t col) { return at(x, row * shape[1] + col); };
        check_framed<float>(shape[0], shape[1], [&](const auto& out) { out = m; }, value);
        check_framed<std::complex<float>>(shape[0], shape[1], [&](const auto& out) { out = m; }, value);
        check_framed<bool>(
            shape[0], shape[1], [&](const auto& out) { out = m > 0; },
            [&](int64_t row, int64_t col) { return value(row, col) > 0; });
    }
}

TEST_CASE("so do scans, and the users of a line's total") {
    for (const auto& shape : framed_shapes) {
        const floats x = reference::small_values<float>(shape[0] * shape[1], 2);
        const mat<float> m(shape, x);
        const auto in = [&](const floats& values) {
            return [&shape, values](int64_t row, int64_t col) { return at(values, row * shape[1] + col); };
        };
        check_framed<float>(
            shape[0], shape[1], [&](const auto& out) { out = weft::cumsum<0>(m); },
            in(reference::running_sums_along(x, shape, 0)));
        check_framed<float>(
            shape[0], shape[1], [&](const auto& out) { out = weft::cumsum<1>(m); },
            in(reference::running_sums_along(x, shape, 1)));
        const floats totals = reference::sums_along(x, shape, 1);
        check_framed<float>(
            shape[0], shape[1], [&](const auto& out) { out = m - weft::sum<1>(m, weft::keepdims); },
            [&](int64_t row, int64_t col) { return at(x, row * shape[1] + col) - at(totals, row); });
    }
}

TEST_CASE("scattered rows of whole cache lines reach their places") {
    constexpr int64_t rows = 3000;
    constexpr int64_t cols = 32;
    const floats x = reference::small_values<float>(rows * cols, 3);
    const ints ids = reference::tabulate<int>(rows, [](int64_t i) { return static_cast<int>(i * 7 % rows); });
    mat<float> moved(rows, cols);
    moved(vec<int>(ids), weft::all) = mat<float>(rows, cols, x);
    const floats found = to_host(moved);
    CHECK(x == reference::tabulate<float>(
                   rows * cols, [&](int64_t i) { return at(found, at(ids, i / cols) * cols + i % cols); }));
}

TEST_CASE("so do rows that start and end inside cache lines, short or long") {
    for (const auto& shape : std::vector<std::array<int64_t, 2>>{{503, 141}, {17, 5003}, {5, 150}}) {
        const int64_t rows = shape[0];
        const int64_t cols = shape[1];
        const floats x = reference::small_values<float>(rows * cols, 4);
        const mat<float> m(shape, x);
        const vec<int> ids(reference::tabulate<int>(rows, [&](int64_t i) { return rows - 1 - i; }));
        check_framed<float>(
            rows, cols, [&](const auto& out) { out(ids, weft::all) = m; },
            [&](int64_t row, int64_t col) { return at(x, (rows - 1 - row) * cols + col); });
    }
}

TEST_CASE("running sums of short lines fill cache lines together") {
    for (const int64_t length : {13, 16, 17, 32, 39, 256, 257}) {
        CAPTURE(length);
        const std::array<int64_t, 2> shape{13'013 / length, length};
        const floats x = reference::small_values<float>(shape[0] * length, 5);
        const floats sums = reference::running_sums_along(x, shape, 1);
        check_framed<float>(
            shape[0], length, [&](const auto& out) { out = weft::cumsum<1>(mat<float>(shape, x)); },
            [&](int64_t row, int64_t col) { return at(sums, row * length + col); });
    }
}

TEST_CASE("a running sum that overflows on the way recovers, wherever that is, also in place") {
    constexpr float big = 0x1p127F;
    for (const int64_t length : {7, 45, 300}) {
        CAPTURE(length);
        // Row i overflows at column i + 1, and only there.
        const int64_t rows = length - 2;
        const auto table = [&](const floats& steps, float after) {
            return reference::tabulate<float>(rows * length, [&](int64_t place) {
                const int64_t step = place % length - place / length;
                return step < 0 ? 0 : step < 3 ? at(steps, step) : after;
            });
        };
        const floats wanted = table({big, std::numeric_limits<float>::infinity(), big}, big);
        mat<float> m(rows, length, table({big, big, -big}, 0));
        CHECK(to_host(weft::cumsum<1>(m)) == wanted);
        m = weft::cumsum<1>(m);
        CHECK(to_host(m) == wanted);
    }
}
