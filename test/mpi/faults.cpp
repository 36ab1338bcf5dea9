#include "mpi/support.hpp"

// Each fault arises on one process, and must reach all of them.

TEST_CASE("a bad index is the same exception on every process, and an update changes nothing") {
    const int64_t n = GENERATE(2, 9);
    const int64_t place = GENERATE_COPY(int64_t{0}, n - 1);
    divided_vec<double> x = weft::iota<double>(n);
    const vec<double> table = weft::iota<double>(n);
    divided_vec<int> ids = weft::iota<int>(n);
    ids(place) = 77;
    const doubles before = to_host(x);

    CHECK_REFUSED(weft::index_error, "index 77 is outside", x = x(ids));
    CHECK_REFUSED(weft::index_error, "index 77 is outside", x(ids) += 1);
    CHECK_REFUSED(weft::index_error, "index 77 is outside", x += table(ids));
    CHECK_REFUSED(weft::index_error, "index 77 is outside", item(sum(table(ids))));
    CHECK(to_host(x) == before);
}

TEST_CASE("a failed allocation is the same exception on every process, and changes nothing") {
    constexpr int64_t too_many = int64_t{1} << 50;
    const bool is_last = weft::process_rank() + 1 == weft::process_count();
    CHECK_THROWS_AS(weft::from_local(weft::zeros<double>(is_last ? too_many : 1) + weft::scalar<double, B>()),
                    weft::memory_error);

    // Only the last process has rows, and so only it needs the temporary.
    divided_vec<double> x = weft::from_local(vec<double>(is_last ? 2 : 0));
    x = 3;
    const auto too_large = weft::sort<1>(x(weft::all, newaxis) + weft::zeros<double>(too_many))(weft::all, 0);
    CHECK_THROWS_AS(x = too_large, weft::memory_error);
    CHECK_THROWS_AS(divided_vec<double>(too_large), weft::memory_error);
    CHECK_THROWS_AS(fuse(defer(x) = x + 1, defer(x) = too_large), weft::memory_error);
    CHECK(to_host(x) == doubles{3, 3});
}

TEST_CASE("the communicator is chosen before the first distributed work") {
    CHECK(weft::process_rank() < weft::process_count());
    CHECK_REFUSED(weft::backend_error, "before any other distributed work",
                  weft::use_communicator(MPI_COMM_SELF));
}
