#include <algorithm>
#include <cmath>

#include "mpi/sparse_support.hpp"

TEST_CASE("a sparse product takes operands and targets that are divided in any way") {
    const entry_map whole = scattered_entries(GENERATE(sparse_shapes()));
    const divided_csr matrix = divided_by(GENERATE(ways_to_divide()), whole);
    const auto fixed = freeze(matrix);
    const doubles in = reference::small_values<double>(whole.cols, 1), out = whole.times(in);
    const doubles back = whole.transposed().times(out);
    for (const blocks way : {blocks::even, blocks::uneven, blocks::on_first, blocks::even}) {
        const auto x = divided_by(way, in);
        auto y = divided_by(way, doubles(out.size(), 9));
        y = matmul(matrix, x);
        CHECK(to_host(y) == out);
        y = 9;
        y = matmul(fixed, x);
        CHECK(to_host(y) == out);
        CHECK(to_host(matmul(transpose(matrix), y)) == back);
    }
}

TEST_CASE("a wide band's halo arrives whole, also of a stepped operand") {
    constexpr int64_t n = 6000, reach = 1100;
    entry_map whole{n, n};
    for (int64_t i = 0; i != n; ++i) {
        for (const int64_t j : {i - reach, i, i + reach}) {
            if (j >= 0 && j < n) whole.entries[{i, j}] = static_cast<double>((i + 2 * j) % 5 - 2);
        }
    }
    const divided_csr matrix = divided_by(GENERATE(blocks::even, blocks::uneven), whole);
    const doubles in = reference::small_values<double>(2 * n, 1);
    CHECK(to_host(matmul(matrix, divided_mat<double>(n, 2, in))) == whole.times(in, 2));

    const auto x = divided_by(GENERATE(blocks::even, blocks::uneven), in);
    const doubles odd =
        reference::tabulate<double>(n, [&](int64_t i) { return reference::at(in, 2 * i + 1); });
    CHECK(to_host(matmul(matrix, x(weft::slice(1, 2 * n, 2)))) == whole.times(odd));
}

TEST_CASE("a sparse matrix multiplies a distributed matrix, and a replicated sparse one") {
    const entry_map whole = scattered_entries(GENERATE(sparse_shapes()));
    const divided_csr matrix = divided_by(GENERATE(ways_to_divide()), whole);
    const int64_t width = GENERATE(0, 1, 3);
    const entry_map right = scattered_entries({whole.cols, width}, 2);
    doubles dense(static_cast<std::size_t>(whole.cols * width));
    for (const auto& [place, value] : right.entries)
        dense[static_cast<std::size_t>(place.first * width + place.second)] = value;

    const doubles expected = whole.times(dense, width);
    CHECK(to_host(matmul(matrix, divided_mat<double>(whole.cols, width, dense))) == expected);
    const divided_csr product = matmul(matrix, weft::to<B>(divided_by(blocks::even, right)));
    CHECK(to_host(to_dense(product)) == expected);
}

TEST_CASE("a statement may hold two products, and overwrite their operand") {
    const int64_t n = GENERATE(1, 4, 40);
    const blocks way = GENERATE(ways_to_divide());
    const entry_map a = scattered_entries({n, n}), b = scattered_entries({n, n}, 2);
    const divided_csr first = divided_by(way, a), second = divided_by(way, b);
    const doubles in = reference::small_values<double>(n, 1), once = a.times(in);
    auto x = divided_by(GENERATE(blocks::even, blocks::uneven), in);
    x = matmul(first, x);
    CHECK(to_host(x) == once);

    x = matmul(first, x) - matmul(second, x);
    const doubles by_a = a.times(once), by_b = b.times(once);
    CHECK(to_host(x) == reference::tabulate<double>(
                            n, [&](int64_t i) { return reference::at(by_a, i) - reference::at(by_b, i); }));
    if (n < 40 || way == blocks::even || weft::process_count() == 1) return;
    const divided_csr elsewhere = divided_by(blocks::even, b);
    CHECK_REFUSED(weft::shape_error, "divided differently", x = matmul(first, x) - matmul(elsewhere, x));
}

TEST_CASE("a transposed product combines the terms of a column in its semiring") {
    const entry_map whole = scattered_entries(GENERATE(sparse_shapes()));
    const divided_csr matrix = divided_by(GENERATE(ways_to_divide()), whole);
    const doubles in = reference::small_values<double>(whole.rows, 1);
    doubles shortest(static_cast<std::size_t>(whole.cols), std::numeric_limits<double>::infinity());
    for (const auto& [place, value] : whole.entries) {
        double& found = shortest[static_cast<std::size_t>(place.second)];
        found = std::min(found, value + reference::at(in, place.first));
    }
    CHECK(to_host(matmul(divided_by(blocks::even, in), matrix, weft::min_plus)) == shortest);
}

TEST_CASE("graph attention reads scores and gathered rows from other processes") {
    constexpr int64_t nodes = 5, width = 2;
    const entry_map whole = scattered_entries(GENERATE(sparse_shapes()));
    const divided_csr edges = divided_by(GENERATE(ways_to_divide()), whole);
    const doubles u = reference::small_values<double>(whole.rows, 1),
                  v = reference::small_values<double>(whole.cols, 2);
    const doubles table = reference::small_values<double>(nodes * width, 3);
    ints chosen = reference::random_integers<int>(whole.cols, 0, nodes - 1, 4);

    const auto score = [&](int64_t i, int64_t j, double value) {
        return std::exp(value * (reference::at(u, i) + reference::at(v, j)));
    };
    const entry_map terms = whole.mapped(score);
    const doubles totals = terms.times(doubles(v.size(), 1));
    const doubles expected =
        terms.mapped([&](int64_t i, int64_t /*j*/, double term) { return term / reference::at(totals, i); })
            .times(reference::tabulate<double>(
                       whole.cols * width,
                       [&](int64_t k) {
                           return reference::at(table, reference::at(chosen, k / width) * width + k % width);
                       }),
                   width);

    const auto left = divided_by(blocks::even, u), right = divided_by(blocks::uneven, v);
    const divided_mat<double> features(nodes, width, table);
    const vec<double> bias{1, -1};
    divided_mat<double> result(whole.rows, width);
    const auto attend = [&] {
        const divided_vec<int> ids(chosen);
        const auto scores = edges * (left(weft::all, newaxis) + right(newaxis, weft::all));
        const auto layer = relu(matmul(weft::softmax<1>(scores), features(ids, weft::all)) + bias);
        static_assert(weft::plan_of<decltype(layer)>::kernels == 1);
        result = layer;
    };
    attend();
    const doubles found = to_host(result);
    double worst = 0;
    for (std::size_t k = 0; k != found.size(); ++k) {
        const double error = std::abs(found[k] - std::max(0.0, expected[k] + (k % width == 0 ? 1 : -1)));
        if (!(error <= worst)) worst = error;
    }
    CHECK(worst < 1e-12);

    if (whole.entries.empty()) return;
    chosen[static_cast<std::size_t>(whole.entries.rbegin()->first.second)] = 77;
    CHECK_REFUSED(weft::index_error, "index 77 is outside", attend());
}

TEST_CASE("a matrix with 64-bit indices may have more than 2^31 columns") {
    constexpr int64_t cols = int64_t{1} << 40;
    const int64_t own = weft::process_rank(), count = weft::process_count();
    // Each process gives the row of the next.
    const auto rows = weft::from_local(vec<int64_t>{(own + 1) % count, (own + 1) % count});
    const auto columns = weft::from_local(vec<int64_t>{1, cols - 1 - (own + 1) % count});
    const weft::coo<double, D, int64_t> wide(count, cols, rows, columns,
                                             doubles(static_cast<std::size_t>(2 * count), 1));
    CHECK(wide.at(count - 1, cols - count) == 1);
    CHECK(wide.at(0, cols - 2) == 0);
    CHECK(to_host(matmul(wide, weft::iota<double>(cols))) ==
          reference::tabulate<double>(count, [](int64_t i) { return static_cast<double>(cols - i); }));
}

TEST_CASE("a halo sends only the rows that are needed") {
    const int own = weft::process_rank(), count = weft::process_count();
    const int64_t n = int64_t{100} * count;
    const auto matrix = weft::diags<double, D>({1, 1, 1}, {-3, 0, 3}, n, n);
    const divided_vec<double> x(n);
    const std::string shown = explain(matmul(matrix, x));
    const int neighbours = (own > 0 ? 1 : 0) + (own + 1 < count ? 1 : 0);
    if (count == 1) {
        CHECK(shown.find("halo") == std::string::npos);
        return;
    }
    CHECK_CONTAINS(
        shown, "halo: sends " + std::to_string(24 * neighbours) + " bytes in " + std::to_string(neighbours));
    CHECK_CONTAINS(shown, std::to_string(100 - 3 * neighbours) + " of 100 rows are computed while");
}
