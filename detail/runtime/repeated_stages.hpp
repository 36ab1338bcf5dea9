#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/record.hpp>
#include <weft/detail/kernel/slots.hpp>

#include <algorithm>
#include <cstddef>
#include <span>

namespace weft::detail {

// An expression that uses a value twice holds two copies of its graph. Types show that they may be equal, and
// their records that they are.

/// What is known of one stage of a plan.
struct stage_record {
    const kernel* work = nullptr;       ///< null unless another stage has its type
    std::size_t type = 0;               ///< the first stage that has it
    std::size_t scalars = 0;            ///< the slots that its constants take
    const buffer* temporary = nullptr;  ///< null for the last stage of a statement
    bool is_local = false;
    std::size_t equal_to = 0;  ///< the first stage that has its value
};

/// Sets `repeats` for each stage that need not run. Each of `places`, which the plan was made with, becomes
/// the temporary to use instead.
void find_repeats(std::span<stage_record> stages, std::span<buffer*> places, std::span<bool> repeats);

/// Whether two kernels' sparse products, which have one type and take these slots, have one value.
bool have_one_product(const kernel& a, const kernel& b, slot_counts slots);

/// Likewise for any two nodes of one type.
bool have_one_value(slot_cursor a, slot_cursor b, slot_counts slots);

#if WEFT_DEFINITIONS

inline bool have_one_layout(const operand& a, const operand& b) {
    const auto same = [](const dimension& x, const dimension& y) {
        return x.stride == y.stride && x.extent == y.extent;
    };
    return a.offset == b.offset &&
           std::equal(a.dimensions, a.dimensions + a.type->rank + a.type->gathers, b.dimensions, same);
}

WEFT_OUT_OF_LINE bool have_one_value(slot_cursor a, slot_cursor b, slot_counts slots) {
    return std::equal(a.scalars, a.scalars + slots.scalars, b.scalars) &&
           std::equal(a.operands, a.operands + slots.operands, b.operands,
                      [](const operand& x, const operand& y) {
                          return x.storage == y.storage && have_one_layout(x, y);
                      });
}

WEFT_OUT_OF_LINE bool have_one_product(const kernel& a, const kernel& b, slot_counts slots) {
    return a.matrix == b.matrix && have_one_value({a.product_operands, a.product_scalars},
                                                  {b.product_operands, b.product_scalars}, slots);
}

/// Temporaries that hold one value count as one.
inline const buffer* first_with_value(std::span<const stage_record> earlier, const buffer* storage) {
    for (const stage_record& each : earlier) {
        if (storage != nullptr && each.temporary == storage) return earlier[each.equal_to].temporary;
    }
    return storage;
}

inline bool have_one_value(std::span<const stage_record> earlier, const stage_record& first,
                           const stage_record& second) {
    if (first.work == nullptr || first.type != second.type) return false;
    const kernel& a = *first.work;
    const kernel& b = *second.work;
    const auto same_operand = [&](const operand& x, const operand& y) {
        return have_one_layout(x, y) && (x.is(role::target) || first_with_value(earlier, x.storage) ==
                                                                   first_with_value(earlier, y.storage));
    };
    return a.axis == b.axis && a.matrix == b.matrix &&
           std::equal(a.domain.begin(), a.domain.end(), b.domain.begin()) &&
           std::equal(a.scalars, a.scalars + first.scalars, b.scalars) &&
           std::equal(a.operands.begin(), a.operands.end(), b.operands.begin(), same_operand) &&
           (a.reductions.empty() || a.reductions[0].count == b.reductions[0].count);
}

WEFT_OUT_OF_LINE void find_repeats(std::span<stage_record> stages, std::span<buffer*> places,
                                   std::span<bool> repeats) {
    const auto place_of = [&](std::size_t stage) {
        return std::find(places.begin(), places.end(), stages[stage].temporary);
    };
    // Only within a statement, since its write may change what the next one reads.
    std::size_t statement_start = 0;
    std::size_t kernel_start = 0;
    for (std::size_t own = 0; own != stages.size(); ++own) {
        stage_record& stage = stages[own];
        stage.equal_to = stage.work == nullptr ? own : statement_start;
        while (stage.equal_to != own && !have_one_value(stages.first(own), stages[stage.equal_to], stage))
            ++stage.equal_to;

        // A local temporary serves only its own kernel.
        std::size_t source = stage.is_local ? kernel_start : statement_start;
        while (stages[source].equal_to != stage.equal_to) ++source;
        if (source != own) {
            *place_of(own) = *place_of(source);
            for (std::size_t each = stage.is_local ? own : kernel_start; each <= own; ++each)
                repeats[each] = true;
        }
        if (!stage.is_local) kernel_start = own + 1;
        if (stage.temporary == nullptr) statement_start = own + 1;
    }
}

#endif

}  // namespace weft::detail
