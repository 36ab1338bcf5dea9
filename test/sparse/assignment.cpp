#include <algorithm>
#include <utility>

#include "support/sparse.hpp"

namespace sparse_assignment {

csr_of<> full(const floats& values) { return {2, 2, {0, 2, 4}, {0, 1, 0, 1}, values}; }
csr_of<> corner(float value) { return {2, 2, {0, 1, 1}, {1}, {value}}; }

TEST_CASE("an assignment that keeps the pattern writes in place") {
    csr_of<> s = full({1, 2, 3, 4});
    const auto y = matmul(s, vec<float>{1, 10});
    weft::reset_stats<B>();
    s *= 10;
    CHECK((weft::stats<B>().kernels == 1 && weft::stats<B>().temporary_bytes == 0));
    CHECK(to_host(y) == floats{210, 430});

    s += corner(1);
    CHECK(to_host(y) == floats{220, 430});
    s = full({1, 1, 2, 2}) * 2;
    CHECK(to_host(y) == floats{22, 44});

    csr_of<> other = full({4, 3, 2, 1});
    s = other;
    other *= 2;
    CHECK(to_host(y) == floats{34, 12});
    s = std::move(other);
    CHECK(to_host(y) == floats{68, 24});
    CHECK((other.rows() == 0 && other.nnz() == 0));  // NOLINT(*-use-after-move)

    s = csr_of<float, int64_t>(2, 2, {0, 2, 4}, {0, 1, 0, 1}, {1, 2, 3, 4});
    CHECK(to_host(y) == floats{21, 43});
}

TEST_CASE("an assignment that changes the pattern gives new storage") {
    for (const csr_of<>& other : {csr_of<>(2, 2, {0, 1, 1}, {0}, {5}), csr_of<>(2, 2, {0, 0, 1}, {1}, {5}),
                                  csr_of<>(2, 3, {0, 1, 1}, {1}, {5})}) {
        std::vector<csr_of<>> matrices(3, corner(1));
        const std::vector old{matrices[0].values(), matrices[1].values(), matrices[2].values()};
        matrices[0] = other;
        matrices[1] = csr_of<>(other);
        matrices[2] = other * 1;
        for (std::size_t i = 0; i < 3; ++i) {
            CHECK(to_host(old[i]) == floats{1});
            CHECK(to_host(to_dense(matrices[i])) == to_host(to_dense(other)));
        }
    }
}

TEST_CASE("a csc and a coo are assigned in place too") {
    weft::csc<float, B> by_columns = full({1, 2, 3, 4});
    weft::coo<float, B> listed = full({1, 2, 3, 4});
    const std::vector values{by_columns.values(), listed.values()};
    by_columns = full({5, 6, 7, 8});
    listed *= 2;
    CHECK(to_host(values[0]) == floats{5, 7, 6, 8});
    CHECK(to_host(values[1]) == floats{2, 4, 6, 8});
}

TEST_CASE("an assignment in place may read its destination anywhere") {
    const table half = random_table(300, 300, 20'000, 1);
    const table given = added(half, scaled(5, transposed(half)));
    csr_of<> s = from_table(given);
    const auto values = s.values();
    s = transpose(s);
    CHECK_MATRIX(s, transposed(given));
    CHECK_EQUAL_ELEMENTS(to_host(values), reference::compressed(transposed(given)).values);

    s = full({1, 2, 3, 4});
    const auto few = s.values();
    s = matmul(s, s);
    CHECK(to_host(few) == floats{7, 10, 15, 22});
    s = s(vec<int>{1, 0});
    CHECK(to_host(few) == floats{15, 22, 7, 10});
}

TEST_CASE("a sparse update with a bad index changes nothing") {
    const vec<float> scales{2, 3};
    const auto update = [&](csr_of<>& s, const csr_of<>& added_to_it, const vec<int>& ids) {
        s = s * scales(ids)(weft::all, newaxis) + added_to_it;
        weft::synchronize<B>();
    };
    for (const csr_of<>& other : {corner(1), full({1, 1, 1, 1})}) {
        csr_of<> s = corner(5);
        CHECK_REFUSED(weft::index_error, "index 9", update(s, other, {9, 0}));
        CHECK_MATRIX(s, table{2, 2, {{{0, 1}, 5}}});
        update(s, other, {1, 0});
        CHECK(to_dense(s).at(0, 1) == 16);
    }

    csr_of<> s = full({1, 2, 3, 4});
    const vec<int> bad{0, 9};
    const auto rows = scales(bad)(weft::all, newaxis);
    CHECK_REFUSED(weft::index_error, "index 9", s *= rows, weft::synchronize<B>());
    CHECK_REFUSED(weft::index_error, "index 9", s = eval(s * rows));
    CHECK_REFUSED(weft::index_error, "index 9", s = matmul(s * rows, s), weft::synchronize<B>());
    CHECK(to_host(s.values()) == floats{1, 2, 3, 4});
}

TEST_CASE("a wrap is written through, and assigning one writes nothing") {
    const vec<int> offsets{1, 2, 2};
    const vec<int> columns{2};
    vec<float> first{1};
    vec<float> second{2};
    const auto over = [&](vec<float>& values) {
        return csr_of<>::wrap(2, 2, offsets, columns, values, weft::index_base::one);
    };
    csr_of<> s = over(first);
    s *= 10;
    CHECK(to_host(first) == floats{10});
    s = corner(3);
    CHECK(to_host(first) == floats{3});

    s = over(second);
    CHECK((to_host(first) == floats{3} && to_host(s.values()) == floats{2}));
    s *= 2;
    CHECK((to_host(first) == floats{3} && to_host(second) == floats{4}));

    std::vector<csr_of<>> wraps;
    wraps.push_back(over(first));
    wraps.push_back(std::move(s));
    wraps.erase(wraps.begin());
    wraps.front() *= 2;
    CHECK((to_host(first) == floats{3} && to_host(second) == floats{8}));
}

TEST_CASE("algorithms rearrange sparse matrices without writing to any") {
    std::vector<csr_of<>> matrices;
    std::vector<weft::view<float, 1, B>> values;
    for (const float value : {1.0F, 2.0F, 3.0F}) {
        matrices.insert(matrices.begin(), corner(value));
        values.push_back(matrices.front().values());
    }
    std::swap(matrices[0], matrices[1]);
    std::rotate(matrices.begin(), matrices.begin() + 2, matrices.end());
    for (std::size_t i = 0; i < 3; ++i) {
        matrices[i] *= 10;
        CHECK(to_host(values[i]) == floats{static_cast<float>(10 * (i + 1))});
        CHECK(to_host(matrices[i].values()) == to_host(values[i]));
    }
}

}  // namespace sparse_assignment
