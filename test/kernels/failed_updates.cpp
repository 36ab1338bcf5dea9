#include "support/backend.hpp"

namespace failed_updates {

/// cpu throws from the statement, and the others from the wait.
#define CHECK_BAD_INDEX(...) \
    CHECK_REFUSED(weft::index_error, "index 9 is outside", (__VA_ARGS__), weft::synchronize<B>())

TEST_CASE("a bad index leaves an update's destination as it was") {
    for (const int64_t n : {4, 20'000}) {
        CAPTURE(n);
        const floats start = reference::tabulate<float>(n, [](int64_t i) { return i + 1; });
        vec<float> x(start);
        vec<float> y{1, 2, 3, 4};
        vec<int> ids(n);
        ids(n - 2) = 9;
        weft::scalar<float, B> total(5);

        CHECK_BAD_INDEX(y(ids) += x);
        CHECK_BAD_INDEX(y(ids) *= x);
        CHECK_BAD_INDEX(x = x + y(ids));
        CHECK_BAD_INDEX(x(slice(none, none, -1)) = x + y(ids));
        CHECK_BAD_INDEX(x += sum(y(ids)));
        CHECK_BAD_INDEX(x = cumsum(x + y(ids)));
        CHECK_BAD_INDEX(x += y(vec<int>{0, 9}(ids / 9)));
        CHECK_BAD_INDEX(weft::outputs(x, total) = std::tuple{x + y(ids), sum(x)});
        CHECK_EQUAL_ELEMENTS(to_host(x), start);
        CHECK(to_host(y) == floats{1, 2, 3, 4});
        CHECK(item(total) == 5);

        ids(n - 2) = 3;
        weft::reset_stats<B>();
        x = cumsum(x + y(ids));
        CHECK(weft::stats<B>().kernels == 1);
        CHECK(weft::stats<B>().cuts + weft::stats<B>().temporary_bytes == 0);
        CHECK(x.at(1) == 5);
    }
}

TEST_CASE("a bad index inside a product leaves an update's destination as it was") {
    const weft::csr<float, B> A(2, 2, {0, 1, 2}, {0, 1}, {1, 1});
    const vec<int> ids{1, 9};
    vec<float> x{1, 2};
    const vec<float> y{3, 4};
    mat<float> M{{1, 2}, {3, 4}};
    CHECK_BAD_INDEX(x += matmul(A, x(ids)));
    CHECK_BAD_INDEX(x += matmul(A, y(ids)));
    CHECK_BAD_INDEX(x += matmul(A * y(ids)(newaxis), y));
    CHECK_BAD_INDEX(M = matmul(M(ids), mat<float>{{1, 1}, {1, 1}}));
    CHECK(to_host(x) == floats{1, 2});
    CHECK(to_host(M) == floats{1, 2, 3, 4});

    x += matmul(A * y(vec<int>{1, 0})(newaxis), y);
    CHECK(to_host(x) == floats{13, 14});
}

TEST_CASE("after a bad index, no kernel takes unchecked indices from memory that was never written") {
    constexpr int n = 5000;
    vec<float> x(n);
    const vec<float> y(n);
    const vec<int> ids(4);
    vec<int> bad(n);
    bad(1) = 9;
    static_cast<void>(to_host(vec<int>(ints(n, 1 << 30))));  // the pool keeps this block
    CHECK_BAD_INDEX(x = cumsum(x + take(y, staged(ids(bad)), weft::bounds::unchecked)));
    CHECK(to_host(x) == floats(n, 0));
}

TEST_CASE("a bad index stops a fuse at its statement") {
    vec<int> ids{0, 1, 2};
    vec<float> x{1, 2, 3};
    vec<float> later{7, 7, 7};
    const vec<float> y{10, 20, 30};
    weft::scalar<float, B> total(5);
    const auto run = [&](const vec<int>& steps) {
        fuse(defer(ids) += steps, defer(x) += y(ids), defer(later) = x, defer(total) = sum(x));
    };

    CHECK_BAD_INDEX(run({0, 0, 7}));
    CHECK(to_host(ids) == ints{0, 1, 9});
    CHECK(to_host(x) == floats{1, 2, 3});
    CHECK(to_host(later) == floats{7, 7, 7});
    CHECK(item(total) == 5);

    // The indices are good only after the first statement.
    weft::reset_stats<B>();
    run({0, 0, -9});
    CHECK(weft::stats<B>().kernels == 1);
    CHECK(weft::stats<B>().cuts + weft::stats<B>().temporary_bytes == 0);
    CHECK(to_host(later) == floats{11, 22, 13});
    CHECK(item(total) == 46);
}

TEST_CASE("a fuse that lacks the memory for a later statement's matrix changes nothing") {
    constexpr int64_t rows = 1 << 14;
    constexpr int64_t cols = std::numeric_limits<int>::max();
    const weft::csr<float, B> wide(rows, cols, ints(rows + 1), ints{}, floats{});
    vec<float> x{1, 2, 3};
    const vec<int> ids{2, 2, 0};
    weft::scalar<float, B> total(5);
    CHECK_THROWS_AS(
        fuse(defer(x(ids)) += 1, defer(x) += 1, defer(total) = sum(wide + weft::iota<float>(cols))),
        weft::memory_error);
    CHECK(to_host(x) == floats{1, 2, 3});
    CHECK(item(total) == 5);
}

#if defined(WEFT_TEST_ON_simulated_gpu)
TEST_CASE("a fuse changes nothing, whichever of its allocations fails") {
    constexpr int64_t n = 9000;
    const floats start = reference::tabulate<float>(n, [](int64_t i) { return i % 7; });
    const reference::sparse pattern = reference::with_row_lengths({n, 1}, n);
    vec<float> x(start);
    vec<float> y(start);
    vec<float> z(2);
    weft::scalar<float, B> total;
    const auto failures_of = [&](const auto&... statements) {
        for (int granted = 0;; ++granted) {
            CAPTURE(granted);
            weft::detail::release_idle_blocks();
            simulated_gpu::allocations_left = granted;
            const std::string message = message_of<weft::memory_error>([&] { fuse(statements...); });
            simulated_gpu::allocations_left = -1;
            if (message.starts_with("(nothing")) return granted;
            CHECK_EQUAL_ELEMENTS(to_host(x), start);
            CHECK_EQUAL_ELEMENTS(to_host(y), start);
        }
    };

    SECTION("a detour and a total") {
        CHECK(failures_of(defer(x) += 1, defer(y) = flip<0>(y), defer(total) = sum(x)) >= 2);
        CHECK(y.at(0) == start.back());
    }
    SECTION("a product's partition and the pieces of its rows") {
        CHECK(failures_of(defer(x) += 1, defer(z) = matmul(upload<float>(pattern), x)) >= 3);
    }
    CHECK(x.at(0) == 1);
}
#endif

#undef CHECK_BAD_INDEX

}  // namespace failed_updates
