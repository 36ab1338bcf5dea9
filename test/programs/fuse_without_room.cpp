// Runs each fuse on cpu under ever looser limits on the process's memory, until it succeeds. Before that, it
// must change nothing.

#include <weft/weft.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace {

using weft::backend::cpu;

constexpr int n = 9 << 20;  // malloc gives blocks this large straight back to the system

rlim_t bytes_mapped() {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE));
}

/// Whether `run`, which adds 1 to `x`, fails at first, and is all or nothing.
template <class Run>
bool is_all_or_nothing(const weft::vector<float, cpu>& x, const Run& run) {
    run();  // starts the threads
    const float before = x.at(0);
    rlimit limit{};
    getrlimit(RLIMIT_AS, &limit);
    for (rlim_t room = n; room < 100 * rlim_t{n}; room += 2 * rlim_t{n}) {
        weft::detail::release_idle_blocks();
        const rlimit tight{bytes_mapped() + room, limit.rlim_max};
        setrlimit(RLIMIT_AS, &tight);
        bool ran = true;
        try {
            run();
        } catch (const weft::memory_error&) {
            ran = false;
        }
        setrlimit(RLIMIT_AS, &limit);
        const float now = ran ? before + 1 : before;
        if (!item(all_of(x == now))) return false;
        if (ran) return room > n;
    }
    return false;
}

}  // namespace

int main() {
    // A sanitizer maps its heap in advance.
    if (weft::detail::address_sanitizer || bytes_mapped() == 0) return 0;
    weft::vector<float, cpu> x(n);
    weft::vector<float, cpu> y(n);
    const weft::vector<int, cpu> ids = weft::iota<int>(n);
    const weft::csr<float, cpu> S(n, n, weft::vector<int, cpu>(weft::iota<int>(n + 1)), ids, y);
    const bool holds = is_all_or_nothing(x, [&] { fuse(defer(x) += 1, defer(y) = flip<0>(y)); }) &&
                       is_all_or_nothing(x, [&] { fuse(defer(x) += 1, defer(y) = matmul(S, y)); }) &&
                       is_all_or_nothing(x, [&] { fuse(defer(x) += 1, defer(y) = matmul(staged(S), x)); });
    return holds ? 0 : 1;
}
