#include <algorithm>
#include <cmath>

#include "support/sparse.hpp"

using reference::at;
using weft::keepdims;

namespace {

/// Full rows, empty ones, stored zeros, and rows of one sign with a gap at each place.
struct gapped_matrix {
    static constexpr int64_t rows = 60;
    static constexpr int64_t cols = 7;
    doubles dense = doubles(rows * cols);
    ints offsets{0};
    ints columns;
    doubles values;

    gapped_matrix() {
        const ints draws = reference::random_integers<int>(rows * cols, 0, 3, 1);
        for (int64_t i = 0; i < rows * cols; ++i) {
            const int64_t row = i / cols;
            const bool is_stored =
                row % 6 == 0 || (row % 6 < 3 ? i % cols != row % cols
                                             : row % 6 < 5 && at(draws, (i * 7 + 3) % (rows * cols)) > 1);
            if (is_stored) {
                columns.push_back(static_cast<int>(i % cols));
                values.push_back(row / 6 % 3 == 0   ? at(draws, i) - 1
                                 : row / 6 % 3 == 1 ? 1 + at(draws, i)
                                                    : -at(draws, i));
                dense[static_cast<std::size_t>(i)] = values.back();
            }
            if (i % cols == cols - 1) offsets.push_back(static_cast<int>(columns.size()));
        }
    }

    [[nodiscard]] csr_of<double> matrix() const { return {rows, cols, offsets, columns, values}; }

    template <class T, class Reduce>
    [[nodiscard]] std::vector<T> of_rows(const Reduce& reduce) const {
        return reference::tabulate<T>(rows, [&](int64_t i) {
            return reduce(dense.begin() + i * cols, dense.begin() + (i + 1) * cols);
        });
    }
};

}  // namespace

TEST_CASE("the extremes of a sparse matrix count a gap as 0, and the first of a tie wins") {
    const gapped_matrix given;
    const auto a = given.matrix();
    const csr_of<double> flipped = transpose(a);
    CHECK(to_host(max<1>(a)) ==
          given.of_rows<double>([](auto first, auto last) { return *std::max_element(first, last); }));
    CHECK(to_host(min<0>(flipped)) ==
          given.of_rows<double>([](auto first, auto last) { return *std::min_element(first, last); }));
    CHECK(to_host(argmax<0>(flipped)) == given.of_rows<int64_t>([](auto first, auto last) {
        return std::max_element(first, last) - first;
    }));
    CHECK(to_host(argmin<1>(a)) == given.of_rows<int64_t>([](auto first, auto last) {
        return std::min_element(first, last) - first;
    }));
    CHECK(item(argmin(a)) == std::min_element(given.dense.begin(), given.dense.end()) - given.dense.begin());

    const csr_of<double> full{1, 2, {0, 2}, {0, 1}, {-3, -2}};
    const csr_of<double> gapped{1, 3, {0, 2}, {0, 1}, {-3, -2}};
    CHECK(item(max(full)) == -2);
    CHECK(item(max(gapped)) == 0);
    CHECK(item(argmin(csr_of<double>{2, 2, {0, 1, 2}, {0, 1}, {-1, nan_value}})) == 3);
    CHECK_REFUSED(weft::shape_error, "max: shape (0, 0) has no elements", max<1>(csr_of<double>()));
}

TEST_CASE("means and norms of a sparse matrix cover the range of their type") {
    const csr_of<float> a{3, 4, {0, 2, 2, 4}, {0, 3, 1, 2}, {3e38F, 1e38F, 3e-30F, -4e-30F}};
    const floats means = to_host(mean<1>(a));
    const floats norms = to_host(norm<1>(a, keepdims));
    CHECK(reference::is_close(means[0], 1e38F, 1e-6));
    CHECK(means[1] == 0);
    CHECK(std::abs(means[2] / -0.25e-30F - 1) < 1e-6);
    CHECK(reference::is_close(norms[0], 3.1622777e38F, 1e-6));
    CHECK(norms[1] == 0);
    CHECK(std::abs(norms[2] / 5e-30F - 1) < 1e-6);
    CHECK(reference::is_close(item(mean(a)), 1e38F / 3, 1e-6));
    CHECK(sum<0>(a, keepdims).shape() == std::array<int64_t, 2>{1, 4});
    CHECK(to_host(count_nonzero<1>(a)) == std::vector<int64_t>{2, 0, 2});
}

TEST_CASE("softmax of a sparse matrix sees only its entries") {
    const csr_of<float> a{3, 3, {0, 2, 2, 3}, {0, 2, 2}, {1000, 1000, -1000}};
    CHECK(to_host(eval(weft::softmax<1>(a)).values()) == floats{0.5, 0.5, 1});
    CHECK(to_host(eval(weft::softmax<0>(a)).values()) == floats{1, 1, 0});
}
