#include <Kokkos_Core.hpp>

#include <string_view>

#include "workloads.hpp"

namespace {

int64_t launches_seen = 0;
int64_t unnamed_launches = 0;

void count_launch(const char* name, std::uint32_t /*device*/, std::uint64_t* /*id*/) {
    ++launches_seen;
    if (!std::string_view(name).starts_with("weft::")) ++unnamed_launches;
}

void set_callbacks(decltype(&count_launch) callback) {
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback(callback);
    Kokkos::Tools::Experimental::set_begin_parallel_reduce_callback(callback);
    Kokkos::Tools::Experimental::set_begin_parallel_scan_callback(callback);
}

}  // namespace

TEST_CASE("stats agrees with Kokkos Tools") {
    eval(vec<float>(1) + vec<float>(1));  // starts Kokkos, which resets its callbacks
    set_callbacks(count_launch);
    check_launch_counts(launches_seen);
    set_callbacks(nullptr);
    CHECK(unnamed_launches == 0);
}
