#pragma once

// A back end that runs the CUDA skeletons on the host, so that machines without a GPU test them too.
// Each thread of a team is a fiber, and runs until it reaches a barrier.

#include <weft/backends/gpu/launch.hpp>
#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/backends/kokkos/cuda/launcher.hpp>
#include <weft/backends/kokkos/cuda/multiprocessor.hpp>
#include <weft/backends/kokkos/cuda/routines.hpp>
#include <weft/detail/runtime/memory/pool.hpp>

#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <new>
#include <stdexcept>
#include <string_view>
#include <vector>

struct simulated_gpu : weft::detail::shell::backend_base {
    static constexpr std::string_view name = "simulated_gpu";
    static inline int allocations_left = -1;  ///< negative for any number
};

class fiber_team {
public:
    [[nodiscard]] std::int64_t number() const { return number_; }
    [[nodiscard]] int count() const { return count_; }
    [[nodiscard]] int thread() const { return thread_; }
    [[nodiscard]] int threads() const { return threads_; }
    void barrier() const { instance().pass_turn(); }

    template <class T>
    [[nodiscard]] T from_lane(T value, int bits) const {
        thread_local std::array<T, weft::detail::team_size> values;
        values[static_cast<std::size_t>(thread_)] = value;
        barrier();
        value = values[static_cast<std::size_t>(thread_ ^ bits)];
        barrier();
        return value;
    }

    template <class T>
    [[nodiscard]] T from_earlier_lane(T value, int back) const {
        return from_lane(value, thread_ % weft::detail::warp_size < back ? 0 : thread_ ^ (thread_ - back));
    }

    /// A team's threads all meet at each shuffle, so they vote together.
    [[nodiscard]] bool any_in_warp(bool flag) const {
        thread_local std::array<bool, weft::detail::team_size> flags;
        flags[static_cast<std::size_t>(thread_)] = flag;
        barrier();
        flag = std::find(flags.begin(), flags.end(), true) != flags.end();
        barrier();
        return flag;
    }

    static constexpr bool adds_packs = true;

    /// Small, so that tests of modest size are past it.
    static std::size_t cache_bytes() { return 1 << 16; }

    static unsigned next_ticket(unsigned* counter) { return (*counter)++; }

    static bool arrives_last(unsigned* counter, int teams) {
        *counter = (*counter + 1) % static_cast<unsigned>(teams);
        return *counter == 0;
    }

    template <class Skeleton>
    static void run(const Skeleton& skeleton, const weft::detail::team_step& step) {
        using shared_memory = typename Skeleton::shared_memory;
        static_assert(sizeof(shared_memory) + weft::detail::kokkos::reserved_shared_bytes <=
                      most_shared_bytes);
        static_assert(alignof(shared_memory) <= static_cast<std::size_t>(shared_alignment));
        run_teams([skeleton](void* shared) { skeleton(instance(), *static_cast<shared_memory*>(shared)); },
                  sizeof(shared_memory), step);
    }

    static weft::detail::resident_room room_of_residents() { return {3, 1024}; }

    template <class Skeleton>
    static void run_resident(const Skeleton& skeleton, const weft::detail::team_step& step,
                             std::int64_t count) {
        using shared_memory = typename Skeleton::shared_memory;
        run_teams([skeleton](void* shared) { skeleton(instance(), *static_cast<shared_memory*>(shared)); },
                  static_cast<std::size_t>(count) * sizeof(shared_memory), step);
    }

private:
    static constexpr std::size_t most_shared_bytes = std::size_t{48} << 10;  // of a team, on any GPU
    static constexpr std::align_val_t shared_alignment{64};

    static void run_teams(const std::function<void(void*)>& body, std::size_t shared_bytes,
                          const weft::detail::team_step& step) {
        if (weft::detail::recorder* const taker = weft::detail::recorder_for<simulated_gpu>())
            return taker->add([=] { run_teams(body, shared_bytes, step); });
        const std::unique_ptr<void, void (*)(void*)> shared(operator new(shared_bytes, shared_alignment),
                                                            [](void* bytes) {
                                                                operator delete(bytes, shared_alignment);
                                                            });
        fiber_team& team = instance();
        team.body_ = [&] { body(shared.get()); };
        team.threads_ = step.threads;
        team.count_ = static_cast<int>(step.teams);
        for (std::int64_t turn = 0; turn < step.teams; ++turn) {
            // A GPU promises no order, so the odd teams go first.
            team.number_ = turn < step.teams / 2 ? 2 * turn + 1 : 2 * (turn - step.teams / 2);
            // NaN, for whatever is read unwritten.
            std::memset(shared.get(), 0xFF, shared_bytes);
            team.run_team();
        }
    }

    struct fiber {
        ucontext_t context{};
        std::vector<char> stack = std::vector<char>(std::size_t{1} << 16);
    };

    static fiber_team& instance() {
        thread_local fiber_team team;
        return team;
    }

    /// Each switch is a system call, so fibers outlive their teams, and hand over to one another directly.
    fiber_team() {
        for (fiber& each : fibers_) prepare(each);
    }

    /// Apart from its loop, since GCC takes getcontext to return twice.
    [[gnu::noinline]] static void prepare(fiber& each) {
        getcontext(&each.context);
        each.context.uc_stack = {.ss_sp = each.stack.data(), .ss_flags = 0, .ss_size = each.stack.size()};
        makecontext(&each.context, serve, 0);
    }

    [[noreturn]] static void serve() {
        for (fiber_team& team = instance();; team.pass_turn()) {
            team.body_();
            ++team.finished_;
        }
    }

    /// Teams run their threads in opposite orders, so a missing barrier fails in one or the other.
    ucontext_t* start_turn() {
        if (turn_ == threads_) return &scheduler_;
        thread_ = number_ % 2 == 0 ? turn_ : threads_ - 1 - turn_;
        ++turn_;
        return &fibers_[static_cast<std::size_t>(thread_)].context;
    }

    void pass_turn() {
        ucontext_t* own = &fibers_[static_cast<std::size_t>(thread_)].context;
        swapcontext(own, start_turn());
    }

    void run_team() {
        for (finished_ = 0; finished_ == 0;) {
            turn_ = 0;
            swapcontext(&scheduler_, start_turn());
        }
        if (finished_ != threads_) throw std::logic_error("only some of a team's threads reached a barrier");
    }

    std::vector<fiber> fibers_{weft::detail::team_size};
    ucontext_t scheduler_{};
    std::function<void()> body_;
    std::int64_t number_ = 0;
    int count_ = 0;
    int turn_ = 0;
    int thread_ = 0;
    int threads_ = 0;
    int finished_ = 0;
};

template <class Statement>
using fiber_launcher = weft::detail::kokkos::skeleton_launcher<fiber_team, Statement>;

template <>
struct weft::detail::engine<simulated_gpu>
    : kokkos::host_memory, team_sequence<simulated_gpu, fiber_launcher>, kokkos::team_routines<fiber_team> {
    static constexpr bool synchronous = false;

    static pool& memory() {
        static pool& blocks = *new pool({"simulated_gpu", acquire, release_host_block, !address_sanitizer});
        return blocks;
    }

    static void* acquire(std::size_t bytes) {
        if (simulated_gpu::allocations_left == 0) return nullptr;
        if (simulated_gpu::allocations_left > 0) --simulated_gpu::allocations_left;
        return acquire_host_block(bytes);
    }
};
