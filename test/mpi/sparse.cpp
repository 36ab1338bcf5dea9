#include <algorithm>
#include <sstream>

#include "mpi/sparse_support.hpp"

// Making distributed matrices, and assigning to them.

TEST_CASE("a matrix is assembled from entries that any process may give") {
    const entry_map whole = scattered_entries(GENERATE(sparse_shapes()));
    const blocks way = GENERATE(ways_to_divide());
    // Each entry comes in two halves, and the list runs backwards.
    std::vector<int64_t> rows, columns;
    doubles values;
    for (int half = 0; half != 2; ++half) {
        for (const auto& [place, value] : whole.entries) {
            rows.insert(rows.begin(), place.first + 1);
            columns.insert(columns.begin(), place.second + 1);
            values.insert(values.begin(), value / 2);
        }
    }
    const auto [first, last] = own_rows_among(std::ssize(rows), way);
    const auto own_rows = weft::from_local(vec<int64_t>(std::span(rows.data() + first, rows.data() + last)));
    constexpr auto one = weft::index_base::one;

    const divided_coo listed(whole.rows, whole.cols, own_rows, columns, divided_by(blocks::uneven, values),
                             one);
    CHECK(entries_of(listed) == whole);
    CHECK(listed.nnz() == std::ssize(whole.entries));
    CHECK(entries_of(divided_coo(whole.rows, whole.cols, rows, columns, values, one)) == whole);

    const auto gathered = weft::to<B>(listed);
    CHECK(to_host(listed.row_ids()) == to_host(gathered.row_ids()));
    CHECK(to_host(listed.column_ids()) == to_host(gathered.column_ids()));
    CHECK(to_host(listed.values()) == to_host(gathered.values()));
    CHECK(entries_of(weft::to<D>(weft::csr<double, B>(gathered))) == whole);
    for (const auto& [place, value] : whole.entries) {
        if ((place.first + place.second) % 9 == 0) CHECK(listed.at(place.first, place.second) == value);
    }
}

TEST_CASE("bad parts of a matrix are the same exception on every process") {
    const int count = weft::process_count(), own = weft::process_rank();
    const auto ids = weft::from_local(vec<int64_t>{0, own + 1 == count ? 9 : 1});
    const doubles ones(static_cast<std::size_t>(2 * count), 1);
    CHECK_REFUSED(weft::format_error, "column_ids[" + std::to_string(2 * count - 1) + "] is 9, outside the 4",
                  divided_coo(10, 4, ids, ids, ones));
    CHECK_REFUSED(weft::format_error, "values has length 1", divided_coo(10, 10, ids, ids, {1}));
    CHECK_REFUSED(weft::format_error, "offsets[2] is 0", divided_csr(2, 2, {0, 1, 0}, {0}, {1}));
    CHECK_REFUSED(weft::format_error, "too many for 32-bit", divided_csr(1, int64_t{1} << 31));
    CHECK_THROWS_AS(divided_csr(-1, 2), weft::shape_error);
    CHECK_THROWS_AS(divided_csr(2, 2).at(2, 0), weft::index_error);
    if (count == 1) return;
    CHECK_REFUSED(weft::format_error, "Use from_local", divided_coo(9, 9, {own}, {0}, {1}));
    CHECK_REFUSED(weft::format_error, "Use from_local", divided_csr(1, 1, {0, 1}, {0}, {1.0 * own}));
    CHECK_REFUSED(weft::format_error, "Use from_local", divided_csr(own, 1));
    CHECK_REFUSED(weft::shape_error, "process 1 gives 1",
                  weft::from_local(weft::coo<double, B>(1, own, {}, {}, {})));
}

TEST_CASE("a block shares its matrix's values") {
    const entry_map whole = scattered_entries({12, 7});
    const blocks way = GENERATE(ways_to_divide());
    const auto [first, last] = own_rows_among(whole.rows, way);
    divided_csr matrix = divided_by(way, whole);
    auto block = local(matrix);
    CHECK(block.rows() == last - first);
    CHECK(block.cols() == 7);
    CHECK(first_local_row(matrix) == (first == last ? 0 : first));
    block.values() += 1;
    matrix.values() += 1;
    CHECK(entries_of(matrix) == whole.mapped([](auto, auto, double value) { return value + 2; }));

    std::ostringstream printed;
    printed << divided_csr(2, 3, {0, 0, 1}, {2}, {5});
    CHECK(printed.str() == "sparse (2, 3) with 1 entry\n  (1, 2) 5");
}

TEST_CASE("an assignment writes in place if the whole pattern is equal, however it is divided") {
    const entry_map whole = scattered_entries({12, 12});
    const entry_map doubled = whole.mapped([](auto, auto, double value) { return 2 * value; });
    divided_csr matrix = divided_by(blocks::uneven, whole);
    const divided_csr copy = matrix;
    const auto seen = matrix.values();
    const divided_csr other = divided_by(GENERATE(ways_to_divide()), doubled);

    const int how = GENERATE(0, 1, 2);
    if (how == 0) matrix = other;
    if (how == 1) matrix = divided_csr(other);
    if (how == 2) matrix *= 2;
    CHECK(to_host(seen) == to_host(other.values()));
    CHECK(entries_of(matrix) == doubled);
    CHECK(entries_of(copy) == whole);

    // Only the last process's rows differ.
    entry_map moved = whole;
    moved.entries.erase(std::prev(moved.entries.end()));
    moved.entries[{11, 5}] = 7;
    divided_csr source = divided_by(blocks::uneven, moved);
    matrix = std::move(source);
    CHECK(entries_of(matrix) == moved);
    CHECK(to_host(seen) == to_host(other.values()));

    divided_csr empty;
    swap(empty, matrix);
    CHECK(entries_of(matrix) == entry_map{});
    CHECK(entries_of(empty) == moved);
}

TEST_CASE("sparse expressions give distributed matrices") {
    const auto shape = GENERATE(sparse_shapes());
    const entry_map a = scattered_entries(shape), b = scattered_entries(shape, 2);
    const divided_csr left = divided_by(GENERATE(ways_to_divide()), a), right = divided_by(blocks::uneven, b);

    entry_map sum = a;
    for (const auto& [place, value] : b.entries) sum.entries[place] += 2 * value;
    CHECK(entries_of(left + right * 2) == sum);
    CHECK(entries_of(transpose(left)) == a.transposed());
    CHECK(entries_of(tril(left, -1)) == a.filtered([](auto i, auto j, auto) { return j < i; }));

    const int64_t step = GENERATE(2, -1);
    entry_map part{step == 2 ? (a.rows + 1) / 2 : a.rows, a.cols};
    for (const auto& [place, value] : a.entries) {
        if (place.first % step == 0)
            part.entries[{step == 2 ? place.first / 2 : a.rows - 1 - place.first, place.second}] = value;
    }
    CHECK(entries_of(left(slice(none, none, step))) == part);
}

TEST_CASE("a matrix's values read operands along its rows and its columns") {
    const entry_map whole = scattered_entries(GENERATE(sparse_shapes()));
    const divided_csr matrix = divided_by(GENERATE(ways_to_divide()), whole);
    const bool broadcasts = GENERATE(false, true);
    const doubles u = reference::small_values<double>(broadcasts ? 1 : whole.rows, 1);
    const doubles v = reference::small_values<double>(broadcasts ? 1 : whole.cols, 2);
    const auto left = divided_by(blocks::even, u), right = divided_by(blocks::uneven, v);
    CHECK(entries_of(matrix * (left(weft::all, newaxis) + right(newaxis, weft::all))) ==
          whole.mapped([&](int64_t i, int64_t j, double value) {
              return value * (reference::at(u, broadcasts ? 0 : i) + reference::at(v, broadcasts ? 0 : j));
          }));
}

TEST_CASE("a distributed matrix has diagonals and totals") {
    const entry_map whole = scattered_entries(GENERATE(sparse_shapes()));
    const divided_csr matrix = divided_by(GENERATE(ways_to_divide()), whole);
    for (const int64_t offset : {-2, 0, 1}) {
        doubles expected;
        for (int64_t i = std::max<int64_t>(0, -offset); i < whole.rows && i + offset < whole.cols; ++i)
            expected.push_back(whole.at(i, i + offset));
        CHECK(to_host(diagonal(matrix, offset)) == expected);
    }
    if (whole.rows * whole.cols == 0) return;

    // Places without an entry count as 0.
    double least = std::ssize(whole.entries) < whole.rows * whole.cols ? 0 : 9;
    for (const auto& each : whole.entries) least = std::min(least, each.second);
    CHECK(item(min(matrix)) == least);

    const auto greatest_in = [&](int64_t column) {
        double found = -9;
        for (int64_t row = 0; row != whole.rows; ++row) found = std::max(found, whole.at(row, column));
        return found;
    };
    CHECK(to_host(weft::max<0>(matrix)) == reference::tabulate<double>(whole.cols, greatest_in));
}

TEST_CASE("each process builds its own rows of diagonals and Kronecker products") {
    const auto [rows, cols] = GENERATE(sparse_shapes());
    const int64_t below = -std::min<int64_t>(rows, 2), above = std::max<int64_t>(cols / 2, 1);
    if (cols > 0) {
        entry_map banded{rows, cols};
        for (int64_t i = 0; i != rows; ++i) {
            if (i + below >= 0 && i + below < cols) banded.entries[{i, i + below}] = 3;
            if (i + above < cols) banded.entries[{i, i + above}] = 4;
        }
        CHECK(entries_of(weft::diags<double, D>({4, 3}, {above, below}, rows, cols)) == banded);
    }

    const entry_map a = scattered_entries({rows, cols});
    const entry_map b = scattered_entries({GENERATE(0, 1, 3, 17), 4}, 3);
    entry_map product{a.rows * b.rows, a.cols * b.cols};
    for (const auto& [outer, scale] : a.entries) {
        for (const auto& [inner, value] : b.entries)
            product.entries[{outer.first * b.rows + inner.first, outer.second * b.cols + inner.second}] =
                scale * value;
    }
    CHECK(entries_of(kron(divided_by(blocks::uneven, a), divided_by(blocks::even, b))) == product);
}
