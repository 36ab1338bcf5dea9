#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/kernel/routine_arguments.hpp>
#include <weft/detail/core/backend.hpp>

#include <cstddef>
#include <vector>

namespace weft::detail::kokkos {

/// The part of the CPU's engine that runs routines.
struct cpu_routines {
    template <class Routine>
    static constexpr int64_t grain = block_size;

    template <class Routine, class... Arguments>
    static void run(int64_t items, const Arguments&... arguments) {
        constexpr int64_t size = grain<Routine>;
        const auto run_share = [items, ... plain = lowered(arguments)](int64_t block) {
            Routine::run(share{block, block * size, smaller(items, (block + 1) * size)}, plain...);
        };
        run_shares(Routine::name, divide_up(items, size), run_share, sizeof run_share);
    }

private:
    /// A recording copies the `bytes` of the callable.
    static void run_shares(const char* name, int64_t count, block_function run_share, std::size_t bytes) {
        recorder* const taker = recorder_for<backend::cpu>();
        if (taker == nullptr) return run_blocks(name, count, run_share);
        const block_function copy =
            run_share.copied_to(taker->kept.add(std::vector<std::byte>(bytes)).data(), bytes);
        taker->add([name, count, copy] { run_blocks(name, count, copy); });
    }
};

}  // namespace weft::detail::kokkos
