#include "support/sparse.hpp"

TEST_CASE("sums and shared entries, for every shape of rows") {
    for (const auto& [name, a] : reference::awkward_tables()) {
        const int64_t count = std::ssize(a.entries);
        for (const table& b : {table{a.rows, a.cols}, random_table(a.rows, a.cols, count + 2, 4), a}) {
            INFO(name << ", with " << b.entries.size() << " entries");
            const auto A = from_table(a);
            const auto C = from_table(b);
            CHECK_MATRIX(A - C, added(a, scaled(-1, b)));
            CHECK_MATRIX(C - A, added(b, scaled(-1, a)));
            CHECK_MATRIX(A * C, shared_entries(a, b));
        }
    }
}

TEST_CASE("rows are selected in any order, with repeats") {
    for (const auto& [name, a] : reference::awkward_tables()) {
        INFO(name);
        const ints ids = a.rows == 0 ? ints{} : reference::random_integers<int>(a.rows + 1, 0, a.rows - 1, 5);
        CHECK_MATRIX(from_table(a)(vec<int>(ids), weft::all), rows_of(a, ids));
    }
}

TEST_CASE("pruning keeps the larger entries of every row") {
    for (const auto& [name, a] : reference::awkward_tables()) {
        INFO(name);
        CHECK_MATRIX(prune(from_table(a), 1), changed(a, [](int64_t, int64_t, exact_value value) {
                         return std::abs(value) > 1 ? std::optional(value) : std::nullopt;
                     }));
    }
}
