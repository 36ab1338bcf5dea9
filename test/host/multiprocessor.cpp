#include <weft/backends/kokkos/cuda/multiprocessor.hpp>

#include "support/catch.hpp"

TEST_CASE("a kernel asks for no more resident teams than its GPU holds") {
    constexpr weft::detail::kokkos::multiprocessor hopper{2048, 228};
    constexpr weft::detail::kokkos::multiprocessor ada{1536, 100};
    CHECK(hopper.resident_teams(8, 2052) == 8);
    CHECK(ada.resident_teams(8, 2052) == 6);
    CHECK(hopper.resident_teams(5, 40 << 10) == 5);
    CHECK(hopper.resident_teams(5, 44 << 10) == 4);
    CHECK(ada.resident_teams(5, 44 << 10) == 2);
}
