#include "support/padded.hpp"
#include "support/sparse.hpp"

using weft::format_error;

TEST_CASE("each format converts to each other, and between index types") {
    const table given = random_table(40, 70, 600, 1);
    const weft::csc<float, B> by_columns = from_table(given);
    const reference::compressed columns(transposed(given));
    CHECK((by_columns.rows() == 40 && by_columns.cols() == 70));
    CHECK_EQUAL_ELEMENTS(to_host(by_columns.offsets()), columns.offsets);
    CHECK_EQUAL_ELEMENTS(to_host(by_columns.indices()), columns.columns);
    CHECK_EQUAL_ELEMENTS(to_host(by_columns.values()), columns.values);

    const weft::coo<float, B, int64_t> listed = by_columns;
    CHECK_EQUAL_ELEMENTS(to_host(listed.row_ids()), reference::compressed(given).row_ids);
    CHECK_EQUAL_ELEMENTS(to_host(listed.column_ids()), reference::compressed(given).columns);
    CHECK_MATRIX((weft::csc<float, B>(listed)), given);
    CHECK_MATRIX(csr_of<>(listed), given);
    CHECK_MATRIX(weft::to<B>(weft::to<weft::backend::cpu>(by_columns)), given);
    CHECK_MATRIX(weft::to<B>(weft::to<weft::backend::cpu>(listed)), given);
}

TEST_CASE("a csc is made from its columns, and its errors speak of them") {
    using csc = weft::csc<float, B>;
    CHECK(to_host(to_dense(csc(3, 2, {1, 3, 4}, {3, 1, 2}, {5, 7, 9}, weft::index_base::one))) ==
          floats{7, 0, 0, 9, 5, 0});
    CHECK_REFUSED(format_error, "csc: offsets has length 4, but 2 columns need",
                  csc(3, 2, {0, 0, 0, 0}, {}, {}));
    CHECK_REFUSED(format_error, "csc: row_ids[1] is 3, outside the 3 rows",
                  csc(3, 2, {0, 1, 2}, {0, 3}, {1, 1}));
}

TEST_CASE("a coo's errors name the first bad position") {
    using coo = weft::coo<float, B>;
    CHECK_REFUSED(format_error, "coo: row_ids[1] is 2, outside the 2 rows",
                  coo(2, 3, {0, 2, 9}, {0, 0, 0}, {1, 1, 1}));
    CHECK_REFUSED(format_error, "coo: column_ids[0] is -1, outside the 3 columns", coo(2, 3, {0}, {-1}, {1}));
    CHECK_REFUSED(format_error, "row_ids has length 2 and values has length 1", coo(2, 3, {0, 0}, {0}, {1}));
    CHECK_REFUSED(format_error, "column_ids has length 2 and values has length 1",
                  coo(2, 3, {0}, {0, 0}, {1}));

    ints far(100'000);
    far[70'001] = far[99'000] = 5;
    CHECK_REFUSED(format_error, "row_ids[70001] is 5", coo(2, 3, far, ints(far.size()), floats(far.size())));
}

TEST_CASE("every entry of a coo reaches the dense matrix, and comes back") {
    for (const auto& [rows, cols, step] : {std::array<int64_t, 3>{33, 33, 1},
                                           {91, 91, 1},
                                           {200, 200, 4},
                                           {1, 100'000, 1},
                                           {0, 3, 1},
                                           {3, 0, 1}}) {
        table given{rows, cols};
        for (int64_t i = 0; i < rows * cols; i += step)
            given.entries[{i / cols, i % cols}] = static_cast<double>(1 + i % 9);
        const reference::compressed parts(given);
        const mat<float> dense =
            to_dense(weft::coo<float, B>(rows, cols, parts.row_ids, parts.columns, parts.values_as<float>()));
        CHECK_EQUAL_ELEMENTS(to_host(dense), elements_of(given));
        CHECK_MATRIX(to_csr(dense), given);
    }
    CHECK(to_csr(mat<float>{{0, nan_value, -0.0F}}).nnz() == 1);
}

TEST_CASE("repeated entries are one entry in every later step") {
    const weft::coo<float, B> a(1, 2, {0, 0, 0}, {1, 1, 1}, {2, 3, -1});
    CHECK(to_host(to_dense(a)) == floats{0, 4});
    CHECK(to_host(to_dense(abs(a))) == floats{0, 4});
    CHECK(to_host(matmul(a, vec<float>{1, 10})) == floats{40});
}

TEST_CASE("a wrapped matrix reads views at any offset, and follows their values") {
    vec<int> offsets{0, 2, 2, 0, 1, 2};
    vec<int> columns{0, 1, 1, 0};
    vec<float> values{9, 9, 3, 4};
    const auto a =
        csr_of<>::wrap(2, 2, offsets(slice(3, none)), columns(slice(2, none)), values(slice(2, none)));
    CHECK(to_host(to_dense(a)) == floats{0, 3, 4, 0});
    CHECK_MATRIX(matmul(a, a), table{2, 2, {{{0, 0}, 12}, {{1, 1}, 12}}});
    values(3) = 5;
    CHECK(to_host(matmul(a, vec<float>{1, 10})) == floats{30, 5});

    // What is made from it does not depend on the views.
    const csr_of<> copy = a;  // NOLINT(performance-unnecessary-copy-initialization)
    const csr_of<> negated = -a;
    columns = 0;
    CHECK(to_host(copy.indices()) == ints{1, 0});
    CHECK(to_host(negated.indices()) == ints{1, 0});
}

TEST_CASE("wrapping checks the views, unless told not to") {
    const vec<int> offsets{1, 3, 4};
    const vec<int> columns{1, 2, 2};
    vec<float> values{1, 2, 3};
    const auto one = weft::index_base::one;
    const auto a = csr_of<>::wrap(2, 2, offsets, columns, values, one);
    CHECK(to_host(a.indices()) == ints{0, 1, 1});
    values(0) = 7;
    CHECK(to_host(to_dense(a)) == floats{7, 2, 0, 3});
    CHECK(to_host(matmul(csr_of<>::wrap(2, 2, a.offsets(), a.indices(), values, weft::bounds::unchecked),
                         vec<float>{1, 10})) == floats{27, 30});

    CHECK_REFUSED(format_error, "offsets[0] is 1", csr_of<>::wrap(2, 2, offsets, columns, values));
    CHECK_REFUSED(format_error, "columns[2] is 2, not above the 2 before it",
                  csr_of<>::wrap(1, 2, vec<int>{1, 4}, columns, values, one));
    CHECK_REFUSED(format_error, "columns has stride -1",
                  csr_of<>::wrap(2, 2, offsets, columns(slice(none, none, -1)), values, one));
}
