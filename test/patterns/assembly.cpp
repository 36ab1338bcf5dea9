#include <algorithm>

#include "support/padded.hpp"
#include "support/sparse.hpp"

namespace {

/// The entries in a random order, each split in two that add up to it.
template <class T, class Index>
weft::coo<T, B, Index> shuffled_with_repeats(const table& given, int base) {
    const reference::compressed parts(given);
    auto order = reference::tabulate<int64_t>(2 * std::ssize(parts.columns), [](int64_t i) { return i; });
    std::shuffle(order.begin(), order.end(), std::mt19937(5));  // NOLINT(cert-msc*)
    const auto part = [&]<class U>(U, const auto& make) {
        return reference::tabulate<U>(std::ssize(order),
                                      [&](int64_t i) { return make(reference::at(order, i)); });
    };
    return {given.rows,
            given.cols,
            *padded_vector(
                part(Index{}, [&](int64_t i) { return reference::at(parts.row_ids, i / 2) + base; }), 1),
            *padded_vector(
                part(Index{}, [&](int64_t i) { return reference::at(parts.columns, i / 2) + base; }), 3),
            *padded_vector(part(T{},
                                [&](int64_t i) {
                                    return reference::at(parts.values, i / 2) * (i % 2 == 0 ? 3.0 : -2.0);
                                }),
                           5),
            base == 1 ? weft::index_base::one : weft::index_base::zero};
}

}  // namespace

TEST_CASE("entries in any order are sorted, and their repeats summed") {
    for (const auto& [name, given] : reference::awkward_tables()) {
        INFO(name);
        const auto entries = shuffled_with_repeats<float, std::int32_t>(given, 0);
        CHECK_MATRIX(entries, given);
        CHECK_EQUAL_ELEMENTS(to_host(entries.row_ids()), reference::compressed(given).row_ids);
    }
}

TEST_CASE("entries may be complex, count from one, and have columns beyond 32 bits") {
    const table wide = random_table(40, int64_t{1} << 40, 3000, 1, {1, -2});
    CHECK_MATRIX((shuffled_with_repeats<std::complex<double>, int64_t>(wide, 1)), wide);
}

TEST_CASE("entries that are in order need no sorting, and those that repeat in order are summed") {
    const table given = random_table(300, 50, 4000, 2);
    const reference::compressed parts(given);
    CHECK_MATRIX((weft::coo<float, B>(300, 50, parts.row_ids, parts.columns, parts.values_as<float>())),
                 given);
    CHECK_MATRIX((weft::coo<float, B>(1, 2, {0, 0, 0}, {1, 1, 1}, {2, 3, -1})), table{1, 2, {{{0, 1}, 4}}});
}

TEST_CASE("the sum of an entry's repeats has the same bits wherever it lies among the others") {
    // Runs that end before, at and after the ends of pieces and of blocks of pieces.
    const std::vector<int> lengths{7, 256, 257, 1, 512, 700, 65'536, 3, 65'537, 140'001};
    const auto term = [](int k) { return static_cast<float>(k % 1013 + 1) / 7; };
    const auto sums_after = [&](int earlier) {
        std::vector<int> columns(static_cast<std::size_t>(earlier), 0);
        std::vector<float> values(columns.size(), 1);
        for (int k = 0; k != lengths.back(); ++k) {
            for (int run = 0; run != std::ssize(lengths); ++run) {
                if (k >= reference::at(lengths, run)) continue;
                columns.push_back(run + 1);
                values.push_back(term(k));
            }
        }
        const weft::coo<float, B> summed(1, 11, std::vector<int>(columns.size(), 0), columns, values);
        const std::vector<float> sums = to_host(summed.values());
        CHECK(sums.front() == static_cast<float>(earlier));
        return std::vector(sums.begin() + 1, sums.end());
    };
    const std::vector<float> sums = sums_after(1);
    for (const int earlier : {249, 256, 1000}) CHECK(sums_after(earlier) == sums);

    for (int run = 0; run != std::ssize(lengths); ++run) {
        const int length = reference::at(lengths, run);
        INFO(length);
        float in_order = 0;
        double exact = 0;
        for (int k = 0; k != length; ++k) {
            in_order += term(k);
            exact += term(k);
        }
        if (length <= 257) CHECK(reference::at(sums, run) == in_order);
        CHECK(std::abs(reference::at(sums, run) - exact) < 1e-6 * exact);
    }
}

TEST_CASE("transposing moves every entry") {
    for (const auto& [name, given] : reference::awkward_tables()) {
        INFO(name);
        CHECK_MATRIX(transpose(from_table(given)), reference::transposed(given));
    }
    const table large = random_table(3000, 2000, 90'000, 3);
    CHECK_MATRIX(transpose(from_table<float, int64_t>(large)), reference::transposed(large));
}

TEST_CASE("more scattered entries than the cache holds, which cpu sorts in two passes") {
    // Entry i is in row i % rows and column i / rows, and every thousandth is given twice.
    constexpr int64_t rows = 70'001;
    constexpr int64_t length = 15;
    auto given = reference::tabulate<int>(rows * length, [](int64_t i) { return i; });
    for (int i = 0; i < rows * length; i += 1000) given.push_back(i);
    std::shuffle(given.begin(), given.end(), std::mt19937(5));  // NOLINT(cert-msc*)
    const auto each = [&]<class U>(U, const auto& part) {
        return reference::tabulate<U>(std::ssize(given),
                                      [&](int64_t i) { return part(reference::at(given, i)); });
    };
    const csr_of<> sorted =
        weft::coo<float, B>(rows, length, each(0, [&](int i) { return i % rows; }),
                            each(0, [&](int i) { return i / rows; }), each(0.0F, [](int i) { return i; }));
    CHECK_EQUAL_ELEMENTS(to_host(sorted.offsets()),
                         reference::tabulate<int>(rows + 1, [&](int64_t i) { return i * length; }));
    CHECK_EQUAL_ELEMENTS(to_host(sorted.indices()),
                         reference::tabulate<int>(rows * length, [&](int64_t i) { return i % length; }));
    CHECK_EQUAL_ELEMENTS(to_host(sorted.values()),
                         reference::tabulate<float>(rows * length, [&](int64_t place) {
                             const int64_t i = place % length * rows + place / length;
                             return i % 1000 == 0 ? 2 * i : i;
                         }));
}
