#pragma once

#include <weft/backends/kokkos/cpu/blocks.hpp>
#include <weft/backends/kokkos/kernel/routine_arguments.hpp>

namespace weft::detail::kokkos {

/// The part of the CPU's engine that runs routines.
struct cpu_routines {
    template <class Routine>
    static constexpr int64_t grain = block_size;

    template <class Routine, class... Arguments>
    static void run(int64_t items, const Arguments&... arguments) {
        constexpr int64_t size = grain<Routine>;
        run_blocks(Routine::name, divide_up(items, size), block_function([&](int64_t block) {
                       Routine::run(share{block, block * size, smaller(items, (block + 1) * size)},
                                    lowered(arguments)...);
                   }));
    }
};

}  // namespace weft::detail::kokkos
