#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/record.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <algorithm>
#include <span>

// Statistics of lines that are too long for a slab. Reductions that do not depend on one another are
// siblings, and share one pass over their array. A variance depends on its mean, but corrects for any centre
// that it is given: so it takes the mean of a sample, and is then that mean's sibling too.

namespace weft::detail {

/// Smaller arrays stay in the cache from one pass to the next.
inline constexpr int64_t least_bytes_of_shared_pass = int64_t{4} << 20;

/// A sample is this part of each line. Its mean is then within three deviations of the line's, so a variance
/// loses at most three bits.
inline constexpr int64_t parts_to_a_sample = 8;
inline constexpr int64_t shortest_sibling_walk = 8 * parts_to_a_sample;

/// What a stage's type says of it. Neither kind of reduction checks an index.
enum class walk_kind {
    other,
    independent,  ///< a reduction along an axis without local operands. Only these are sampled
    centred,      ///< one whose only local operand is a centre, the last before its target
};

/// A stage of a kernel that does not run in slabs.
struct early_stage {
    kernel* work;
    bool runs;
    bool is_sibling;  ///< as far as its type can tell
    walk_kind kind;

    bool is_sampled = false;  ///< it first runs on a sample
    bool is_done = false;     ///< it then need not run by itself
};

/// Decides which stages are sampled, and returns whether the siblings share a pass.
bool plan_early_stages(std::span<early_stage> stages);

/// Keeps the middle of each line, whose mean is nearest to that of a trend.
void narrow_to_sample(kernel& work);

#if WEFT_DEFINITIONS

inline bool walk_one_array(const kernel& a, const kernel& b) {
    const operand& large = largest_operand(a);
    return a.is(kernel_kind::axis_reduction) && b.is(kernel_kind::axis_reduction) && a.axis == b.axis &&
           std::equal(a.domain.begin(), a.domain.end(), b.domain.begin(), b.domain.end()) &&
           a.extent(a.axis) >= shortest_sibling_walk && !reads_pairs_of_lines(a) &&
           !reads_pairs_of_lines(b) && bytes_in_memory(large) >= least_bytes_of_shared_pass &&
           std::any_of(b.operands.begin(), b.operands.end(),
                       [&](const operand& each) { return each.storage == large.storage; });
}

inline const operand* centre_of(const early_stage& stage) {
    const auto& operands = stage.work->operands;
    return stage.kind == walk_kind::centred ? &operands[operands.size() - 2] : nullptr;
}

/// What reads a stage's totals.
struct readers_of_totals {
    bool centres = false;
    bool others = false;

    readers_of_totals(const kernel& writer, std::span<const early_stage> stages) {
        for (const early_stage& stage : stages) {
            for (const operand& each : stage.work->operands) {
                if (!stage.runs || each.is(role::target) || each.storage != writer.operands.back().storage)
                    continue;
                (&each == centre_of(stage) && walk_one_array(writer, *stage.work) ? centres : others) = true;
            }
        }
    }
};

WEFT_OUT_OF_LINE bool plan_early_stages(std::span<early_stage> stages) {
    const auto first =
        std::find_if(stages.begin(), stages.end(), [](const early_stage& each) { return each.is_sibling; });
    int wanted = 0;
    bool is_shared = true;
    for (early_stage& stage : stages.first(stages.size() - 1)) {
        const readers_of_totals readers(*stage.work, stages);
        stage.is_sampled = stage.runs && stage.kind == walk_kind::independent && readers.centres;
        stage.is_done = stage.is_sampled && !readers.others;
        if (!stage.is_sibling) continue;
        wanted += stage.is_done ? 0 : 1;
        const auto gives_centre = [&](const early_stage& other) {
            return other.is_sampled && (other.is_sibling || other.is_done) &&
                   other.work->operands.back().storage == centre_of(stage)->storage;
        };
        is_shared =
            is_shared && stage.runs && walk_one_array(*first->work, *stage.work) &&
            (stage.kind != walk_kind::centred || std::any_of(stages.begin(), stages.end(), gives_centre));
    }
    is_shared = is_shared && wanted > 1;
    for (early_stage& stage : stages) {
        stage.is_done = stage.is_done || (is_shared && stage.is_sibling);
        stage.is_sampled = stage.is_sampled && stage.is_done;
    }
    return is_shared;
}

WEFT_OUT_OF_LINE void narrow_to_sample(kernel& work) {
    constexpr int64_t unit = 16;  // so that packs stay aligned
    const int64_t extent = work.extent(work.axis);
    const int64_t count = divide_up(extent, parts_to_a_sample * unit) * unit;
    work.narrow(work.axis, (extent - count) / 2 / unit * unit, count);
    work.reductions[0].count = count;
    for (operand& each : work.operands) {
        if (each.stride(work.axis) != 0) each.dimensions[work.axis].extent = count;
    }
}

#endif

}  // namespace weft::detail
