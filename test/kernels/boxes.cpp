#include <utility>

#include "support/padded.hpp"

using reference::small_values;

namespace {

/// While it lives, a GPU takes boxes as it would for very large arrays.
class few_threads_suffice {
public:
    few_threads_suffice() = default;
    few_threads_suffice(const few_threads_suffice&) = delete;
    few_threads_suffice& operator=(const few_threads_suffice&) = delete;

#if !defined(WEFT_TEST_ON_cpu)
    ~few_threads_suffice() { weft::detail::least_box_threads() = least_; }

private:
    int64_t least_ = std::exchange(weft::detail::least_box_threads(), 1);
#endif
};

}  // namespace

TEST_CASE("sums and running sums of a few terms, along each axis and in any layout") {
    [[maybe_unused]] const few_threads_suffice lowered;
    for (const std::array<int64_t, 3> shape : {std::array<int64_t, 3>{2, 3, 1031},
                                               {521, 2, 3},
                                               {16, 131, 2},
                                               {97, 17, 11},
                                               {1, 5, 12},
                                               {3, 300, 1},
                                               {7, 70, 31},
                                               {9, 79, 7},
                                               {5, 300, 3}}) {
        CAPTURE(shape);
        const floats values = small_values<float>(reference::count_of(shape), 3);
        padded<float, 3> inside(shape, 1, values);
        const weft::array<float, 3, B> flipped = transpose(*inside);
        padded<float, 3> result(shape, 1);
        using view = weft::view<const float, 3, B>;
        for (const view& a : {view(*inside), view(transpose(flipped))}) {
            CHECK_EQUAL_ELEMENTS(to_host(sum<0>(a)), reference::sums_along(values, shape, 0));
            CHECK_EQUAL_ELEMENTS(to_host(sum<1>(a)), reference::sums_along(values, shape, 1));
            CHECK_EQUAL_ELEMENTS(to_host(sum<2>(a)), reference::sums_along(values, shape, 2));
            *result = cumsum<0>(a);
            CHECK_EQUAL_ELEMENTS(result.contents(), reference::running_sums_along(values, shape, 0));
            *result = cumsum<2>(a);
            CHECK_EQUAL_ELEMENTS(result.contents(), reference::running_sums_along(values, shape, 2));
        }
        *inside = cumsum<2>(*inside);
        CHECK_EQUAL_ELEMENTS(inside.contents(), result.contents());
    }
}

TEST_CASE("long running sums of narrow, wide and permuted operands") {
    using sizes = std::array<int64_t, 3>;
    using view = weft::view<const float, 3, B>;
    const auto check = [](const sizes& shape) {
        CAPTURE(shape);
        const floats values = small_values<float>(reference::count_of(shape), 5);
        padded<float, 3> inside(shape, 1, values);
        const weft::array<float, 3, B> plain = *inside;
        const weft::array<float, 3, B> flipped = transpose(plain);
        const weft::array<float, 3, B> rolled = weft::permute<1, 2, 0>(plain);
        const weft::array<float, 3, B> swapped = weft::permute<0, 2, 1>(plain);
        const floats expected = reference::running_sums_along(values, shape, 1);
        for (const view& a : {view(plain), view(transpose(flipped)), view(weft::permute<2, 0, 1>(rolled)),
                              view(weft::permute<0, 2, 1>(swapped))}) {
            padded<float, 3> result(shape, 1);
            *result = cumsum<1>(a);
            CHECK_EQUAL_ELEMENTS(result.contents(), expected);
        }
        *inside = cumsum<1>(*inside);
        CHECK_EQUAL_ELEMENTS(inside.contents(), expected);
    };
    // Lines, narrow rows and wide ones: each in one tile, in several, and cut into chunks.
    for (const sizes& shape : {sizes{70, 23, 1},
                               {9, 100, 1},
                               {17, 300, 1},
                               {16, 1700, 1},
                               {9, 71, 7},
                               {11, 90, 3},
                               {2, 2500, 11},
                               {18, 13, 70},
                               {2, 150, 67},
                               {1, 830, 65},
                               {96, 20, 66},
                               {11, 75, 67}})
        check(shape);

    // With walks enough, lines take more and shorter tiles, and wide rows a thread for each column.
    [[maybe_unused]] const few_threads_suffice lowered;
    for (const sizes& shape : {sizes{5, 2200, 1}, {2, 67, 140}, {5, 65, 80}, {19, 70, 69}}) check(shape);
}

TEST_CASE("sums of narrow integers, with weights that are broadcast, unaligned, transposed or reversed") {
    using sizes = std::array<int64_t, 4>;
    using shorts = weft::array<std::int16_t, 4, B>;
    using view = weft::view<const std::int16_t, 4, B>;
    const auto check = [](const sizes& shape, const sizes& weighted) {
        CAPTURE(shape, weighted);
        // Each term fits 16 bits, and the sum of a few does not.
        const auto values = reference::tabulate<std::int16_t>(reference::count_of(shape), [](int64_t i) {
            return static_cast<std::int16_t>(i % 13 == 0 ? -1000 : 900 + i % 97);
        });
        const auto weights = reference::tabulate<std::int16_t>(
            reference::count_of(weighted), [](int64_t i) { return static_cast<std::int16_t>(i % 37 - 6); });
        const auto terms = reference::tabulate<int64_t>(std::ssize(values), [&](int64_t i) {
            sizes index = reference::index_of(i, shape);
            for (std::size_t axis = 0; axis != 4; ++axis) index[axis] %= weighted[axis];
            return (reference::at(values, i) + 1) *
                   reference::at(weights, reference::place_of(index, weighted));
        });
        const auto expected = reference::sums_along(terms, shape, 1);
        const shorts a(shape, values);
        CHECK_EQUAL_ELEMENTS(to_host(sum<1>(reshape(a, shape[0], shape[1], -1))),
                             reference::sums_along(reference::as<int64_t>(values), shape, 1));
        padded<std::int16_t, 4> unaligned(weighted, 3, weights);
        const shorts flipped = transpose(*unaligned);
        const shorts reversed = weft::flip<3>(*unaligned);
        for (const view& w : {view(*unaligned), view(transpose(flipped)), view(weft::flip<3>(reversed))})
            CHECK_EQUAL_ELEMENTS(to_host(sum<1>((a + std::int16_t{1}) * w)), expected);
    };
    // Long strands that share their weights.
    check({2, 2100, 16, 16}, {1, 2100, 16, 16});

    // Single terms, of which a thread takes many.
    [[maybe_unused]] const few_threads_suffice lowered;
    check({13, 79, 1, 7}, {13, 79, 1, 1});
    check({2, 9001, 1, 3}, {1, 9001, 1, 3});
    check({5, 1001, 1, 1}, {1, 1001, 1, 1});

    // Packs, once the weights are copied.
    check({3, 300, 2, 16}, {3, 1, 2, 16});
    check({2, 270, 1, 40}, {1, 1, 1, 40});
    check({300, 64, 1, 1}, {1, 64, 1, 1});
}

TEST_CASE("a running sum that overwrites its own indices reads none of its results") {
    const vec<int64_t> table{7, 9};
    for (const int64_t length : {100, 2400, 5000}) {
        const auto places = reference::random_integers<int64_t>(length, 0, 1, 1);
        const auto terms =
            reference::tabulate<int64_t>(length, [&](int64_t i) { return 7 + 2 * reference::at(places, i); });
        vec<int64_t> ids(places);
        ids = cumsum(table(ids));
        CHECK_EQUAL_ELEMENTS(to_host(ids), reference::running_sums_along(terms, std::array{length}, 0));
    }
}

TEST_CASE("operands of four axes, each permuted in its own way") {
    [[maybe_unused]] const few_threads_suffice lowered;
    using sizes = std::array<int64_t, 4>;
    for (const sizes& shape :
         {sizes{41, 5, 7, 3}, {2, 67, 3, 19}, {3, 2, 130, 8}, {33, 20, 1, 35}, {9, 131, 2, 20}}) {
        CAPTURE(shape);
        const floats values = small_values<float>(reference::count_of(shape), 4);
        padded<float, 4> plain(shape, 1, values);
        const weft::array<float, 4, B> flipped = transpose(*plain);
        const weft::array<float, 4, B> rolled = weft::permute<2, 3, 0, 1>(*plain);
        const auto terms = transpose(flipped) + 2 * weft::permute<2, 3, 0, 1>(rolled) - 2 * *plain;
        padded<float, 4> result(shape, 1);
        *result = terms;
        CHECK_EQUAL_ELEMENTS(result.contents(), values);
        CHECK_EQUAL_ELEMENTS(to_host(sum<1>(terms)), reference::sums_along(values, shape, 1));
    }
}

TEST_CASE("short walks keep their positions, and check their indices") {
    [[maybe_unused]] const few_threads_suffice lowered;
    const mat<float> m{{1, 7, 7}, {nan_value, 2, nan_value}, {3, 2, 9}};
    CHECK(to_host(argmax<1>(m)) == std::vector<int64_t>{1, 0, 2});
    const mat<float> rows{{1, 2}, {10, 20}, {100, 200}};
    CHECK(to_host(sum<0>(rows(vec<int>{2, 0, 2}))) == floats{201, 402});
    CHECK_REFUSED(weft::index_error, "index 3 is outside", to_host(sum<0>(rows(vec<int>{2, 0, 3}))));
}
