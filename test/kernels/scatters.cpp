#include "support/padded.hpp"

using reference::at;

TEMPLATE_TEST_CASE("a scatter adds every repeat", "", std::int8_t, std::uint16_t, int, int64_t, float,
                   std::complex<double>) {
    using T = TestType;
    for (const int64_t count : {0, 1, 3, 17, 1025, 20'000}) {
        CAPTURE(count);
        const ints places = reference::random_integers<int>(count, 0, 502, 1);
        const auto values = reference::random_integers<T>(count, 0, 2, 2);
        std::vector<T> expected(503);
        auto x = padded_vector(expected, 1);
        auto ids = padded_vector(places);
        auto addends = padded_vector(values);
        for (std::size_t i = 0; i < places.size(); ++i) {
            T& sum = expected[static_cast<std::size_t>(places[i])];
            sum = static_cast<T>(sum + values[i]);
        }
        (*x)(*ids) += *addends;
        CHECK_EQUAL_ELEMENTS(x.contents(), expected);
    }
}

TEST_CASE("rows and columns are scattered, and of repeats one wins") {
    for (const int64_t cols : {1, 7, 8, 40}) {
        const floats values = reference::random_integers<float>(3 * cols, 1, 99, 1);
        const mat<float> rows(3, cols, values);
        const vec<int> ids{3, 0, 3};
        padded<float, 2> m({4, cols}, 16, floats(static_cast<std::size_t>(4 * cols)));
        padded<float, 2> flipped({cols, 4}, 16, floats(static_cast<std::size_t>(4 * cols)));

        (*m)(ids) = rows;
        (*flipped)(weft::all, ids) -= transpose(rows);
        const floats written = m.contents();
        const floats subtracted = flipped.contents();
        for (int64_t j = 0; j < cols; ++j) {
            CHECK(at(written, j) == at(values, cols + j));
            CHECK(at(written, cols + j) + at(written, 2 * cols + j) == 0);
            CHECK((at(written, 3 * cols + j) == at(values, j) ||
                   at(written, 3 * cols + j) == at(values, 2 * cols + j)));
            CHECK(at(subtracted, 4 * j + 3) == -at(values, j) - at(values, 2 * cols + j));
        }
    }
}

TEST_CASE("a bad scatter index is an error, and touches nothing outside the destination") {
    auto x = padded_vector(floats(3), 1);
    const auto scatter = [&] {
        (*x)(vec<int>{1, -1, 3}(slice(0, 2))) = 5;
        weft::synchronize<B>();
    };
    CHECK_REFUSED(weft::index_error, "index -1 is outside [0, 3)", scatter());
    CHECK(x.contents().size() == 3);
}

TEMPLATE_TEST_CASE("large scatter-adds lose nothing, into few bins or many rows", "", int, double) {
    using T = TestType;
    for (const auto& sizes : std::vector<std::array<int64_t, 3>>{
             {70'001, 1, 1}, {70'001, 300, 1}, {9001, 7, 9}, {2500, 2000, 33}, {2501, 300, 33}}) {
        CAPTURE(sizes);
        const int64_t width = sizes[2];
        const ints places = reference::random_integers<int>(sizes[0], 0, sizes[1] - 1, 1);
        const auto values = reference::random_integers<T>(sizes[0] * width, -2, 3, 2);
        std::vector<T> expected(static_cast<std::size_t>((sizes[1] + 2) * width), 5);
        mat<T> sums({sizes[1] + 2, width}, expected);
        for (int64_t i = 0; i < std::ssize(values); ++i)
            expected[static_cast<std::size_t>((sizes[1] - at(places, i / width)) * width + i % width)] +=
                at(values, i);

        sums(slice(-2, 0, -1))(vec<int>(places), weft::all) += mat<T>({sizes[0], width}, values);
        CHECK_EQUAL_ELEMENTS(to_host(sums), expected);
    }
}

TEST_CASE("scatters of elements beyond the cache, and along the rows of a matrix") {
    for (const auto& sizes : std::vector<std::array<int64_t, 3>>{{1, 70'001, 1'100'000}, {301, 251, 500}}) {
        CAPTURE(sizes);
        const auto [rows, count, length] = sizes;
        const ints places = reference::random_integers<int>(count, 0, length - 1, 1);
        // Repeats have one value, so that any may win.
        const floats values = reference::tabulate<float>(
            rows * count, [&](int64_t i) { return i / sizes[1] + at(places, i % sizes[1]) % 7; });
        floats assigned(static_cast<std::size_t>(rows * length));
        floats added = assigned;
        for (int64_t i = 0; i < rows * count; ++i) {
            const auto place = static_cast<std::size_t>(i / count * length + at(places, i % count));
            assigned[place] = at(values, i);
            added[place] += at(values, i);
        }
        const vec<int> ids(places);
        const mat<float> given(rows, count, values);
        mat<float> target(rows, length);
        target(weft::all, ids) += given;
        CHECK_EQUAL_ELEMENTS(to_host(target), added);
        target(weft::all, ids) = given;
        CHECK_EQUAL_ELEMENTS(to_host(target), assigned);
    }
}

#if !defined(WEFT_TEST_ON_cpu)
TEST_CASE("scatters that a GPU takes through the inverse of their indices, or in windows") {
    struct lowered {
        int64_t usual = std::exchange(weft::detail::least_reordered_scatter(), 1);
        ~lowered() { weft::detail::least_reordered_scatter() = usual; }
    } const for_small_arrays;
    const auto value_for = [](int64_t row, int place) { return static_cast<float>(row + place % 7); };

    // Some places are repeated, and others left out.
    for (const auto& [rows, count, length] : {std::array<int64_t, 3>{37, 251, 300}, {5, 1500, 33}}) {
        CAPTURE(rows, count, length);
        const ints places = reference::random_integers<int>(count, 0, length - 1, 1);
        floats values;
        floats expected(static_cast<std::size_t>(rows * length), -1);
        padded<float, 2> target({rows, length}, 1, expected);
        for (int64_t row = 0; row < rows; ++row) {
            for (const int place : places)
                expected[static_cast<std::size_t>(row * length + place)] =
                    values.emplace_back(value_for(row, place));
        }
        vec<int> ids(places);
        mat<float> given(rows, count, values);
        (*target)(weft::all, ids) = given;
        CHECK_EQUAL_ELEMENTS(target.contents(), expected);
        ids(count - 1) = -2;
        given = 0;
        CHECK_REFUSED(weft::index_error, "index -2 is outside",
                      ((*target)(weft::all, ids) = given, weft::synchronize<B>()));
        CHECK_EQUAL_ELEMENTS(target.contents(), expected);
    }

    // Past the simulated GPU's cache. A team's worth of indices lies close together, and the rest all over.
    constexpr int64_t length = 17'003;
    ints places = reference::random_integers<int>(13'001, 0, length - 1, 2);
    for (std::size_t i = 0; i != 4096; ++i) places[i] = int{length} - 1 - places[i] % 100;
    floats values;
    floats assigned(length);
    floats added(length);
    for (const int place : places) {
        assigned[static_cast<std::size_t>(place)] = values.emplace_back(value_for(1, place));
        added[static_cast<std::size_t>(place)] += values.back();
    }
    auto target = padded_vector(floats(length), 1);
    const vec<int> ids(places);
    const vec<float> given(values);
    (*target)(ids) += given;
    CHECK_EQUAL_ELEMENTS(target.contents(), added);
    (*target)(ids) = given;
    CHECK_EQUAL_ELEMENTS(target.contents(), assigned);
}
#endif

TEST_CASE("a scatter of blocks whose inner axes merge") {
    constexpr int64_t blocks = 41;
    constexpr int64_t size = int64_t{401} * 5;
    const auto values = reference::small_values<std::int8_t>(blocks * size, 1);
    const weft::array<std::int8_t, 3, B> source({blocks, 401, 5}, values);
    weft::array<std::int8_t, 3, B> moved(source.shape());
    vec<int> ids = weft::cast<int>(weft::iota(blocks) * 2 % blocks);
    const auto wanted = reference::tabulate<std::int8_t>(blocks * size, [&](int64_t i) {
        return reference::at(values, i / size * 21 % blocks * size + i % size);
    });
    weft::take<0>(moved, ids) = source;
    CHECK_EQUAL_ELEMENTS(to_host(moved), wanted);
    ids(40) = 41;
    CHECK_THROWS_AS((weft::take<0>(moved, ids) = -source, weft::synchronize<B>()), weft::index_error);
    CHECK_EQUAL_ELEMENTS(to_host(moved), wanted);
}

#if defined(WEFT_TEST_ON_cpu)
TEST_CASE("elements that go all over a large target arrive in order") {
    // The first is past the cache. In the run without caches so is the second, which takes two rounds.
    for (const auto& sizes : std::vector<std::array<int64_t, 2>>{{150'001, 2'200'003}, {100'003, 20'011}}) {
        CAPTURE(sizes);
        const auto [count, length] = sizes;
        ints places = reference::random_integers<int>(count, 0, length - 1, 1);
        std::fill_n(places.begin(), 1000, static_cast<int>(length - 1));
        const floats values = reference::rounding_values<float>(count);
        floats assigned(static_cast<std::size_t>(length));
        floats added = assigned;
        for (int64_t i = 0; i < count; ++i) {
            const auto place = static_cast<std::size_t>(at(places, i));
            assigned[place] = at(values, i);
            added[place] += at(values, i);
        }
        vec<int> ids(places);
        const vec<float> given(values);
        auto target = padded_vector(floats(added.size()), 1);
        (*target)(ids) += given;
        CHECK(target.contents() == added);
        (*target)(ids) = given;
        CHECK(target.contents() == assigned);
        ids(count - 1) = -1;
        CHECK_THROWS_AS((*target)(ids) += given, weft::index_error);
        CHECK(target.contents() == assigned);
    }
}
#endif
