#include "support/padded.hpp"

using reference::at;
using reference::small_values;
using reference::tabulate;

TEST_CASE("statements and totals of several types share a pass, at every length and alignment") {
    for (const int64_t length : {0, 1, 3, 9, 1023, 4096, 4097, 16'385, 70'000}) {
        for (const int64_t margin : {1, 16}) {
            CAPTURE(length, margin);
            const floats start = small_values<float>(length, 1);
            auto x = padded_vector(start, margin);
            padded<double, 1> y({length}, margin);
            weft::scalar<float, B> squares(-1);
            weft::scalar<int64_t, B> positives(-1);

            weft::reset_stats<B>();
            fuse(defer(*x) += 1, defer(squares) = dot(*x, *x), defer(*y) = 2 * *x,
                 defer(positives) = sum(*y > 0));
            CHECK(weft::stats<B>().kernels == 1);

            float expected_squares = 0;
            for (const float value : start) expected_squares += (value + 1) * (value + 1);
            CHECK_EQUAL_ELEMENTS(x.contents(),
                                 tabulate<float>(length, [&](int64_t i) { return at(start, i) + 1; }));
            CHECK_EQUAL_ELEMENTS(y.contents(),
                                 tabulate<double>(length, [&](int64_t i) { return 2 * at(start, i) + 2; }));
            CHECK(item(squares) == expected_squares);
            CHECK(item(positives) ==
                  std::count_if(start.begin(), start.end(), [](float value) { return value > -1; }));
        }
    }
}

TEST_CASE("a later statement rereads a product's rows, split ones too") {
    for (const auto& lengths : {std::vector<int64_t>(3000, 3), {2, 9000, 0, 700}}) {
        const reference::sparse a = reference::with_row_lengths(lengths, 9000);
        const doubles dense = small_values<double>(a.cols * 4, 1);
        const auto A = upload<double>(a);
        const mat<double> X(a.cols, 4, dense);
        const doubles expected =
            reference::multiply(a, 4, [&](int64_t k, int64_t j) { return at(dense, 4 * k + j); });
        mat<double> Y(a.rows, 4);
        weft::scalar<double, B> most;
        weft::scalar<double, B> first_column;

        weft::reset_stats<B>();
        fuse(defer(Y) = matmul(A, X), defer(most) = max(Y));
        CHECK(to_host(Y) == expected);
        Y = 0;
        fuse(defer(Y(weft::all, 0)) = matmul(A, X(weft::all, 0)), defer(first_column) = sum(Y(weft::all, 0)));
        CHECK(weft::stats<B>().kernels == 3);
        CHECK(item(most) == *std::max_element(expected.begin(), expected.end()));
        CHECK(item(first_column) ==
              reference::sums_along(expected, std::array<int64_t, 2>{a.rows, 4}, 0).front());
    }
}
