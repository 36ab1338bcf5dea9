#pragma once

#include <weft/backends/kokkos/cpu/lines.hpp>
#include <weft/backends/kokkos/cpu/memory.hpp>
#include <weft/backends/kokkos/cpu/slab_gemm.hpp>
#include <weft/backends/kokkos/cpu/tiles.hpp>
#include <weft/backends/kokkos/cpu/walk_launch.hpp>
#include <weft/detail/runtime/kernel_part.hpp>
#include <weft/detail/runtime/slabs.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace weft::detail::kokkos {

// A thread takes a slab through all of a kernel's stages, with the loops that each has when it runs alone.

/// One of the three is set.
struct stage_code {
    const walk_code* walk = nullptr;
    const elementwise_code* elements = nullptr;
    const slab_gemm_code* product = nullptr;
};

template <class Statement>
constexpr stage_code stage_code_of() {
    if constexpr (walks_axis<Statement>) {
        return {.walk = &walk_code_of<Statement>};
    } else if constexpr (is_opaque<Statement>) {
        return {.product = &slab_gemm_code_of<kernel_element<child_type<0, Statement>>>};
    } else {
        return {.elements = &elementwise_code_of<Statement>};
    }
}

slab_limits cpu_slab_limits();

void launch_slabs(const slab_plan& plan, std::span<const stage_code> code);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE slab_limits cpu_slab_limits() {
    return {.bytes = slab_bytes,
            .least_run_bytes = least_slab_run_bytes,
            .roomy_bytes = largest_slab_bytes,
            .local_bytes = most_local_bytes,
            .least_slabs = ample_blocks,
            .most_positions = most_slab_positions,
            .longest_column = longest_slab_column,
            .longest_line_bytes = has_registers ? most_kept_packs * int64_t{register_bytes} : 0,
            .takes_pairs = has_registers,
            .factor_bytes = most_slab_factor_bytes,
            .deepest_product = deepest_slab_product,
            .product_terms = slab_product_terms};
}

struct slab_context {
    int64_t number;
    const buffer& room;
    void* totals;
    memory_habits habits;
    index_fault* faults;
};

inline void multiply_slab(const slab_stage& stage, const slab_gemm_code& code, const buffer& panels,
                          const slab_context& slab) {
    const slab_axis& rows = stage.axes[1];
    const int64_t first = slab.number / rows.period % rows.pieces * rows.step;
    code.run(*stage.work, panels.handle(), first, smaller(rows.step, rows.extent - first),
             slab.room.handle());
}

inline int64_t distance_to_next_slab(const slab_stage& stage) {
    for (std::size_t axis = 0; axis != stage.work->rank(); ++axis) {
        const slab_axis& cut = stage.axes[axis];
        if (cut.pieces > 1 && cut.period == 1) return cut.step * stage.largest_operand().stride(axis);
    }
    return 0;
}

inline bool can_merge_lines(const kernel& work) {
    return work.extent(1) > 1 && (!work.walks_axis() || work.axis > 1) &&
           std::all_of(work.operands.begin(), work.operands.end(), [&](const operand& each) {
               return each.stride(1) == each.stride(0) * work.extent(0);
           });
}

inline void run_on_slab(const slab_stage& stage, const stage_code& code, const slab_context& slab) {
    kernel_part part(*stage.work, __builtin_alloca(kernel_part::bytes_for(*stage.work)));
    for (std::size_t axis = 0; axis != part.rank(); ++axis) {
        const slab_axis& cut = stage.axes[axis];
        if (cut.pieces == 1) continue;
        const int64_t first = slab.number / cut.period % cut.pieces * cut.step;
        part.narrow(axis, first, smaller(cut.step, cut.extent - first), role::local);
    }
    for (operand& each : part.operands) each.storage = each.is(role::local) ? &slab.room : each.storage;

    const bool lies_across = crosses_lines(stage.largest_operand()) && part.extent(1) >= least_crossed_lines;
    // The axes that slabs cut have merged with no other yet.
    const bool is_short = part.extent(0) * static_cast<int64_t>(part.type->widest_element) < least_large_line;
    if (is_short && !lies_across && (part.extent(1) < least_crossed_lines || can_merge_lines(part)))
        sort_loops(part);
    if (code.elements != nullptr) {
        element_range range{0,           part.positions(), false,
                            slab.habits, slab.faults,      distance_to_next_slab(stage)};
        if (const tiling tiles(part, code.elements->run_crossed != nullptr);
            tiles.pays() && tiles.ran_here(slab.habits.from_memory, [&](const tile_work& tile) {
                run_on_tile(tiles, tile, *code.elements, range);
            }))
            return;
        const auto across = lies_across || has_short_lines(part) ? code.elements->across(part) : nullptr;
        if (across != nullptr) cross(part);
        range.is_contiguous = has_contiguous_lines(part);
        return run_paced(across != nullptr ? across : code.elements->run, part, range, slab.totals);
    }
    if (code.walk->reduce_pairs != nullptr && code.walk->reduce_pairs(part, true)) return;
    const auto run = code.walk->fitted_to(part, lies_across && part.extent(0) <= longest_slab_column);
    if (part.axis != 0) {
        if (const tiling tiles(part, code.walk->run_crossed != nullptr);
            tiles.pays() && tiles.ran_here(slab.habits.from_memory, [&](const tile_work& tile) {
                walk_tile(tiles, tile, *code.walk, slab.faults, true, slab.habits);
            }))
            return;
    }
    axis_grid grid = cpu_axis_grid(part);
    grid.cut_into(grid.extent);
    walk_units(run, part,
               {grid, 0, grid.units(), nullptr, true, has_contiguous_lines(part, role::target), slab.faults},
               slab.habits);
}

WEFT_OUT_OF_LINE void launch_slabs(const slab_plan& plan, std::span<const stage_code> code) {
    const auto stages = plan.stages();
    std::array<memory_habits, most_slab_stages> habits;
    for (std::size_t i = 0; i != stages.size(); ++i) {
        if (stages[i].runs && code[i].product == nullptr) habits[i] = habits_of(plan, i);
    }
    const auto bytes = static_cast<std::size_t>(plan.narrow_records());
    index_fault* faults = fault_log<backend::cpu>::of_this_thread().record().address();
    const block_results results =
        code.back().elements != nullptr ? code.back().elements->results : block_results{};
    std::vector<buffer> panels;
    for (std::size_t i = 0; i != stages.size(); ++i) {
        if (!stages[i].runs || code[i].product == nullptr) continue;
        panels.resize(i + 1);
        panels[i] = buffer(host_memory::memory(), code[i].product->panel_bytes(*stages[i].work));
        code[i].product->fill_panels(*stages[i].work, panels[i].handle());
    }
    run_kernel_blocks("weft::slabs", plan.slabs(), plan.last(), results, [&](int64_t number, void* totals) {
        // On the stack, since no allocation may fail once other slabs are written.
        const buffer room = borrow_address(__builtin_alloca_with_align(bytes, 512));
        for (std::size_t i = 0; i != stages.size(); ++i) {
            if (!stages[i].runs) continue;
            const slab_context slab{number, room, totals, habits[i], faults};
            code[i].product != nullptr ? multiply_slab(stages[i], *code[i].product, panels[i], slab)
                                       : run_on_slab(stages[i], code[i], slab);
        }
    });
}

#endif

}  // namespace weft::detail::kokkos
