#include <functional>
#include <numeric>
#include <sstream>

#include "mpi/support.hpp"

namespace {

/// Small whole numbers, so that sums are exact in any order.
doubles whole_numbers(int64_t count, int64_t seed) {
    doubles values;
    for (int64_t i = 0; i != count; ++i)
        values.push_back(static_cast<double>((i * i * seed + 3 * i + seed) % 23 - 9));
    return values;
}

doubles tabulated(int64_t count, const std::function<double(int64_t)>& value) {
    doubles values;
    for (int64_t i = 0; i < count; ++i) values.push_back(value(i));
    return values;
}

divided_vec<double> in_blocks(const doubles& values, bool is_even) {
    if (is_even) return divided_vec<double>(values);
    return weft::from_local(vec<double>(values)(uneven_block(std::ssize(values))));
}

divided_mat<double> in_blocks(const doubles& values, int64_t cols, bool is_even) {
    const int64_t rows = std::ssize(values) / cols;
    if (is_even) return {rows, cols, values};
    return weft::from_local(mat<double>(rows, cols, values)(uneven_block(rows)));
}

using reference::at;

}  // namespace

TEST_CASE("blocks join into the whole, and local() shares a process's rows") {
    const int64_t n = GENERATE(0, 1, 2, 7, 40);
    const doubles a = whole_numbers(n, 2);
    divided_vec<double> x = in_blocks(a, GENERATE(true, false));
    CHECK(to_host(x) == a);
    CHECK(to_host(weft::to<B>(x)) == a);

    const auto block = weft::local(x);
    const int64_t first = weft::first_local_row(x);
    CHECK(to_host(block) == tabulated(block.size(), [&](int64_t i) { return at(a, first + i); }));
    block = 5;
    CHECK(to_host(x) == doubles(a.size(), 5));

    const divided_vec<double> copy = x;
    CHECK(weft::local(copy).size() == block.size());
    CHECK_CONTAINS(message_of<weft::shape_error>([] {
                       if (weft::process_count() == 1) throw weft::shape_error("from_local");
                       (void)weft::from_local(mat<double>(1, 1 + weft::process_rank()));
                   }),
                   "from_local");
}

TEST_CASE("slices and shifts along axis 0 read other processes' rows") {
    const int64_t n = GENERATE(3, 4, 11, 64);
    const doubles a = whole_numbers(n, 3), b = whole_numbers(n, 5);
    divided_vec<double> x = in_blocks(a, GENERATE(true, false)), y = in_blocks(b, GENERATE(true, false));

    const auto stencil = [&](const auto& into, const auto& left, const auto& right) {
        into = 2 * left - right;
    };
    SECTION("a stencil, also in place") {
        const bool is_in_place = GENERATE(false, true);
        auto& target = is_in_place ? x : y;
        stencil(target(slice(1, -1)), x(slice(0, -2)), x(slice(2, none)));
        CHECK(to_host(target) == tabulated(n, [&](int64_t i) {
                  return i == 0 || i == n - 1 ? at(is_in_place ? a : b, i) : 2 * at(a, i - 1) - at(a, i + 1);
              }));
    }
    SECTION("steps, a reversal and one broadcast row") {
        stencil(y(slice(none, none, -2)), x(slice(0, (n + 1) / 2)), x(slice(n - 1, n)));
        CHECK(to_host(y) == tabulated(n, [&](int64_t i) {
                  return (n - 1 - i) % 2 == 0 ? 2 * at(a, (n - 1 - i) / 2) - at(a, n - 1) : at(b, i);
              }));
    }
    SECTION("rolls and tiles go round") {
        const int64_t shift = GENERATE(-1, 2, 9);
        x = weft::roll<0>(x, shift);
        CHECK(to_host(x) == tabulated(n, [&](int64_t i) { return at(a, ((i - shift) % n + n) % n); }));
        const int64_t times = GENERATE(2, 9);
        CHECK(to_host(weft::tile(y, times)) == tabulated(n * times, [&](int64_t i) { return at(b, i % n); }));
    }
    SECTION("joins, of an empty operand too") {
        const int64_t taken = GENERATE(0, 2);
        CHECK(to_host(weft::concatenate(x(slice(0, taken)), y)) ==
              tabulated(taken + n, [&](int64_t i) { return i < taken ? at(a, i) : at(b, i - taken); }));
    }
    SECTION("single elements") {
        x(0) = y(-1) + 1;
        x(n - 1) = sum(y);
        CHECK(x.at(0) == at(b, n - 1) + 1);
        CHECK(x.at(-1) == std::accumulate(b.begin(), b.end(), 0.0));
        CHECK(x.at(1) == at(a, 1));
    }
}

TEST_CASE("totals are replicated, and row-wise reductions local") {
    const int64_t n = GENERATE(1, 2, 13), cols = 3;
    const doubles a = whole_numbers(n * cols, 7);
    divided_mat<double> X = in_blocks(a, cols, GENERATE(true, false));
    const auto column_total = [&](int64_t j, const std::function<double(int64_t)>& weight) {
        double total = 0;
        for (int64_t i = 0; i != n; ++i) total += at(a, i * cols + j) * weight(i);
        return total;
    };
    const auto one = [](int64_t /*row*/) { return 1.0; };

    const vec<double> sums = weft::sum<0>(X);
    static_assert(std::same_as<decltype(eval(weft::sum<0>(X))), vec<double>>);
    CHECK(to_host(sums) == tabulated(cols, [&](int64_t j) { return column_total(j, one); }));
    CHECK(to_host(matmul(transpose(X), X)) == tabulated(cols * cols, [&](int64_t k) {
              return column_total(k / cols, [&](int64_t i) { return at(a, i * cols + k % cols); });
          }));
    CHECK(item(argmax(X)) == std::max_element(a.begin(), a.end()) - a.begin());

    X = X - weft::max<1>(X, weft::keepdims) + weft::sum<0>(X);
    CHECK(to_host(X) == tabulated(n * cols, [&](int64_t k) {
              const auto row = a.begin() + k / cols * cols;
              return at(a, k) - *std::max_element(row, row + cols) + column_total(k % cols, one);
          }));
}

TEST_CASE("a reduction within rows is assigned to an array") {
    const int64_t n = GENERATE(0, 1, 2, 11), cols = 3;
    const doubles a = whole_numbers(n * cols, 7);
    const divided_mat<double> X = in_blocks(a, cols, GENERATE(true, false));
    const divided_vec<double> sums = weft::sum<1>(X);
    CHECK(to_host(sums) == tabulated(n, [&](int64_t i) {
              return std::accumulate(a.begin() + i * cols, a.begin() + (i + 1) * cols, 0.0);
          }));
}

TEST_CASE("running totals cross processes") {
    const int64_t n = GENERATE(0, 1, 3, 50);
    doubles a = whole_numbers(n, 4);
    divided_vec<double> x = in_blocks(a, GENERATE(true, false));
    x = cumsum(x);
    std::partial_sum(a.begin(), a.end(), a.begin());
    CHECK(to_host(x) == a);
}

TEST_CASE("gathers, scatters and masks take global indices") {
    const int64_t n = GENERATE(1, 3, 30), cols = 2, count = GENERATE(0, 2, 45);
    const doubles a = whole_numbers(n * cols, 6), v = whole_numbers(count * cols, 2);
    divided_mat<double> X = in_blocks(a, cols, GENERATE(true, false));
    const divided_mat<double> V = in_blocks(v, cols, GENERATE(true, false));
    ints rows;
    for (int i = 0; i != count; ++i) rows.push_back(i * i % static_cast<int>(n));
    const divided_vec<int> ids(rows);

    CHECK(to_host(X(ids, weft::all)) ==
          tabulated(count * cols, [&](int64_t k) { return at(a, at(rows, k / cols) * cols + k % cols); }));

    doubles expected = a;
    const auto update = [&](const std::function<double(double, double)>& combine) {
        for (int64_t k = 0; k != count * cols; ++k) {
            double& held = expected.at(static_cast<std::size_t>(at(rows, k / cols) * cols + k % cols));
            held = combine(held, at(v, k));
        }
    };
    X(ids, weft::all) += V;
    update(std::plus{});
    CHECK(to_host(X) == expected);

    // This one depends on the order of the repeats.
    weft::scatter_reduce(X(ids, weft::all), V, [](auto held, auto given) { return given - held; });
    update([](double held, double given) { return given - held; });
    CHECK(to_host(X) == expected);

    const auto column = X(weft::all, 1);
    column(column < 0) = 100;
    doubles marked;
    for (std::size_t k = 1; k < expected.size(); k += 2) expected[k] = expected[k] < 0 ? 100 : expected[k];
    std::copy_if(expected.begin(), expected.end(), std::back_inserter(marked),
                 [](double each) { return each > 3; });
    CHECK(to_host(X(X > 3)) == marked);
}

TEST_CASE("a fuse gives what its statements would, one after another") {
    const int64_t n = GENERATE(2, 17), shift = GENERATE(0, 1);
    const doubles a = whole_numbers(n, 3);
    const divided_vec<double> x = in_blocks(a, GENERATE(true, false));
    divided_vec<double> y(n), z(n);
    weft::scalar<double, D> total;
    fuse(defer(y) = 2 * x, defer(z(slice(shift, none))) = y(slice(0, n - shift)) + 1, defer(total) = sum(z));
    const doubles expected =
        tabulated(n, [&](int64_t i) { return i < shift ? 0 : 2 * at(a, i - shift) + 1; });
    CHECK(to_host(z) == expected);
    CHECK(item(total) == std::accumulate(expected.begin(), expected.end(), 0.0));
}

TEST_CASE("global sizes may pass 2^31") {
    constexpr int64_t n = (int64_t{1} << 33) + 5;
    // Rows without elements take no memory.
    const divided_mat<double> X(n, 0);
    CHECK(item(sum(weft::from_local(vec<int64_t>{weft::local(X).rows()}))) == n);
    CHECK(to_host(weft::sum<1>(X(slice(7, none, int64_t{1} << 31))) + weft::iota(4)) == doubles{0, 1, 2, 3});
}

TEST_CASE("work that ends a kernel can be the whole of a statement in a fuse") {
    const int64_t n = GENERATE(1, 2, 7), cols = 3;
    const doubles a = whole_numbers(n * cols, 5);
    const divided_mat<double> X = in_blocks(a, cols, GENERATE(true, false));
    const mat<double> twice{{2, 0}, {0, 0}, {0, 2}};
    divided_vec<double> sums(n);
    divided_mat<double> running(n, cols), ends(n, 2);
    fuse(defer(sums) = weft::sum<1>(X), defer(running) = weft::cumsum<1>(X), defer(ends) = matmul(X, twice));

    const auto up_to = [&](int64_t k) {
        return std::accumulate(a.begin() + k / cols * cols, a.begin() + k + 1, 0.0);
    };
    CHECK(to_host(sums) == tabulated(n, [&](int64_t i) { return up_to(i * cols + cols - 1); }));
    CHECK(to_host(running) == tabulated(n * cols, up_to));
    CHECK(to_host(ends) == tabulated(n * 2, [&](int64_t k) { return 2 * at(a, k / 2 * cols + k % 2 * 2); }));
}
