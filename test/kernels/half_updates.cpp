#include <bit>

#include "support/backend.hpp"

namespace half_updates {

using reference::at;
using weft::bfloat16;
using weft::float16;

template <class T>
floats as_floats(const T& array) {
    const auto elements = to_host(array);
    return {elements.begin(), elements.end()};
}

/// `update(target, rows, values)` must give in 16 bits what it gives in floats, rounded once.
template <class Update>
void check_rounds_once(const Update& update) {
    constexpr int width = 4;
    // An image of the whole span; slots for a few indices; slots by sorting.
    for (const auto& [rows, count] : {std::pair{5, 600}, {3000, 40}, {9000, 300}}) {
        CAPTURE(rows, count);
        floats start = reference::tabulate<float>(rows * width, [](int64_t i) { return 256 + i % 5 * 2; });
        const ints picks = reference::random_integers<int>(count, 0, 4, 1);
        const vec<int> ids(reference::tabulate<int>(count, [&](int64_t i) { return at(picks, i); }));
        const mat<float> values(count, width, reference::random_integers<int>(count * width, 0, 2, 2));
        mat<float> wide(rows, width, start);
        mat<bfloat16> narrow(rows, width, start);
        const vec<int> spread = ids * ((rows - 1) / 4);
        update(wide, spread, values);
        update(narrow, spread, values);
        const floats sums = to_host(wide);
        const std::vector<bfloat16> rounded(sums.begin(), sums.end());
        CHECK_EQUAL_ELEMENTS(as_floats(narrow), floats(rounded.begin(), rounded.end()));
    }
}

TEST_CASE("repeats into 16 bits round once, wherever the indices stand") {
    check_rounds_once([](auto& m, const auto& ids, const auto& v) {
        m(slice(none, none, -1), slice(3, 0, -1))(ids, weft::all) += v(weft::all, slice(1, 4));
    });
    check_rounds_once(
        [](auto& m, const auto& ids, const auto& v) { transpose(m)(weft::all, ids) += transpose(v); });
    check_rounds_once([](auto& m, const auto& ids, const auto& v) {
        weft::take_along_axis<0>(m, ids(weft::all, newaxis)) += v;
    });
}

TEST_CASE("each kind of update of 16 bits rounds once") {
    const vec<int> ids(1000);
    vec<bfloat16> x{0, 5};
    x(ids) += 1;
    CHECK(as_floats(x) == floats{1000, 5});
    x(ids) -= 0.5;
    CHECK(as_floats(x) == floats{500, 5});
    x(ids) *= 1.001;  // 1358.5, where each step alone would round back to 500
    CHECK(as_floats(x) == floats{1360, 5});
    scatter_reduce(x(ids), 1, [](auto a, auto b) { return a - b; });
    CHECK(as_floats(x) == floats{360, 5});
    CHECK(to_host(bincount(ids, 1, vec<bfloat16>(floats(1000, 1)))) == doubles{1000});

    // Through a float, this would be a tie. Nor may a sum overflow on the way.
    vec<float16> y{2048, 60000};
    y(vec<int>{0, 1, 1}) += vec<double>{1 + 1e-9, 60000, -60000};
    CHECK(as_floats(y) == floats{2050, 60000});
}

TEST_CASE("an update of 16 bits changes only what it names, and nothing if an index is bad") {
    const int size = GENERATE(3, 3000);
    const auto odd_nan = bfloat16::from_bits(0x7F81);
    std::vector<bfloat16> start(static_cast<std::size_t>(size), odd_nan);
    start[1] = 256;
    vec<bfloat16> x(start);
    x(vec<int>{1, 1}) += 1;
    CHECK_THROWS_AS((x(vec<int>{1, 1, size}) += 1, to_host(x)), weft::index_error);
    const auto found = to_host(x);
    CHECK(found[1] == 258);
    CHECK(std::count_if(found.begin(), found.end(), [](bfloat16 each) { return each.bits() == 0x7F81; }) ==
          size - 1);
}

TEST_CASE("an update of 16 bits is one kernel of a fuse, and may read its destination") {
    vec<bfloat16> x{256, 1};
    vec<float> v{0, 0, 0};
    const vec<int> ids{0, 0, 1};
    weft::reset_stats<B>();
    fuse(defer(v) += 1, defer(x(ids)) += v, defer(v) += 1);
    CHECK(weft::stats<B>().kernels == 1);
    CHECK(weft::stats<B>().cuts + weft::stats<B>().temporary_bytes == 0);
    CHECK(as_floats(x) == floats{258, 2});

    // Stored in 16 bits, the right side would be 258 and -258.
    x(vec<int>{1, 1}) += x(vec<int>{0, 0}) * vec<float>{1, -1} + 0.25;
    CHECK(as_floats(x) == floats{258, 2.5F});
}

TEST_CASE("a transposed product into 16 bits has float sums") {
    constexpr int rows = 1000;
    const weft::csr<bfloat16, B> column = weft::coo<bfloat16, B>(
        rows, 1, reference::tabulate<int>(rows, [](int64_t i) { return i; }), ints(rows), floats(rows, 1));
    CHECK(as_floats(vec<bfloat16>(matmul(transpose(column), vec<bfloat16>(floats(rows, 1))))) ==
          floats{rows});
}

}  // namespace half_updates
