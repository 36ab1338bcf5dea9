#include <weft/backends/gpu/tuning.hpp>

#include <set>

#include "support/backend.hpp"
#include "support/patterns.hpp"

// On `cuda` and the simulated GPU these matrices take hot columns, from each pattern's second product on.

namespace {

struct small_matrices_may_be_skewed {
    int64_t usual = std::exchange(weft::detail::least_skewed_entries(), 1);
    ~small_matrices_may_be_skewed() { weft::detail::least_skewed_entries() = usual; }
};

#if defined(WEFT_TEST_ON_opencl) || defined(WEFT_TEST_ON_cpu)
constexpr bool has_hot_columns = false;
#else
constexpr bool has_hot_columns = true;
#endif

constexpr int64_t skewed_width = 70'000;

/// Only the columns that are not multiples of 7 have entries, and the earlier ones have more.
reference::sparse with_skewed_columns(const std::vector<int64_t>& lengths) {
    reference::sparse a{
        .rows = std::ssize(lengths), .cols = skewed_width, .offsets = {0}, .columns = {}, .values = {}};
    std::uint64_t state = 1;
    for (const int64_t length : lengths) {
        std::set<int64_t> columns;
        while (std::ssize(columns) < length) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            const double draw = std::ldexp(static_cast<double>(state >> 11U), -53);
            const auto column = static_cast<int64_t>(draw * draw * draw * draw * skewed_width);
            if (column % 7 != 0) columns.insert(column);
        }
        a.columns.insert(a.columns.end(), columns.begin(), columns.end());
        a.offsets.push_back(std::ssize(a.columns));
    }
    a.values = reference::small_values<double>(std::ssize(a.columns), 4);
    return a;
}

/// Rows that end at each place of a tile and on its edges, gaps, and rows around the longest that one thread
/// joins.
std::vector<reference::sparse> skewed_matrices() {
    std::vector<int64_t> uneven{0, 0, 128, 256, 1, 127, 8192, 0, 8193};
    for (int64_t row = 0; row < 1500; ++row) uneven.push_back(row % 5 == 0 ? row % 131 : row % 3);
    uneven.insert(uneven.end(), 700, 0);
    uneven.insert(uneven.end(), 300, 1);
    uneven.insert(uneven.end(), {17'000, 5, 0});
    return {with_skewed_columns(uneven), with_skewed_columns({16'384, 8192, 16'384})};
}

/// Of one evaluation.
template <class Evaluate>
int64_t launches_of_skewed(const Evaluate& evaluate) {
    const auto before = weft::stats<B>().launches;
    evaluate();
    return static_cast<int64_t>(weft::stats<B>().launches - before);
}

}  // namespace

TEST_CASE("a skewed matrix's products are right and repeat, before and after it has hot columns") {
    const small_matrices_may_be_skewed lowered;
    for (const reference::sparse& a : skewed_matrices()) {
        CAPTURE(a.rows);
        const auto multiply = [&](const weft::csr<double, B>& matrix, const doubles& x) {
            vec<double> y(a.rows);
            y = nan_value;
            const vec<double> operand(x);
            const int64_t launches =
                launches_of_skewed([&] { y = matmul(matrix, operand(slice(1, none, 2))); });
            return std::pair(to_host(y), launches);
        };
        const doubles x = reference::small_values<double>(2 * a.cols, 1);
        doubles expected =
            reference::multiply(a, 1, [&](int64_t k, int64_t) { return reference::at(x, 1 + 2 * k); });
        auto matrix = upload<double>(a);
        const auto [first, first_launches] = multiply(matrix, x);
        CHECK_EQUAL_ELEMENTS(first, expected);
        CHECK_EQUAL_ELEMENTS(multiply(matrix, x).first, expected);

        matrix.values() *= -1;
        for (double& each : expected) each = -each;
        const auto [later, later_launches] = multiply(matrix, x);
        CHECK_EQUAL_ELEMENTS(later, expected);
        // A sample, two launches for the marks and two for the product; then three, of which the first packs
        // the hot elements.
        if (has_hot_columns)
            CHECK(std::pair(first_launches, later_launches) == std::pair<int64_t, int64_t>(5, 3));

        const doubles rounding = reference::rounding_values<double>(2 * a.cols);
        CHECK(multiply(upload<double>(a), rounding).first ==
              to_host(-vec<double>(multiply(matrix, rounding).first)));
    }
}

TEST_CASE("a frozen skewed matrix fuses, and reads its operand only at its entries") {
    const small_matrices_may_be_skewed lowered;
    const reference::sparse a = skewed_matrices()[0];
    const auto matrix = weft::freeze(upload<float, int64_t>(a));
    const doubles x = reference::small_values<double>(50, 1);
    const doubles b = reference::small_values<double>(a.rows, 3);
    ints ids(skewed_width, 777);
    for (const int64_t column : a.columns)
        ids[static_cast<std::size_t>(column)] = static_cast<int>(column % 50);
    const doubles product =
        reference::multiply(a, 1, [&](int64_t k, int64_t) { return reference::at(x, k % 50); });
    double expected = 0;
    for (std::size_t i = 0; i != b.size(); ++i) expected += b[i] * std::max(2 * product[i] + 3, 0.0);

    const auto total = [&] {
        return dot(vec<double>(b), relu(matmul(2 * matrix, inlined(vec<double>(x)(vec<int>(ids)))) + 3));
    };
    for (int run = 0; run < 2; ++run) CHECK(item(total()) == expected);
#if defined(WEFT_TEST_ON_cuda)
    CHECK_CONTAINS(std::string(explain(total())), "with the hot columns in shared memory");
#endif

    // The hottest column, and one of the coldest.
    for (const int64_t column : {int64_t{1}, reference::at(a.columns, reference::at(a.offsets, 7) - 1)}) {
        const int sound = std::exchange(ids[static_cast<std::size_t>(column)], 99);
        CHECK_REFUSED(weft::index_error, "index 99 is outside [0, 50)", item(total()));
        ids[static_cast<std::size_t>(column)] = sound;
    }
}

TEST_CASE("hot columns serve any semiring, and values that take their column") {
    const small_matrices_may_be_skewed lowered;
    const reference::sparse a = skewed_matrices()[0];
    const floats x = reference::small_values<float>(a.cols, 1);
    const floats weights = reference::small_values<float>(a.cols, 2);
    const floats least = reference::tabulate<float>(a.rows, [&](int64_t row) {
        float found = std::numeric_limits<float>::infinity();
        for (int64_t entry = reference::at(a.offsets, row); entry < reference::at(a.offsets, row + 1);
             ++entry) {
            const int64_t column = reference::at(a.columns, entry);
            found = std::min(
                found, static_cast<float>(reference::at(a.values, entry)) * reference::at(weights, column) +
                           reference::at(x, column));
        }
        return found;
    });
    const auto matrix = upload<float>(a);
    for (int run = 0; run < 2; ++run) {
        CHECK_EQUAL_ELEMENTS(
            to_host(matmul(matrix * vec<float>(weights)(newaxis, weft::all), vec<float>(x), weft::min_plus)),
            least);
    }
}
