// Seeded shapes with short axes, whose operands are permuted, stepped, padded and broadcast.

#include <numeric>
#include <random>

#include "support/backend.hpp"

using reference::at;

namespace {

using box = reference::shape<3>;

box drawn_shape(std::mt19937& random) {
    constexpr std::array<int64_t, 10> sides{1, 2, 3, 4, 5, 8, 11, 19, 33, 70};
    box shape{sides.at(random() % sides.size()), sides.at(random() % sides.size()), 1};
    shape[2] = (5000 + static_cast<int64_t>(random() % 9000)) / (shape[0] * shape[1]) + 1;
    std::rotate(shape.begin(), shape.begin() + random() % 3, shape.end());
    return shape;
}

/// A view of storage of its own, and what each of its positions holds.
template <class T>
class laid_out {
public:
    laid_out(std::mt19937& random, const box& wanted, bool may_broadcast) {
        const std::array<box, 6> orders{{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}};
        const std::size_t chosen = random() % 2 == 0 ? 0 : random() % orders.size();
        order_ = orders.at(chosen);
        std::vector<slice> cuts(3, slice(0, none));
        for (std::size_t axis = 0; axis != 3; ++axis) {
            const auto own = static_cast<std::size_t>(order_.at(axis));
            shape_.at(axis) = may_broadcast && random() % 3 == 0 ? 1 : wanted.at(axis);
            starts_.at(own) = random() % 4 == 0 ? 1 : 0;
            steps_.at(own) = random() % 5 == 0 ? 2 : 1;
            whole_.at(own) = starts_.at(own) + steps_.at(own) * shape_.at(axis);
            cuts.at(own) = slice(starts_.at(own), none, steps_.at(own));
        }
        values = reference::small_values<T>(reference::count_of(whole_), static_cast<unsigned>(random()));
        storage = vec<T>(values);
        const weft::view<T, 3, B> cut =
            reshape(storage, whole_[0], whole_[1], whole_[2])(cuts[0], cuts[1], cuts[2]);
        for (const auto& permuted :
             {cut, weft::permute<0, 2, 1>(cut), weft::permute<1, 0, 2>(cut), weft::permute<1, 2, 0>(cut),
              weft::permute<2, 0, 1>(cut), transpose(cut)})
            views_.push_back(permuted);
        chosen_ = chosen;
    }

    weft::view<T, 3, B> operator*() const { return views_.at(chosen_); }

    T& operator[](const box& index) {
        box place{};
        for (std::size_t axis = 0; axis != 3; ++axis) {
            const auto own = static_cast<std::size_t>(order_.at(axis));
            place.at(own) = starts_.at(own) + steps_.at(own) * (shape_.at(axis) == 1 ? 0 : index.at(axis));
        }
        return values.at(static_cast<std::size_t>(reference::place_of(place, whole_)));
    }

    std::vector<T> values;
    vec<T> storage;

private:
    box order_{};
    box shape_{};
    box whole_{};
    box starts_{};
    box steps_{};
    std::vector<weft::view<T, 3, B>> views_;
    std::size_t chosen_ = 0;
};

}  // namespace

TEMPLATE_TEST_CASE("elementwise work in any layout", "", std::int8_t, std::int16_t, float) {
    for (unsigned seed = 0; seed != 40; ++seed) {
        std::mt19937 random(seed);
        const box shape = drawn_shape(random);
        CAPTURE(seed, shape);
        laid_out<TestType> a(random, shape, false);
        laid_out<TestType> b(random, shape, true);
        laid_out<TestType> result(random, shape, false);
        const auto column = reference::small_values<TestType>(shape[0], seed);
        // Every other one reads its target, so that no position may be visited twice.
        *result = (seed % 2 == 0 ? *a : *result) + *b * vec<TestType>(column)(weft::all, newaxis, newaxis);
        for (int64_t i = 0; i != reference::count_of(shape); ++i) {
            const box index = reference::index_of(i, shape);
            result[index] =
                static_cast<TestType>((seed % 2 == 0 ? a : result)[index] + b[index] * at(column, index[0]));
        }
        CHECK_EQUAL_ELEMENTS(to_host(result.storage), result.values);
    }
}

TEMPLATE_TEST_CASE("reductions and scans in any layout", "", std::int16_t, float) {
    for (unsigned seed = 0; seed != 40; ++seed) {
        std::mt19937 random(seed);
        const box shape = drawn_shape(random);
        CAPTURE(seed, shape);
        laid_out<TestType> a(random, shape, false);
        laid_out<TestType> b(random, shape, true);
        const doubles terms = reference::tabulate<double>(reference::count_of(shape), [&](int64_t i) {
            return a[reference::index_of(i, shape)] * b[reference::index_of(i, shape)];
        });
        CHECK(static_cast<double>(item(sum(*a * *b))) == std::accumulate(terms.begin(), terms.end(), 0.0));
        CHECK_EQUAL_ELEMENTS(to_host(weft::sum<0>(*a * *b)), reference::sums_along(terms, shape, 0));
        CHECK_EQUAL_ELEMENTS(to_host(weft::sum<1>(*a * *b)), reference::sums_along(terms, shape, 1));
        CHECK_EQUAL_ELEMENTS(to_host(weft::sum<2>(*a * *b)), reference::sums_along(terms, shape, 2));
        CHECK_EQUAL_ELEMENTS(to_host(weft::cumsum<0>(*a * *b)),
                             reference::running_sums_along(terms, shape, 0));
        CHECK_EQUAL_ELEMENTS(to_host(weft::cumsum<1>(*a * *b)),
                             reference::running_sums_along(terms, shape, 1));
        CHECK_EQUAL_ELEMENTS(to_host(weft::cumsum<2>(*a * *b)),
                             reference::running_sums_along(terms, shape, 2));
    }
}

TEMPLATE_TEST_CASE("long scans over several short lines, in any layout", "", std::int16_t, float) {
    for (const box& shape : std::vector<box>{{300, 9, 12}, {1030, 5, 7}, {1500, 2, 33}, {1100, 21, 3}}) {
        for (unsigned seed = 0; seed != 8; ++seed) {
            std::mt19937 random(seed);
            CAPTURE(seed, shape);
            laid_out<TestType> a(random, shape, false);
            laid_out<TestType> b(random, shape, true);
            const doubles terms = reference::tabulate<double>(reference::count_of(shape), [&](int64_t i) {
                return a[reference::index_of(i, shape)] * b[reference::index_of(i, shape)];
            });
            CHECK_EQUAL_ELEMENTS(to_host(weft::cumsum<0>(*a * *b)),
                                 reference::running_sums_along(terms, shape, 0));
        }
    }
}

TEMPLATE_TEST_CASE("short axes are transposed and filled, up to an array's last element", "", std::int8_t,
                   std::int16_t, float, double) {
    constexpr int64_t length = 1031;
    for (const int64_t side : {2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 65}) {
        CAPTURE(side);
        const auto values = reference::small_values<TestType>(length * side, 1);
        const mat<TestType> tall(length, side, values);
        const mat<TestType> wide = transpose(tall);
        CHECK_EQUAL_ELEMENTS(to_host(wide), reference::tabulate<TestType>(length * side, [&](int64_t i) {
                                 return at(values, i % length * side + i / length);
                             }));
        CHECK_EQUAL_ELEMENTS(to_host(transpose(wide) + tall(weft::all, slice(1, 2))),
                             reference::tabulate<TestType>(length * side, [&](int64_t i) {
                                 return at(values, i) + at(values, i - i % side + 1);
                             }));
    }
}

TEST_CASE("short sums are stored in another order than their terms lie in") {
    for (const box& shape : {box{3, 170, 301}, box{2, 2100, 5}, box{11, 9, 1100}}) {
        CAPTURE(shape);
        const auto values = reference::small_values<std::int16_t>(reference::count_of(shape), 1);
        const weft::array<std::int16_t, 3, B> terms(shape, values);
        const auto sums = reference::sums_along(reference::as<int64_t>(values), shape, 0);
        CHECK_EQUAL_ELEMENTS(to_host(weft::sum<2>(transpose(terms))),
                             reference::tabulate<int64_t>(std::ssize(sums), [&](int64_t i) {
                                 return at(sums, i % shape[1] * shape[2] + i / shape[1]);
                             }));
    }
}

TEST_CASE("a column whose plain sum overflows is added again, after those before it are stored") {
    constexpr int64_t cols = 333;
    constexpr float huge = 0x1p127F;
    for (const int64_t rows : {4, 19}) {
        floats values = reference::small_values<float>(rows * cols, 1);
        floats expected = reference::sums_along(values, reference::shape<2>{rows, cols}, 0);
        for (int64_t row = 0; row != rows; ++row)
            values.at(static_cast<std::size_t>(row * cols + 200)) = row < 2 ? huge : row == 3 ? -huge : 0;
        expected.at(200) = huge;
        CHECK_EQUAL_ELEMENTS(to_host(weft::sum<0>(mat<float>(rows, cols, values))), expected);
    }
}

TEST_CASE("a long scan of a transposed operand, along either axis") {
    for (const auto& shape : std::vector<std::array<int64_t, 2>>{{700, 90}, {70, 1300}, {530, 1030}}) {
        CAPTURE(shape);
        const floats values = reference::small_values<float>(shape[0] * shape[1], 1);
        const mat<float> flipped = transpose(mat<float>(shape, values));
        CHECK_EQUAL_ELEMENTS(to_host(weft::cumsum<0>(transpose(flipped))),
                             reference::running_sums_along(values, shape, 0));
        CHECK_EQUAL_ELEMENTS(to_host(weft::cumsum<1>(transpose(flipped))),
                             reference::running_sums_along(values, shape, 1));
    }
}

TEST_CASE("a stencil over long lines that end in the middle of a pack") {
    constexpr int64_t rows = 77;
    constexpr int64_t cols = 301;
    const floats values = reference::small_values<float>(rows * cols, 2);
    const mat<float> u({rows, cols}, values);
    const slice inner(1, -1);
    CHECK_EQUAL_ELEMENTS(
        to_host(u(slice(0, -2), inner) + 2 * u(slice(2, none), inner) - u(inner, slice(2, none))),
        reference::tabulate<float>((rows - 2) * (cols - 2), [&](int64_t i) {
            const int64_t middle = (i / (cols - 2) + 1) * cols + i % (cols - 2) + 1;
            return at(values, middle - cols) + 2 * at(values, middle + cols) - at(values, middle + 1);
        }));
}

TEST_CASE("very many narrow columns are summed, a thread to each") {
    for (const box& shape : {box{3, 44'001, 3}, box{14'600, 5, 9}, box{130, 33'001, 2}}) {
        CAPTURE(shape);
        const auto values = reference::small_values<std::int8_t>(reference::count_of(shape), 3);
        const weft::array<std::int8_t, 3, B> t(shape, values);
        // Broadcasting keeps the inner axes from merging.
        const auto terms = t * weft::array<std::int8_t, 3, B>(weft::ones<std::int8_t>(1, 1, shape[2]));
        const std::vector<int64_t> wide(values.begin(), values.end());
        CHECK_EQUAL_ELEMENTS(to_host(shape[1] == 5 ? eval(weft::sum<1>(terms)) : eval(weft::sum<0>(terms))),
                             reference::sums_along(wide, shape, shape[1] == 5 ? 1 : 0));
    }
}

TEST_CASE("long lines that share an operand are all written") {
    constexpr int64_t length = (1 << 20) + 20'004;
    const floats values = reference::small_values<float>(3 * length, 1);
    const mat<float> m(3, length, values);
    const vec<float> first = m(0);
    CHECK_EQUAL_ELEMENTS(to_host(m - first), reference::tabulate<float>(3 * length, [&](int64_t i) {
                             return at(values, i) - at(values, i % length);
                         }));
}

TEST_CASE("a stencil writes each of its lines, in whole bands and after them") {
    constexpr int64_t rows = 21;
    constexpr int64_t cols = 391;
    const floats values = reference::small_values<float>(rows * cols, 2);
    const mat<float> m(rows, cols, values);
    CHECK_EQUAL_ELEMENTS(to_host(m(slice(2, none), slice(1, none)) - m(slice(0, -2), slice(0, -1))),
                         reference::tabulate<float>((rows - 2) * (cols - 1), [&](int64_t place) {
                             const int64_t i = place + place / (cols - 1);
                             return at(values, i + 2 * cols + 1) - at(values, i);
                         }));
}

TEST_CASE("a transposed operand that is the same along short lines") {
    const box shape{5, 301, 32};
    const floats a = reference::small_values<float>(reference::count_of(shape), 1);
    const floats b = reference::small_values<float>(shape[0] * shape[1], 2);
    const weft::array<float, 3, B> lines(shape, a);
    const weft::array<float, 3, B> across({1, shape[1], shape[0]}, b);
    CHECK_EQUAL_ELEMENTS(to_host(lines - transpose(across)),
                         reference::tabulate<float>(reference::count_of(shape), [&](int64_t i) {
                             const box index = reference::index_of(i, shape);
                             return at(a, i) - at(b, index[1] * shape[0] + index[0]);
                         }));
}

namespace {

/// Whole numbers in an array of this shape, and a view of it that is the type of every other.
struct solid {
    solid(const box& extents, unsigned seed)
        : shape(extents),
          values(reference::small_values<float>(reference::count_of(extents), seed)),
          storage(values),
          all(reshape(storage, extents[0], extents[1], extents[2])) {}

    /// An axis of extent 1 is broadcast.
    float operator[](box index) const {
        for (std::size_t axis = 0; axis != 3; ++axis) index.at(axis) %= shape.at(axis);
        return at(values, reference::place_of(index, shape));
    }

    box shape;
    floats values;
    vec<float> storage;
    weft::view<float, 3, B> all;
};

template <class Element>
floats tabulate_box(const box& shape, const Element& element) {
    return reference::tabulate<float>(reference::count_of(shape),
                                      [&](int64_t i) { return element(reference::index_of(i, shape)); });
}

}  // namespace

TEST_CASE("an operand that is broadcast along the middle axis, and whose lines lie across memory") {
    for (const box& shape : std::vector<box>{{9, 60, 11}, {300, 8, 91}, {700, 3, 4}}) {
        CAPTURE(shape);
        const solid a(shape, 1);
        const solid b({shape[2], 1, shape[0]}, 2);
        const weft::view<float, 3, B> crossing = transpose(b.all);
        const floats terms = tabulate_box(shape, [&](const box& i) { return a[i] * b[{i[2], 0, i[0]}]; });
        CHECK_EQUAL_ELEMENTS(to_host(a.all * crossing), terms);
        CHECK_EQUAL_ELEMENTS(to_host(weft::sum<0>(a.all * crossing)), reference::sums_along(terms, shape, 0));
        CHECK_EQUAL_ELEMENTS(to_host(weft::sum<1>(a.all * crossing)), reference::sums_along(terms, shape, 1));
    }
}

TEST_CASE("long lines with gaps between them are summed with a factor for each") {
    const box shape{2, 5, 1451};
    const solid a({2, 10, 1451}, 1);
    const solid b({2, 5, 1}, 2);
    const weft::view<float, 3, B> apart = a.all(weft::all, slice(0, none, 2));
    const floats terms = tabulate_box(shape, [&](const box& i) { return a[{i[0], 2 * i[1], i[2]}] * b[i]; });
    CHECK_EQUAL_ELEMENTS(to_host(weft::sum<2>(apart * b.all)), reference::sums_along(terms, shape, 2));
}

TEST_CASE("scans down narrow columns, and of permuted operands") {
    const solid one({1, 1, 1}, 1);
    one.all = 1;
    for (const box& shape :
         std::vector<box>{{1, 70'001, 3}, {5, 1000, 2}, {1, 30'001, 12}, {3, 600, 40}, {40, 30, 32}}) {
        CAPTURE(shape);
        const solid a(shape, 2);
        CHECK_EQUAL_ELEMENTS(to_host(weft::cumsum<1>(a.all * one.all)),
                             reference::running_sums_along(a.values, shape, 1));

        const box turned{shape[2], shape[1], shape[0]};
        const weft::view<float, 3, B> reversed = transpose(a.all);
        CHECK_EQUAL_ELEMENTS(
            to_host(weft::cumsum<1>(reversed * one.all)),
            reference::running_sums_along(
                tabulate_box(turned, [&](const box& i) { return a[{i[2], i[1], i[0]}]; }), turned, 1));
        if (shape[0] == 1) continue;

        const box swapped{shape[1], shape[0], shape[2]};
        const weft::view<float, 3, B> hopping = weft::permute<1, 0, 2>(a.all);
        CHECK_EQUAL_ELEMENTS(
            to_host(weft::cumsum<2>(hopping * one.all)),
            reference::running_sums_along(
                tabulate_box(swapped, [&](const box& i) { return a[{i[1], i[0], i[2]}]; }), swapped, 2));
    }
}
