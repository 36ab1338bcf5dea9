#include <chrono>

#include "support/sparse.hpp"

namespace hubs {

TEST_CASE("a masked product walks the mask's row or the factor's, whichever is shorter") {
    const table b = as_table(reference::with_row_lengths({0, 1, 16, 17, 700, 16'385, 20'000, 3}, 21'000));
    const table a = as_table(reference::with_row_lengths(std::vector<int64_t>(9, 7), b.rows));
    const table mask =
        as_table(reference::with_row_lengths({0, 1, 2, 40, 600, 700, 17'000, 21'000, 1}, b.cols));
    const table expected = shared_entries(mask, product(a, b));
    CHECK_MATRIX(from_table(mask) * matmul(from_table(a), from_table(b)), expected);
    CHECK_MATRIX(from_table(with_more_rows(mask)) * matmul(from_table(with_more_rows(a)), from_table(b)),
                 with_more_rows(expected));
}

#if !defined(WEFT_TEST_ON_simulated_gpu)
TEST_CASE("counting triangles takes no time for each pair of a hub's neighbours") {
    // A star with one more edge. It has 2.5e11 such pairs.
    constexpr int n = 1'000'000;
    ints rows{n - 1};
    ints columns{0};
    for (int node = 0; node < n; ++node) {
        if (node == n / 2) continue;
        rows.push_back(std::max(node, n / 2));
        columns.push_back(std::min(node, n / 2));
    }
    const csr_of<> lower = weft::coo<float, B>(n, n, rows, columns, floats(n, 1));
    const auto start = std::chrono::steady_clock::now();
    CHECK_MATRIX(lower * matmul(lower, lower), table{n, n, {{{n - 1, 0}, 1}}});
    CHECK(std::chrono::steady_clock::now() - start < std::chrono::seconds(60));
}
#endif

}  // namespace hubs
