#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/record.hpp>
#include <weft/detail/runtime/footprint.hpp>

#include <algorithm>

// Whether a kernel may overwrite what it, or one that shares its launch, has yet to read.

namespace weft::detail {

/// The elements that a load may touch. A gather counts as reading its whole axis.
inline footprint footprint_of(const operand& load) {
    return {load.offset, {load.dimensions, load.type->rank + load.type->gathers}, 1};
}

/// Whether a load can reach every element between its first and its last.
inline bool fills_its_span(const operand& load) {
    const footprint area = footprint_of(load);
    int64_t count = 1;
    for (const dimension& along : area.dimensions) count *= along.stride == 0 ? 1 : along.extent;
    const interval span = reach(area);
    return count == span.last - span.first + 1;
}

/// Of a kernel that has one.
inline operand& target_in(const kernel& work) {
    return *std::find_if(work.operands.begin(), work.operands.end(),
                         [](const operand& each) { return each.is(role::target); });
}

/// Whether two loads may share memory.
bool collide(const operand& a, const operand& b);

/// Whether a kernel reads any of what is stored in `target`.
bool reads_from(const kernel& work, const operand& target);

/// Points a kernel's target at where `copy` would move it. False, with nothing changed, if that copy also
/// broadcasts, or overwrites what the kernel reads.
bool writes_through(kernel& work, const kernel& copy);

/// Whether its results would depend on the order in which it visits its positions.
bool overlaps_itself(const kernel& work);

/// Whether running two kernels position by position could differ from running one after the other.
bool depends_across_positions(const kernel& earlier, const kernel& later);

#if WEFT_DEFINITIONS

/// Whether each element is shared only at one position of the domain, as in `x += y`. `b`'s buffer starts
/// `distance` bytes after `a`'s.
inline bool in_step(const operand& a, const operand& b, int64_t distance) {
    bool same = a.type->gathers + b.type->gathers == 0 && a.type->element == b.type->element &&
                (a.offset - b.offset) * a.element_bytes() == distance;
    for (std::size_t axis = 0; same && axis != larger(a.type->rank, b.type->rank); ++axis)
        same = a.stride(axis) == b.stride(axis);
    return same;
}

[[gnu::noinline]] inline bool collide_in_one_buffer(const operand& a, const operand& b,
                                                    bool in_step_is_fine) {
    const auto distance = a.storage->distance_to(*b.storage);
    if (!distance || (in_step_is_fine && in_step(a, b, *distance))) return false;
    return may_intersect(
        {a.offset * a.element_bytes(), footprint_of(a).dimensions, a.element_bytes()},
        {b.offset * b.element_bytes() + *distance, footprint_of(b).dimensions, b.element_bytes()});
}

/// Separate arrays are the usual case, and cost no call.
inline bool collide(const operand& a, const operand& b, bool in_step_is_fine) {
    return (a.storage == b.storage || !a.storage->is_pooled() || !b.storage->is_pooled()) &&
           collide_in_one_buffer(a, b, in_step_is_fine);
}

inline bool is_read(const operand& each) { return each.is_load() && !each.is(role::target); }

/// Whether `writer` could overwrite an element before `reader` has read it. Totals are stored last of all,
/// and a scatter's indices are read only after its statement's earlier stores.
inline bool overwrites_early(const kernel& writer, const kernel& reader) {
    for (const operand& target : writer.operands) {
        if (!target.is(role::target) || target.is(role::total)) continue;
        for (const operand& each : reader.operands) {
            if (is_read(each) && collide(each, target, !each.is(role::elsewhere | role::target_index)))
                return true;
        }
    }
    return false;
}

inline bool writes_collide(const kernel& first, const kernel& second) {
    for (const operand& a : first.operands) {
        if (!a.is(role::target)) continue;
        for (const operand& b : second.operands) {
            if (b.is(role::target) && &a != &b && collide(a, b, !a.is(role::total) && !b.is(role::total)))
                return true;
        }
    }
    return false;
}

WEFT_OUT_OF_LINE bool collide(const operand& a, const operand& b) { return collide(a, b, false); }

WEFT_OUT_OF_LINE bool reads_from(const kernel& work, const operand& target) {
    for (const operand& each : work.operands) {
        if (is_read(each) && collide(each, target, false)) return true;
    }
    return false;
}

WEFT_OUT_OF_LINE bool writes_through(kernel& work, const kernel& copy) {
    operand& written = work.operands.back();
    const operand& read = copy.operands.front();
    const operand& target = copy.operands.back();
    if (copy.positions() != written.elements() || copy.positions() == 0 || reads_from(work, target))
        return false;
    for (dimension& along : written.axes()) {
        for (std::size_t axis = 0; axis != copy.rank() && along.stride != 0; ++axis) {
            if (read.stride(axis) != along.stride) continue;
            along.stride = target.stride(axis);
            break;
        }
    }
    written = {written.type, target.storage, target.offset, written.dimensions, target.why};
    return true;
}

/// The usual case, in one pass: the last operand is the only target, and has a buffer of weft's to itself.
inline bool writes_apart(const kernel& work) {
    if (work.operands.empty()) return true;
    const operand& last = work.operands.back();
    for (const operand& each : work.operands.first(work.operands.size() - 1)) {
        if (each.is(role::target) || each.storage == last.storage ||
            (each.is_load() && !each.storage->is_pooled()))
            return false;
    }
    return !last.is_load() || last.storage->is_pooled();
}

WEFT_OUT_OF_LINE bool overlaps_itself(const kernel& work) {
    if (writes_apart(work)) return false;
    return overwrites_early(work, work) || writes_collide(work, work);
}

WEFT_OUT_OF_LINE bool depends_across_positions(const kernel& earlier, const kernel& later) {
    for (const operand& target : earlier.operands) {
        if (!target.is(role::target)) continue;
        for (const operand& each : later.operands) {
            // What is the same along a line is loaded before any of the line is stored.
            const bool is_loaded_early = target.type->rank > 0 && !each.type->varies_along_lines;
            const bool in_step_is_fine =
                !target.is(role::total) && !each.is(role::elsewhere) && !is_loaded_early;
            if (is_read(each) && collide(each, target, in_step_is_fine)) return true;
        }
    }
    return overwrites_early(later, earlier) || writes_collide(earlier, later);
}

#endif

}  // namespace weft::detail
