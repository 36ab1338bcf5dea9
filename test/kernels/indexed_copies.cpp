// Gathers and scatters that compute nothing, which a CPU takes from a table of their indices.

#include <algorithm>
#include <numeric>
#include <random>

#include "support/backend.hpp"

using reference::at;

namespace {

using bytes_of_rows = std::vector<std::int8_t>;

/// Rows of `extent` runs, with so many unused runs after each.
struct indexed_rows {
    int64_t rows;
    int64_t extent;
    int64_t run;
    int64_t margin = 0;
};

ints shuffled_numbers(int64_t count) {
    ints numbers(static_cast<std::size_t>(count));
    std::iota(numbers.begin(), numbers.end(), 0);
    std::shuffle(numbers.begin(), numbers.end(), std::mt19937(static_cast<unsigned>(count)));
    return numbers;
}

/// Runs of one element take another kernel, of rank 2.
template <class Use>
void with_indexed_views(vec<std::int8_t>& all, vec<std::int8_t>& chosen, const indexed_rows& size,
                        int64_t count, const Use& use) {
    const auto whole =
        reshape(all, size.rows, size.extent + size.margin, size.run)(weft::all, slice(0, size.extent));
    const auto part = reshape(chosen, size.rows, count + size.margin, size.run)(weft::all, slice(0, count));
    if (size.run > 1) return use(whole, part);
    use(whole(weft::all, weft::all, 0), part(weft::all, weft::all, 0));
}

/// Gathers by these indices, and scatters the results to where they came from in another array.
void check_there_and_back(const indexed_rows& size, const ints& ids) {
    const int64_t count = std::ssize(ids);
    CAPTURE(size.rows, size.extent, size.run, size.margin, count);
    const auto values = reference::random_integers<std::int8_t>(
        size.rows * (size.extent + size.margin) * size.run, -100, 100, 1);
    bytes_of_rows gathered(static_cast<std::size_t>(size.rows * (count + size.margin) * size.run), 111);
    bytes_of_rows scattered(values.size(), 112);
    vec<std::int8_t> source(values);
    vec<std::int8_t> between(gathered);
    vec<std::int8_t> target(scattered);
    for (int64_t row = 0; row < size.rows; ++row) {
        for (int64_t j = 0; j < count; ++j) {
            const int64_t place = (row * (size.extent + size.margin) + at(ids, j)) * size.run;
            std::copy_n(values.begin() + place, size.run,
                        gathered.begin() + (row * (count + size.margin) + j) * size.run);
            std::copy_n(values.begin() + place, size.run, scattered.begin() + place);
        }
    }
    const vec<int> indices(ids);
    with_indexed_views(source, between, size, count,
                       [&](const auto& whole, const auto& part) { part = weft::take<1>(whole, indices); });
    CHECK((to_host(between) == gathered));
    with_indexed_views(target, between, size, count,
                       [&](const auto& whole, const auto& part) { weft::take<1>(whole, indices) = part; });
    CHECK((to_host(target) == scattered));
}

void check_each_kind_of_indices(const indexed_rows& size) {
    check_there_and_back(size, shuffled_numbers(size.extent));
    for (const int64_t count : {size.extent, size.extent * 2 / 3})
        check_there_and_back(size, reference::random_integers<int>(count, 0, size.extent - 1, 2));
}

}  // namespace

TEST_CASE("short runs are gathered and scattered within rows, by permutations and with repeats") {
    for (const indexed_rows& size : std::vector<indexed_rows>{{9001, 3, 1},
                                                              {9001, 3, 1, 1},
                                                              {401, 64, 1},
                                                              {131, 200, 1},
                                                              {37, 1500, 1, 2},
                                                              {1401, 9, 2},
                                                              {1801, 5, 3},
                                                              {701, 9, 4},
                                                              {301, 17, 6, 1},
                                                              {101, 33, 8},
                                                              {301, 7, 13},
                                                              {170, 31, 16},
                                                              {9, 130, 24},
                                                              {23, 30, 37},
                                                              {3, 90, 100},
                                                              {2, 21, 700}})
        check_each_kind_of_indices(size);
}

TEST_CASE("a bad index among those of many rows is an error, and a scatter then changes nothing") {
    const mat<std::int8_t> ones = weft::ones<std::int8_t>(100, 300);
    mat<std::int8_t> target(100, 300);
    for (const int bad : {300, -1}) {
        vec<int> ids(shuffled_numbers(300));
        ids(299) = bad;
        const std::string message = "index " + std::to_string(bad) + " is outside [0, 300)";
        CHECK_REFUSED(weft::index_error, message, to_host(weft::take<1>(ones, ids)));
        CHECK_REFUSED(weft::index_error, message, (weft::take<1>(target, ids) = ones, to_host(target)));
    }
    // Without its sign, it would lie inside the axis.
    vec<std::int8_t> narrow(200);
    narrow(7) = std::int8_t{-1};
    CHECK_REFUSED(weft::index_error, "index -1 is outside [0, 300)", to_host(weft::take<1>(ones, narrow)));
    CHECK_EQUAL_ELEMENTS(to_host(target), bytes_of_rows(30'000, 0));
}

#if defined(WEFT_TEST_ON_cpu)
// The run without caches takes these through bins, or by the inverse of their permutation.
TEST_CASE("runs are scattered all over long rows") {
    for (const indexed_rows& size :
         std::vector<indexed_rows>{{2, 90'001, 12}, {1, 30'011, 36}, {2, 17'001, 65, 1}, {1, 3001, 382}})
        check_each_kind_of_indices(size);
}
#endif
