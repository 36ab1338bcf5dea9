#pragma once

#include <weft/backends/opencl/parameters.hpp>
#include <weft/detail/runtime/repeated_stages.hpp>
#include <weft/detail/runtime/slab_stage.hpp>

#include <span>
#include <vector>

// An expression that uses an array twice has two leaves for it, which a driver takes for different arrays.
// Loops that keep values in registers are therefore generated for what the records show of the leaves.

namespace weft::detail::opencl {

struct leaf_facts {
    std::size_t same_as =
        0;  ///< the first leaf with its value; of a local temporary, the stage that writes it
    axis_set still_axes = 0;  ///< along which it is broadcast

    friend auto operator<=>(const leaf_facts&, const leaf_facts&) = default;
};

/// Calls `use` for each constant, and each plain array that is read.
template <class Term, class Use>
void for_leaves(Term& root, const Use& use) {
    if (root.kind == node_kind::constant || root.is_plain_array()) return use(root);
    for (Term& operand : root.children) {
        if (root.kind != node_kind::write || &operand != &root.target()) for_leaves(operand, use);
    }
}

/// The leaves of one type of kernel.
class leaf_table {
public:
    explicit leaf_table(std::span<const term> stages) {
        for (std::size_t stage = 0; stage != stages.size(); ++stage)
            for_leaves(stages[stage], [&](const term& each) { leaves_.push_back({stage, each}); });
    }

    /// Of the stages from `first` to `last`. Leaves of one that does not run equal no others.
    [[nodiscard]] std::vector<leaf_facts> facts(std::span<const slab_stage> stages, std::size_t first,
                                                std::size_t last, axis_set asked_axes) const {
        const auto start_of = [&](std::size_t stage) {
            return std::find_if(leaves_.begin(), leaves_.end(),
                                [&](const leaf& each) { return each.stage >= stage; });
        };
        const std::span<const leaf> chosen(start_of(first), start_of(last));
        std::vector<leaf_facts> found(chosen.size());
        for (std::size_t own = 0; own != chosen.size(); ++own) {
            leaf_facts& facts = found[own];
            while (facts.same_as != own && !are_equal(stages, chosen[facts.same_as], chosen[own]))
                ++facts.same_as;
            if (!stages[chosen[own].stage].runs || chosen[own].type.kind != node_kind::load) continue;
            const operand& array = *slots_of(stages, chosen[own]).operands;
            for (std::size_t axis = 0; axis != array.type->rank; ++axis)
                facts.still_axes |= array.stride(axis) == 0 ? asked_axes & (1U << axis) : 0;
            for (std::size_t stage = chosen[own].stage; array.is(role::local) && stage-- != 0;) {
                if (stages[stage].runs && stages[stage].work->operands.back().storage == array.storage)
                    facts.same_as = stage;
            }
        }
        return found;
    }

private:
    struct leaf {
        std::size_t stage;
        term type;  ///< only what all its kernels share is read
    };

    static slot_cursor slots_of(std::span<const slab_stage> stages, const leaf& wanted) {
        return first_slots(*stages[wanted.stage].work) + wanted.type.slots;
    }

    static bool are_equal(std::span<const slab_stage> stages, const leaf& a, const leaf& b) {
        return stages[a.stage].runs && stages[b.stage].runs && a.type.kind == b.type.kind &&
               a.type.type == b.type.type && a.type.axes == b.type.axes &&
               a.type.strides.size() == b.type.strides.size() &&
               have_one_value(slots_of(stages, a), slots_of(stages, b),
                              own_slots(a.type.kind, a.type.value.size));
    }

    std::vector<leaf> leaves_;
};

/// Gives equal leaves one name, and drops the strides that are 0. Call it on a copy of the terms from which
/// the parameters were declared.
inline names shared_names(term& root, std::span<const leaf_facts> facts) {
    names identifiers(root);
    std::vector<const term*> earlier;
    for_leaves(root, [&](term& each) {
        const leaf_facts& own = facts[earlier.size()];
        earlier.push_back(&each);
        each.axes &= ~own.still_axes;
        if (!each.is_local) identifiers.share(each, *earlier[own.same_as]);
    });
    return identifiers;
}

}  // namespace weft::detail::opencl
