#include <weft/backends/kokkos/cpu/pipeline.hpp>

#if defined(_OPENMP)
#include <omp.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "support/catch.hpp"

namespace {

namespace on_host = weft::detail::kokkos;
using std::int64_t;

/// Runs `check` with more threads than most machines have cores for, unless Kokkos has fixed their number.
template <class Check>
void with_each_team(const Check& check) {
#if defined(_OPENMP)
    const int before = omp_get_max_threads();
    for (const int threads : {1, 2, 3, 7}) {
        omp_set_num_threads(threads);
        check();
    }
    omp_set_num_threads(before);
#else
    check();
#endif
}

/// A row needs the one before it in its plane, one a little further on in the last plane, and one three
/// planes back.
struct rows_in_planes {
    int64_t plane;

    [[nodiscard]] std::array<int64_t, 3> needed_by(int64_t row) const {
        return {row % plane == 0 ? -1 : row - 1, row - plane + (row % plane < plane - 40 ? 40 : 0),
                row - 3 * plane};
    }

    [[nodiscard]] static int64_t terms(int64_t /*row*/) { return 20; }

    [[nodiscard]] int64_t last_before(int64_t row, int64_t bound) const {
        for (const int64_t needed : needed_by(row)) {
            if (needed >= 0 && needed < bound) return needed;
        }
        return -1;
    }
};

}  // namespace

TEST_CASE("threads run each block once, however few or many there are") {
    with_each_team([] {
        for (const int count : {0, 1, 2, 3, 8, 1001}) {
            std::vector<std::atomic<int>> runs(static_cast<std::size_t>(count));
            on_host::run_blocks("test", count,
                                on_host::block_function([&](int64_t block) { ++runs.begin()[block]; }));
            CHECK(std::count(runs.begin(), runs.end(), 1) == count);
        }
    });
}

TEST_CASE("a pipeline runs each row once and after those that it needs, even if a thread stops for long") {
    for (const rows_in_planes rows : {rows_in_planes{1100}, rows_in_planes{4096}}) {
        const int64_t count = 12 * rows.plane + 77;
        const on_host::row_pipeline pipeline(count, rows);
        REQUIRE(pipeline.is_parallel());
        with_each_team([&] {
            for (const int64_t slow_row : {int64_t{-1}, 5 * rows.plane + 1, 6 * rows.plane - 1}) {
                std::vector<std::atomic<int>> runs(static_cast<std::size_t>(count));
                std::atomic<int> early{0};
                const auto work = [&](int64_t first, int64_t last) {
                    for (int64_t row = first; row < last; ++row) {
                        if (row == slow_row) std::this_thread::sleep_for(std::chrono::milliseconds(2));
                        for (const int64_t needed : rows.needed_by(row)) {
                            if (needed >= 0 && runs.begin()[needed] == 0) ++early;
                        }
                        ++runs.begin()[row];
                    }
                };
                pipeline.run("test", on_host::row_function(work), slow_row % 2 != 0);
                CHECK(early == 0);
                CHECK(std::count(runs.begin(), runs.end(), 1) == count);
            }
        });
    }
}
