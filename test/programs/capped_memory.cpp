// Under a cap on the address space, idle blocks give way to whatever weft allocates on the host, and files
// are read and written without a second copy.

#include <weft/io.hpp>
#include <weft/weft.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <iostream>

#include "../support/scratch_folder.hpp"

namespace {

using cpu = weft::backend::cpu;

constexpr std::int64_t length = 24'000'000;  // more than a malloc arena has in reserve
constexpr std::int64_t array_bytes = length * std::int64_t{sizeof(float)};

/// What `work` throws if the address space may grow by `room` bytes; empty if nothing.
std::string error_within(std::int64_t room, const std::function<void()>& work) {
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    rlimit before{};
    getrlimit(RLIMIT_AS, &before);
    const rlimit capped{static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE) + room), before.rlim_max};
    setrlimit(RLIMIT_AS, &capped);
    std::string error;
    try {
        work();
    } catch (const weft::memory_error&) {
        error = "memory_error";
    } catch (const std::exception& other) {
        error = other.what();
    }
    setrlimit(RLIMIT_AS, &before);
    return error;
}

void expect(const char* job, const std::string& found, const std::string& wanted = "") {
    if (found != wanted) std::cerr << job << " gave '" << found << "', and not '" << wanted << "'\n";
}

template <class Idle>
void check_gives_way(const char* job, const std::function<void()>& work) {
    weft::detail::release_idle_blocks();
    expect(job, error_within(array_bytes / 4, work), "memory_error");
    static_cast<void>(weft::vector<float, Idle>(3 * length).size());
    expect(job, error_within(array_bytes / 4, work));
}

template <class B>
void check_back_end(const std::filesystem::path& path) {
    const weft::vector<float, B> x(length);
    const weft::vector<float, cpu> on_cpu(length);
    const std::vector<short> shorts(length);
    const auto load = [&] { weft::load_npy<float, 1, B>(path); };
    weft::synchronize<B>();

    weft::detail::release_idle_blocks();
    expect("save_npy", error_within(array_bytes / 4, [&] { weft::save_npy(path, x); }));
    expect("load_npy, in place", error_within(array_bytes * 5 / 4, load));

    check_gives_way<cpu>("load_npy", load);
    check_gives_way<B>("to_host", [&] { weft::to_host(x); });
    check_gives_way<B>("an array from a range",
                       [&] { static_cast<void>(weft::vector<float, cpu>(shorts).size()); });
    if constexpr (!std::same_as<B, cpu>) {
        check_gives_way<B>("to<cpu>", [&] { weft::to<cpu>(x); });
        check_gives_way<cpu>("to<B>", [&] { weft::to<B>(on_cpu); });
    }
}

}  // namespace

int main() {
    const scratch_folder folder;
    check_back_end<cpu>(folder / "x.npy");
#if defined(WEFT_HAS_OPENCL)
    // Another device's memory is not under the cap.
    if (weft::current_opencl_device().kind == weft::opencl_device_kind::cpu)
        check_back_end<weft::backend::opencl>(folder / "x.npy");
#endif
}
