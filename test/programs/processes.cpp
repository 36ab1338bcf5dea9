// What only a process of its own can show: forks, neighbours on its cores, and its first use of a back end.

#include <weft/weft.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

#if defined(_OPENMP)
#include <omp.h>
#endif
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <string_view>
#include <thread>

namespace {

using weft::backend::cpu;

template <class Check>
pid_t start_child(const Check& check) {
    const pid_t child = fork();
    if (child != 0) return child;
    alarm(200);  // a hang is a failure
    std::exit(check() ? 0 : 1);
}

bool succeeds(pid_t child) {
    int status = 0;
    return waitpid(child, &status, 0) == child && status == 0;
}

template <class Check>
bool holds_in_child(const Check& check) {
    return succeeds(start_child(check));
}

template <class Action>
bool is_refused(std::string_view reason, const Action& action) {
    try {
        action();
    } catch (const weft::backend_error& refusal) {
        if (std::string_view(refusal.what()).find(reason) != std::string_view::npos) return true;
        std::cout << refusal.what() << '\n';
    }
    return false;
}

/// Enough for weft's threads, and for a BLAS's.
bool large_work_is_right(int side) {
    weft::vector<double, cpu> x(200'000);
    x += 1.0;
    weft::matrix<double, cpu> square(side, side);
    reshape(square, side * side) += 1.0;
    const weft::matrix<double, cpu> product = matmul(square, square);
    return item(sum(x)) == 200'000 && product.at(side - 1, side - 1) == side;
}

bool large_work_is_right() { return large_work_is_right(100) && large_work_is_right(820); }

bool children_evaluate() {
    const auto with_grandchild = [] {
        return large_work_is_right(100) && holds_in_child([] { return large_work_is_right(); });
    };
    return large_work_is_right() && holds_in_child(with_grandchild) && large_work_is_right(100);
}

bool children_of_busy_parent_evaluate() {
    bool right = large_work_is_right(100);
    const std::jthread busy([](const std::stop_token& stop) {
        while (!stop.stop_requested()) large_work_is_right(100);
    });
    // The child leaves at once, since a leak checker would miss the busy thread's arrays.
    const auto evaluate = []() -> bool { std::_Exit(large_work_is_right(100) ? 0 : 1); };
    for (int round = 0; round < 30 && right; ++round) right = holds_in_child(evaluate);
    return right;
}

template <class B>
bool children_are_refused() {
    weft::vector<double, B> x(1000);
    x += 1.0;
    const bool refused = holds_in_child([&] {
        const bool right = is_refused("fork", [&] { x += 1.0; }) && is_refused("fork", [&] { to_host(x); }) &&
                           is_refused("fork", [] { weft::vector<double, B>(5); }) &&
                           is_refused("fork", weft::synchronize<B>) && large_work_is_right(100);
        const auto dropped = std::move(x);
        return right;
    });
    return refused && x.at(999) == 1;
}

#if defined(_OPENMP)
bool starts_inside_parallel_region() {
    std::atomic<int> wrong{0};
#pragma omp parallel num_threads(2)
    wrong += !large_work_is_right(100);
    return wrong == 0 && large_work_is_right(100);
}

void keep_to_two_cores() {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (std::size_t core = 0; CPU_COUNT(&cores) > 2; ++core) CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

/// The CPU time of a call, with three processes on two cores. Other load changes that less than it does the
/// wall time, and a thread that waits for another spins.
double cost_among_neighbours(int threads) {
    std::array<pid_t, 3> children{};
    auto* costs = static_cast<double*>(mmap(nullptr, children.size() * sizeof(double), PROT_READ | PROT_WRITE,
                                            MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    for (std::size_t i = 0; i < children.size(); ++i) {
        children[i] = start_child([&] {
            omp_set_num_threads(threads);
            weft::vector<double, cpu> x(100'000);
            x += 1.0;
            const std::clock_t start = std::clock();
            while (std::clock() - start < CLOCKS_PER_SEC / 2) x += 1.0;
            costs[i] = static_cast<double>(std::clock() - start) / x.at(0);
            return true;
        });
    }
    for (const pid_t child : children) {
        if (!succeeds(child)) std::exit(1);
    }
    return (costs[0] + costs[1] + costs[2]) / 3;
}

bool neighbours_cost_little() {
    keep_to_two_cores();
    for (int attempt = 0; attempt < 3; ++attempt) {
        if (cost_among_neighbours(2) < 3 * cost_among_neighbours(1)) return true;
    }
    return false;
}
#endif

#if defined(WEFT_HAS_OPENCL)
bool unusable_home_is_named() {
    const bool lacks_pocl = holds_in_child([] {
        return std::ranges::none_of(weft::opencl_devices(), [](const weft::opencl_device& each) {
            return each.platform == "Portable Computing Language";
        });
    });
    unsetenv("POCL_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", "/dev/null", 1);
    return lacks_pocl || is_refused("'/dev/null/.cache/pocl/kcache' (Not a directory). Set HOME",
                                    [] { weft::use_opencl_device("Portable"); });
}
#endif

}  // namespace

int main() {
    setenv("WEFT_CACHE_DIR", "", 1);
#if defined(KOKKOS_ENABLE_CUDA)
    close(STDERR_FILENO);  // Kokkos complains that a child, which cannot, has not finalized it
#endif
    int failures = 0;
    const auto check = [&](std::string_view name, bool (*scenario)()) {
        if (holds_in_child(scenario)) return;
        std::cout << "failed: " << name << '\n' << std::flush;
        ++failures;
    };
    check("children evaluate", children_evaluate);
    check("children of a busy parent evaluate", children_of_busy_parent_evaluate);
#if defined(_OPENMP)
    check("the first evaluation is inside a parallel region", starts_inside_parallel_region);
    check("neighbours cost little", neighbours_cost_little);
#endif
#if defined(KOKKOS_ENABLE_CUDA)
    check("children are refused cuda", children_are_refused<weft::backend::cuda>);
#endif
#if defined(WEFT_HAS_OPENCL)
    check("children are refused opencl", children_are_refused<weft::backend::opencl>);
    check("an unusable HOME is named", unusable_home_is_named);
#endif
    return failures;
}
