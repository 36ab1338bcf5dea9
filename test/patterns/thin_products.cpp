#include "support/sparse.hpp"

// Products whose left factor has a few rows, or selects few rows of the right one.

namespace thin_products {

/// The whole product, and under a mask that is smaller than it, of its size, and far larger.
void check_product(const table& a, const table& b) {
    const table whole = product(a, b);
    const auto lazy = matmul(from_table(a), from_table(b));
    CHECK_MATRIX(lazy, whole);
    const table half = changed(whole, [](int64_t i, int64_t j, exact_value) {
        return (i + j) % 2 == 0 ? std::optional<exact_value>(2) : std::nullopt;
    });
    const table few =
        added(random_table(a.rows, b.cols, 3, 3), changed(half, [](int64_t, int64_t j, exact_value value) {
                  return j % 101 < 2 ? std::optional(value) : std::nullopt;
              }));
    for (const table& mask : {few, added(half, random_table(a.rows, b.cols, 9000, 4))})
        CHECK_MATRIX(from_table(mask) * lazy, shared_entries(mask, whole));
}

TEST_CASE("a few rows times a matrix, with terms that fill its columns or are far apart") {
    for (const int64_t cols : {700, 40'000, 900'000, 2'000'000'000}) {
        table b = random_table(2000, cols, 6000, 1);
        for (int64_t k = 0; k < 2000; k += 3) b.entries[{k, k % 2 * (cols - 1)}] = 1;
        for (const auto& [rows, entries] :
             {std::pair{1, 0}, {1, 1}, {1, 150}, {16, 400}, {300, 100}, {300, 250}}) {
            INFO(rows << " rows with " << entries << " entries, and " << cols << " columns");
            check_product(random_table(rows, 2000, entries, 2), b);
        }
    }
}

TEST_CASE("a row with enough terms for several threads, beside short ones") {
    // A part of it starts within the long row of b.
    std::vector<int64_t> lengths(600, 20);
    lengths[0] = lengths[301] = 0;
    lengths[300] = 38'000;
    for (const int64_t cols : {40'000, 2'000'000'000}) {
        INFO(cols);
        check_product(as_table(reference::with_row_lengths({2, 600, 0, 5}, 600)),
                      as_table(reference::with_row_lengths(lengths, cols)));
    }
}

TEST_CASE("a row that selects only empty rows") {
    check_product(table{1, 3, {{{0, 1}, 2}}}, table{3, 5000, {{{0, 7}, 1}, {{2, 4999}, 1}}});
}

TEST_CASE("a matrix times a few columns") {
    const table a = random_table(3000, 2000, 9000, 5);
    for (const auto& [cols, entries] : {std::pair{1, 0}, {1, 5}, {3, 120}, {16, 250}}) {
        INFO(cols << " columns with " << entries << " entries");
        check_product(a, random_table(2000, cols, entries, 6));
    }
}

TEST_CASE("a small matrix shares entries with a large one, whose rows have gaps or none") {
    table large = random_table(6, 3000, 2000, 7);
    for (int64_t j = 10; j < 2990; ++j) large.entries[{2, j}] = 3;
    large.rows = 8;
    for (const int64_t count : {0, 1, 200}) {
        table small = random_table(8, 3000, count, 8);
        if (count > 1)
            small = added(small, {8, 3000, {{{2, 9}, 1}, {{2, 10}, 1}, {{2, 2989}, 1}, {{2, 2999}, 1}}});
        for (const table& each : {small, shared_entries(small, large)}) {
            CHECK_MATRIX(from_table(each) * from_table(large), shared_entries(each, large));
            CHECK_MATRIX(from_table(large) * from_table(each), shared_entries(each, large));
        }
    }
}

}  // namespace thin_products
