#pragma once

#include <weft/detail/kernel/traits.hpp>
#include <weft/detail/passes/groups.hpp>
#include <weft/detail/runtime/slabs.hpp>

#include <type_traits>

namespace weft::detail {

// Where every stage of a kernel follows the same short lines, each line can go through all the stages alone.
// What they share then stays in registers, or in the first-level cache.

/// -1 unless the stage is a reduction along an axis.
template <class Stage>
inline constexpr int reduced_axis = -1;

template <reduces_axis Stage>
inline constexpr int reduced_axis<Stage> = static_cast<int>(child_type<0, Stage>::op_type::along);

/// The axis that the lines follow.
template <class... Stages>
inline constexpr int line_axis = std::max({0, reduced_axis<Stages>...});

template <class Stage>
concept stores_by_position = node_of<Stage, node_kind::write> && works_by_position<Stage> &&
                             total_count<Stage> == 0 && !has_scatter<Stage>;

/// The room that a line has for each stage's result.
template <class... Stages>
inline constexpr int line_result_bytes =
    static_cast<int>(std::max({element_bytes<child_type<1, Stages>>...}));

/// The longest pack that all stages can take in registers of this size.
template <std::size_t Bytes, class... Stages>
inline constexpr int line_pack = std::min({pack_length(kernel_type_of<Stages>, 2, Bytes)...});

template <class... Stages>
using last_of = typename decltype((void(), ..., std::type_identity<Stages>{}))::type;

/// All reduce one axis, but for the last, which may store by position instead.
template <class... Stages>
concept may_take_whole_lines =
    ((reduced_axis<Stages> == line_axis<Stages...> ? 0 : 1) + ...) ==
        (stores_by_position<last_of<Stages...>> ? 1 : 0) &&
    ((Stages::rank == last_of<Stages...>::rank) && ...) &&
    (sizeof...(Stages) - 1) * line_result_bytes<Stages...> <= 96;  // of a GPU's shared memory

inline std::size_t axis_of_lines(const slab_plan& plan) { return plan.stages().front().work->axis; }

/// Whether each stage has the last one's lines and reads only their own totals, and all arrays have their
/// innermost axis in order.
bool has_whole_lines(const slab_plan& plan);

/// Whether all their arrays have neighbouring elements along the lines.
bool has_contiguous_stages(const slab_plan& plan);

/// Makes each temporary's offset the number of its stage times `stage_bytes`. Across memory, its strides
/// become 0.
void place_line_results(const slab_plan& plan, int stage_bytes);

#if WEFT_DEFINITIONS

inline bool follows_own_lines(const slab_plan& plan, const slab_stage& stage) {
    const kernel& work = *stage.work;
    if (!std::equal(work.domain.begin(), work.domain.end(), plan.last().domain.begin())) return false;
    for (const operand& each : work.operands) {
        const bool is_reduced = work.walks_axis() && each.is(role::target);
        if (!each.is(role::local)) {
            if (each.is_load() && !is_reduced && std::abs(each.stride(0)) > 2) return false;
            continue;
        }
        const operand& written = plan.writer_of(each).work->operands.back();
        for (std::size_t axis = 0; axis != work.rank(); ++axis) {
            if (each.stride(axis) != written.stride(axis)) return false;
        }
    }
    return true;
}

WEFT_OUT_OF_LINE bool has_whole_lines(const slab_plan& plan) {
    return plan.last().extent(0) > 1 && plan.last().extent(axis_of_lines(plan)) > 1 &&
           std::all_of(plan.stages().begin(), plan.stages().end(), [&](const slab_stage& stage) {
               return !stage.runs || follows_own_lines(plan, stage);
           });
}

WEFT_OUT_OF_LINE bool has_contiguous_stages(const slab_plan& plan) {
    return std::all_of(plan.stages().begin(), plan.stages().end(), [](const slab_stage& stage) {
        return has_contiguous_lines(*stage.work, stage.work->walks_axis() ? role::target : 0);
    });
}

WEFT_OUT_OF_LINE void place_line_results(const slab_plan& plan, int stage_bytes) {
    for (const slab_stage& stage : plan.stages()) {
        for (operand& each : stage.work->operands) {
            if (!stage.runs || !each.is(role::local)) continue;
            each.offset = (&plan.writer_of(each) - plan.stages().data()) * stage_bytes / each.element_bytes();
            for (dimension& along : each.axes()) along.stride = axis_of_lines(plan) == 0 ? along.stride : 0;
        }
    }
}

#endif

}  // namespace weft::detail
