#include <thread>
#include <utility>

#include "support/backend.hpp"

TEST_CASE("an expression outlives the arrays that it reads") {
    const auto make = [] {
        const vec<float> x{2, 6};
        const auto t = x / 2;
        return t + t;
    };
    const auto escaped = make();
    const vec<float> would_reuse_the_memory{-1, -1};
    CHECK(to_host(escaped) == floats{2, 6});
}

TEST_CASE("views and expressions follow the storage, and read it when evaluated") {
    vec<float> x{1, 2};
    const auto view = x(weft::all);
    const auto doubled = x + x;

    x = x + x;
    CHECK(to_host(view) == floats{2, 4});
    CHECK(to_host(doubled) == floats{4, 8});

    const vec<float> longer{7, 8, 9};
    x = longer;
    CHECK(to_host(x) == floats{7, 8, 9});
    CHECK(to_host(view) == floats{2, 4});
}

TEST_CASE("copies are deep, and swap and move construction exchange storage") {
    vec<float> a{1, 2};
    const auto of_a = a(weft::all);
    vec<float> b = a;
    b(0) = 9;
    CHECK(to_host(a) == floats{1, 2});

    weft::reset_stats<B>();
    weft::swap(a, b);
    vec<float> c = std::move(b);
    CHECK(weft::stats<B>().kernels == 0);
    c(1) = 5;
    CHECK(to_host(of_a) == floats{1, 5});
    CHECK(to_host(a) == floats{9, 2});
    CHECK(to_host(b).empty());  // NOLINT(*-use-after-move)

    weft::scalar<float, B> s(3);
    const weft::scalar<float, B> t = std::move(s);
    CHECK(item(t) == 3);
    CHECK(item(s) == 0);  // NOLINT(*-use-after-move)
}

TEST_CASE("threads evaluate at once, and each counts its own kernels") {
    std::vector<int> right(8);
    {
        std::vector<std::jthread> threads;
        threads.reserve(right.size());
        for (std::size_t t = 0; t < right.size(); ++t) {
            threads.emplace_back([t, &right] {
                const vec<short> x{1, 2};
                const std::vector expected{static_cast<short>(t), static_cast<short>(2 * t)};
                for (int run = 0; run < 1000; ++run) right[t] += to_host(t * x) == expected ? 1 : 0;
                if (weft::stats<B>().kernels != 1000) right[t] = -1;
            });
        }
    }
    CHECK(right == ints(8, 1000));
}

TEST_CASE("assigning a braced list of equal shape writes into the storage that views follow") {
    vec<int> x{1, 2};
    const auto same = x(weft::all);
    x = {3, 4};
    CHECK(to_host(same) == ints{3, 4});
    mat<int> m;
    m = {{1, 2}, {3, 4}};
    CHECK(m.at(1, 0) == 3);
}
