#include "support/sparse.hpp"

namespace {

template <class T, class Index>
void check_with_few_and_more_rows(const table& a, const table& b) {
    const table whole = product(a, b);
    const auto right = from_table<T, Index>(b);
    if (a.rows <= 16) CHECK_MATRIX(matmul(from_table<T, Index>(a), right), whole);
    CHECK_MATRIX(matmul(from_table<T, Index>(with_more_rows(a)), right), with_more_rows(whole));
}

/// Rows of a meet rows of b, each of `length` entries, in these numbers.
template <class T, class Index>
void check_term_counts(const std::vector<int64_t>& counts, int64_t length, int64_t cols,
                       exact_value scale = 1) {
    const int64_t inner = *std::max_element(counts.begin(), counts.end()) + 3;
    const table a = as_table(reference::with_row_lengths(counts, inner), scale);
    const table b = as_table(
        reference::with_row_lengths(std::vector<int64_t>(static_cast<std::size_t>(inner), length), cols));
    check_with_few_and_more_rows<T, Index>(a, b);
}

std::vector<int64_t> around_each_table() {
    std::vector<int64_t> counts{0, 1};
    for (int64_t terms = 24; terms <= 3072; terms *= 2) counts.insert(counts.end(), {terms, 0, terms + 1});
    return counts;
}

/// Three diagonals. Every `period`th row departs from the one before, each time in the next of four ways.
table band_with_defects(int64_t rows, int64_t cols, int64_t period) {
    table band{rows, cols};
    for (int64_t row = 0; row < rows; ++row) {
        const std::array<std::vector<int64_t>, 5> shapes{{{1, 2, 40}, {1, 2, 41}, {0, 1, 39}, {1, 2}, {}}};
        const auto shape = static_cast<std::size_t>(row % period == 0 ? 1 + row / period % 4 : 0);
        for (const int64_t step : shapes.at(shape))
            band.entries[{row, row + step}] = double(1 + (row + step) % 3);
    }
    return band;
}

}  // namespace

TEST_CASE("a product's rows on both sides of each table size") {
    for (const int64_t cols : {5, 9000, 131'073, 3'000'000}) {
        INFO(cols);
        check_term_counts<float, std::int32_t>(around_each_table(), 1, cols);
    }
    check_term_counts<std::complex<double>, int64_t>(around_each_table(), 3, 3'000'000, {2, -1});
}

TEST_CASE("a product's huge rows, beside long ones and in several batches") {
    check_term_counts<float, std::int32_t>({4096, 4097, 2, 0, 5000, 3000}, 2, 1000);
    std::vector<int64_t> counts(33, 4200);
    counts.insert(counts.begin() + 5, {4000, 1});
    check_term_counts<float, std::int32_t>(counts, 1, 262'149);
}

TEST_CASE("a product that meets rows too long for one team") {
    const table b = as_table(reference::with_row_lengths(
        [] {
            std::vector<int64_t> lengths(4200, 1);
            std::copy_n(std::array{16384, 0, 16385, 40'000}.begin(), 4, lengths.begin());
            return lengths;
        }(),
        50'000));
    table a = as_table(reference::with_row_lengths({4200, 0, 300}, 4200));
    for (const int64_t k : {0, 2, 3}) a.entries[{2, k}] = 2;
    check_with_few_and_more_rows<float, std::int32_t>(a, b);
}

TEST_CASE("a product whose columns are too many for any table") {
    check_term_counts<std::complex<double>, int64_t>({2, 0, 70}, 3, int64_t{1} << 40);
    table a{2, 5000};
    table b{5000, int64_t{1} << 40};
    for (int64_t k = 0; k < 5000; ++k) {
        a.entries[{1, k}] = 2;
        b.entries[{k, k % 7 * (int64_t{1} << 37) + k % 100}] = 1;
    }
    check_with_few_and_more_rows<std::complex<double>, int64_t>(a, b);
}

TEST_CASE("products with every shape of rows, on either side, and under a mask") {
    for (const auto& [name, given] : reference::awkward_tables()) {
        const table left = random_table(7, given.rows, 12, 6);
        const table right = random_table(given.cols, 9, given.cols, 7);
        for (const auto& [a, b] : {std::pair{&left, &given}, {&given, &right}}) {
            INFO(name << (a == &left ? ", on the right" : ", on the left"));
            const table whole = product(*a, *b);
            const table mask = random_table(whole.rows, whole.cols, std::ssize(whole.entries) / 2 + 3, 8);
            const auto lazy = matmul(from_table(*a), from_table(*b));
            CHECK_MATRIX(lazy, whole);
            CHECK_MATRIX(from_table(mask) * lazy, shared_entries(mask, whole));
        }
    }
}

TEST_CASE("a product of factors whose rows mostly follow the one before") {
    const table a = band_with_defects(9000, 9050, 17);
    const table b = band_with_defects(9050, 9100, 23);
    const table whole = product(a, b);
    const table mask = band_with_defects(9000, 9100, 5);
    CHECK_MATRIX(matmul(from_table(a), from_table(b)), whole);
    CHECK_MATRIX(from_table(mask) * matmul(from_table(a), from_table(b)), shared_entries(mask, whole));

    table wide{140, 210};  // its rows have 4,900 terms
    for (int64_t i = 0; i < wide.rows * 70; ++i) wide.entries[{i / 70, i / 70 + i % 70}] = double(1 + i % 3);
    const table square{140, 140, {wide.entries.begin(), wide.entries.lower_bound({70, 0})}};
    CHECK_MATRIX(matmul(from_table(square), from_table(wide)), product(square, wide));
}

TEST_CASE("a product keeps the entries that cancel") {
    const csr_of<> row(1, 2, {0, 2}, {0, 1}, {1, 1});
    const csr_of<> column(2, 1, {0, 1, 2}, {0, 0}, {3, -3});
    CHECK_MATRIX(matmul(row, column), table{1, 1, {{{0, 0}, 0}}});
}

TEST_CASE("sparse products in other semirings") {
    const table a = random_table(30, 40, 500, 9);
    const table b = random_table(40, 20, 400, 10);
    const auto least = [](exact_value x, exact_value y) { return exact_value(std::min(x.real(), y.real())); };
    const auto most = [](exact_value x, exact_value y) { return exact_value(std::max(x.real(), y.real())); };
    const auto one = [](exact_value, exact_value) { return exact_value(1); };
    CHECK_MATRIX(matmul(from_table(a), from_table(b), weft::min_plus), product(a, b, least, std::plus<>()));
    CHECK_MATRIX(matmul(from_table<short>(a), from_table<short>(b), weft::max_times), product(a, b, most));
    CHECK_MATRIX(matmul(from_table<bool>(a), from_table<bool>(b), weft::or_and), product(a, b, one, one));
}
