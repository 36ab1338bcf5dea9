#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/record.hpp>
#include <weft/detail/runtime/memory/index_fault.hpp>

#include <cstdint>
#include <limits>

#if WEFT_DEFINITIONS
#include <weft/backends/kokkos/cpu/write_combining.hpp>
#include <weft/detail/runtime/layout.hpp>

#include <bit>
#endif

namespace weft::detail::kokkos {

class element_bins;

/// How a kernel treats memory, given the sizes of its whole operands.
struct memory_habits {
    bool streams = false;               ///< it stores past the cache
    bool may_repeat = false;            ///< visiting a position twice changes nothing
    bool gathers_far = false;           ///< it gathers or scatters lines that the hardware cannot foresee
    bool gathers_far_elements = false;  ///< it gathers single elements from more than the cache holds
    std::uint64_t from_memory = 0;      ///< a bit for each operand that it reads from there, without a gather
};

/// Consecutive positions of a kernel, which may start and end in the middle of a line.
struct element_range {
    int64_t first;
    int64_t count;
    bool is_contiguous;  ///< checking each stride would take as long as the work
    memory_habits habits;
    index_fault* faults;
    int64_t next_slab = 0;           ///< how many elements further on its operands' next slab lies
    int64_t next_row = 0;            ///< see `bytes_to_next_row`
    element_bins* bins = nullptr;    ///< if given, they take a scatter's elements in place of its target
    std::uintptr_t first_owned = 0;  ///< of a scatter's elements, it writes only those in these bytes
    std::uintptr_t bytes_owned = std::numeric_limits<std::uintptr_t>::max();
};

using element_loops = void (*)(const kernel&, const element_range&, void* room_for_totals);

/// Results that are too many for the cache, and are not among the operands, are stored past it. This needs
/// the operands' extents, so it comes before the loops are ordered.
memory_habits habits_of(const kernel& work);

#if WEFT_DEFINITIONS

/// Where each line gathers or scatters most elements of its own row of a large array, how far ahead to ask
/// for a later row. Otherwise 0. The loops are in order.
inline int64_t bytes_to_next_row(const kernel& work) {
    int64_t found = 0;
    for (const operand& each : work.operands) {
        if (!each.is_load() || !each.type->gathers_elements) continue;
        const int64_t pitch = each.stride(1) * each.element_bytes();
        const int64_t taken = work.extent(0) * each.element_bytes();
        if (pitch <= 0 || pitch > 2 * taken || taken > 2 * pitch ||
            pitch > static_cast<int64_t>(caches().cached_bytes) ||
            work.positions() * each.element_bytes() <= static_cast<int64_t>(caches().last_cache_bytes))
            return 0;
        found = larger(found, pitch * divide_up(prefetched_bytes / 2, pitch));
    }
    return found;
}

inline bool gathers_beyond(const operand& each, int64_t bytes) {
    const auto gathers = each.gathers();
    return each.is_load() && std::any_of(gathers.begin(), gathers.end(), [&](const dimension& along) {
               return std::abs(along.stride) * along.extent * each.element_bytes() > bytes;
           });
}

WEFT_OUT_OF_LINE memory_habits habits_of(const kernel& work) {
    const int64_t count = work.positions();
    if (count == 0) return {};
    const int64_t results = work.is(kernel_kind::axis_reduction) ? count / work.extent(work.axis) : count;
    memory_habits habits{.may_repeat = !work.type->is_sequence && work.type->totals == 0};
    std::uint64_t bit = 1;
    for (const operand& each : work.operands) {
        if (each.is(role::target)) {
            habits.may_repeat = habits.may_repeat && !reads_from(work, each);
            habits.streams |= results >= caches().least_streamed_bytes / each.element_bytes();
        } else if (each.type->gathers == 0 &&
                   bytes_in_memory(each) > static_cast<int64_t>(caches().last_cache_bytes)) {
            habits.from_memory |= bit;
        }
        if (each.type->gathers_elements) {
            habits.gathers_far_elements |=
                gathers_beyond(each, static_cast<int64_t>(caches().last_cache_bytes));
        } else {
            habits.gathers_far |= gathers_beyond(each, farthest_near_gather);
        }
        bit <<= 1U;
    }
    // Where arithmetic is the limit, stores past the cache only slow it. So does a buffer among many loads.
    habits.streams &= habits.may_repeat && !work.type->is_compute_bound;
    if (habits.streams && std::popcount(habits.from_memory) > most_loads_beside_buffer)
        habits.streams = !combines_writes(work);
    if (work.type->scatters) {
        const operand& target = target_in(work);
        habits.streams &= !target.is(role::added_to) && !work.type->folds && stores_registers(work, target) &&
                          may_stream_to(work, target);
        habits.may_repeat = false;
    }
    return habits;
}

#endif

}  // namespace weft::detail::kokkos
