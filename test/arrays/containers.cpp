#include <algorithm>
#include <optional>
#include <utility>

#include "support/backend.hpp"

TEST_CASE("assigning a temporary array of equal shape writes into storage that is shared") {
    vec<float> x{1, 2};
    const auto doubled = x + x;
    x = vec<float>{3, 4};
    CHECK(to_host(doubled) == floats{6, 8});

    vec<float> source{5, 6};
    x = std::move(source);
    CHECK(to_host(doubled) == floats{10, 12});
    CHECK(source.size() == 0);  // NOLINT(*-use-after-move)

    vec<float>& same = x;
    x = std::move(same);
    CHECK(to_host(x) == floats{5, 6});

    source = {7, 8, 9};
    x = std::move(source);
    CHECK(to_host(x) == floats{7, 8, 9});
    CHECK(to_host(doubled) == floats{10, 12});
    CHECK(source.size() == 0);  // NOLINT(*-use-after-move)
}

TEST_CASE("a move takes the storage where nothing shares the destination's") {
    vec<float> x{1, 2};
    vec<float> source{3, 4};
    const auto of_source = source(weft::all);
    weft::reset_stats<B>();
    x = std::move(source);
    CHECK(weft::stats<B>().launches == 0);
    CHECK(source.size() == 0);  // NOLINT(*-use-after-move)
    x = {5, 6};
    CHECK(to_host(of_source) == floats{5, 6});
}

TEST_CASE("a scalar that is moved from is 0, and its value reaches what follows the destination") {
    weft::scalar<float, B> s(1);
    weft::scalar<float, B> t(2);
    s = std::move(t);
    CHECK((item(s) == 2 && item(t) == 0));  // NOLINT(*-use-after-move)

    const weft::view<const float, 0, B> of_s = s;
    t = weft::scalar<float, B>(3);
    s = std::move(t);
    CHECK((item(of_s) == 3 && item(t) == 0));  // NOLINT(*-use-after-move)

    std::swap(s, t);
    CHECK((item(of_s) == 3 && item(s) == 0 && item(t) == 3));
}

TEST_CASE("an update with a bad index leaves the array that it would have resized") {
    vec<float> x{1, 2, 3};
    const vec<int> ids{0, 9};
    CHECK_REFUSED(weft::index_error, "index 9", x = x(ids));
    CHECK_REFUSED(weft::index_error, "index 9", x = eval(x(ids)));
    CHECK_REFUSED(weft::index_error, "index 9", outputs(x) = std::tuple{x(ids)});
    CHECK(to_host(x) == floats{1, 2, 3});
}

TEST_CASE("algorithms rearrange arrays without writing to any") {
    struct record {
        int key;
        vec<float> values;
    };
    std::vector<record> records;
    std::vector<weft::view<float, 1, B>> views;
    constexpr int count = 40;
    for (int i = 0; i < count; ++i) {
        records.insert(records.begin() + i / 2, record{i, vec<float>{static_cast<float>(i), 1}});
        views.emplace_back(records[static_cast<std::size_t>(i / 2)].values);
    }

    weft::reset_stats<B>();
    std::reverse(records.begin(), records.end());
    std::rotate(records.begin(), records.begin() + 7, records.end());
    std::swap(records[1], records[5]);
    records[2] = std::exchange(records[3], std::move(records[2]));
#if !defined(__clang__)  // it warns of a deprecated call inside libstdc++ 12's
    std::stable_sort(records.begin(), records.end(),
                     [](const record& a, const record& b) { return a.key % 3 < b.key % 3; });
#endif
    std::sort(records.begin(), records.end(), [](const record& a, const record& b) { return a.key < b.key; });
    CHECK(weft::stats<B>().launches == 0);

    for (std::size_t i = 0; i < count; ++i) {
        CHECK(to_host(records[i].values) == floats{static_cast<float>(i), 1});
        records[i].values = {2, static_cast<float>(i)};
        CHECK(to_host(views[i]) == floats{2, static_cast<float>(i)});
    }

    // Erasing assigns to the array that goes, like any other assignment.
    records.erase(records.begin());
    CHECK(to_host(records.front().values) == floats{2, 1});
    CHECK(to_host(records.back().values) == floats{2, count - 1});
    CHECK(to_host(views.front()) == floats{2, 1});
}

TEST_CASE("unnamed views and selections are assigned their own type, and named ones through all") {
    mat<float> m{{1, 2}, {3, 4}, {5, 6}};
    m(0) = m(1);
    const auto last = m(2);
    std::optional first = m(0);
    first.emplace(m(1));
    (*first)(weft::all) = last;
    CHECK(to_host(m) == floats{3, 4, 5, 6, 5, 6});

    const auto corner = m(0, 0);
    corner() = m(2, 1);
    CHECK(m.at(0, 0) == 6);

    vec<float> x{1, 2, 3, 4};
    x(vec<int>{0}) = x(vec<int>{1});
    const auto chosen = x(vec<int>{3, 1});
    chosen(weft::all) = x(vec<int>{0, 2});
    CHECK(to_host(x) == floats{2, 3, 3, 2});
}
