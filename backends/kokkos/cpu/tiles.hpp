#pragma once

#include <weft/backends/kokkos/cpu/elements.hpp>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/tiling.hpp>
#include <weft/detail/runtime/loop_order.hpp>
#endif

namespace weft::detail::kokkos {

/// Elementwise work of rank 2 or more. It puts the loops in order, and takes tiles where they pay.
void launch_in_best_order(kernel& work, const elementwise_code& code);

#if WEFT_DEFINITIONS

inline void run_on_tile(const tiling& tiles, const tile_work& tile, const elementwise_code& code,
                        element_range range) {
    range.count = tile.work.positions();
    range.is_contiguous = has_contiguous_lines(tile.work);
    range.habits.streams &= !tiles.writes_buffers();
    // Loops that keep totals run in one piece, and so read nothing ahead.
    range.habits.from_memory &=
        ~(tiles.buffered_operands() | (tile.work.type->totals > 0 ? 0 : tile.asked_for));
    run_paced(tiles.varies_line_constants() ? code.run_crossed : code.run, tile.work, range, tile.block_room);
}

WEFT_OUT_OF_LINE void launch_in_best_order(kernel& work, const elementwise_code& code) {
    const memory_habits habits = habits_of(work);
    sort_loops(work);
    if (const tiling tiles(work, code.run_crossed != nullptr, habits.streams); tiles.pays()) {
        const element_range whole{0, 0, false, habits, fault_log<backend::cpu>::record_for(work)};
        const auto run = [&](const tile_work& tile) { run_on_tile(tiles, tile, code, whole); };
        const auto launch = [&](int64_t blocks, function_ref<void(int64_t, void*)> run_block) {
            run_kernel_blocks("weft::tiles", blocks, work, code.results, run_block);
        };
        if (tiles.ran(launch, nullptr, run)) return;
    }
    launch_elements(work, code, habits);
}

#endif

}  // namespace weft::detail::kokkos
