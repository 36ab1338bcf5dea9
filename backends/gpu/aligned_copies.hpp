#pragma once

#include <weft/backends/gpu/variant.hpp>
#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/core/statistics.hpp>
#include <weft/detail/graph/leaf.hpp>
#include <weft/detail/runtime/memory/engine.hpp>
#include <weft/detail/sparse/routine.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

// A reduction along an axis takes packs only if all its operands allow them. Where only small ones do not,
// such as weights at an odd offset, it reads copies of those.

namespace weft::detail {

inline constexpr std::size_t most_copied_axes = 4;

// clang-format off
/// Copies strided elements of `size` bytes into row-major order. Strides count bytes.
template <class Index>
struct copy_in_order : routine {
    WEFT_ROUTINE(copy_in_order,
    WEFT_SHARED void run(share own, WEFT_IN(uint8_t) from, WEFT_OUT(uint8_t) to, int64_t size,
                         int64_t extent0, int64_t extent1, int64_t extent2,
                         int64_t stride0, int64_t stride1, int64_t stride2, int64_t stride3) {
        for (int64_t item = own.first; item < own.last; ++item) {
            const Index line = (Index)item / (Index)extent0;
            const Index plane = line / (Index)extent1;
            const Index block = plane / (Index)extent2;
            const int64_t place = (item - line * extent0) * stride0 + (line - plane * extent1) * stride1 +
                                  (plane - block * extent2) * stride2 + block * stride3;
            for (int64_t part = 0; part < size; ++part) to[item * size + part] = from[place + part];
        }
    })
};
// clang-format on

inline bool refuses_packs(const kernel& work, operand& each, int pack) {
    kernel alone = work;
    alone.operands = {&each, 1};
    return !allows_packs(alone, pack);
}

inline int64_t elements_read(const kernel& work, const operand& each) {
    int64_t count = 1;
    for (std::size_t axis = 0; axis != work.rank(); ++axis)
        count *= each.stride(axis) == 0 ? 1 : work.extent(axis);
    return count;
}

/// The pack that copies would give a reduction whose loops are in order, or else 1.
inline int pack_with_copies(const kernel& work, const team_variant& plain) {
    const int pack = team_pack(*work.type, work.rank());
    if (plain.pack > 1 || plain.boxed || plain.solo || work.positions() < least_terms_for_copies() ||
        work.extent(0) % pack != 0 || work.rank() > most_copied_axes || reads_pairs_of_lines(work))
        return 1;
    const int64_t most = smaller(work.positions() / terms_for_copied_element, most_positions_in_launch());
    const auto is_ready = [&](operand& each) {
        return !refuses_packs(work, each, pack) ||
               (each.type->gathers == 0 && elements_read(work, each) <= most);
    };
    return std::all_of(work.operands.begin(), work.operands.end(), is_ready) ? pack : 1;
}

/// Calls `use()` while each operand that refuses this pack is replaced by a copy.
template <class B>
void with_aligned_copies(const kernel& work, int pack, function_ref<void()> use) {
    const auto found = std::find_if(work.operands.begin(), work.operands.end(), [&](operand& each) {
        return pack > 1 && refuses_packs(work, each, pack);
    });
    if (found == work.operands.end()) return use();

    const operand given = *found;
    const int64_t size = given.element_bytes();
    std::array<dimension, most_copied_axes> in_order{};
    int64_t count = 1;
    for (std::size_t axis = 0; axis != most_copied_axes; ++axis) {
        in_order[axis] = given.stride(axis) == 0 ? dimension{0, 1} : dimension{count, work.extent(axis)};
        count *= in_order[axis].extent;
    }
    const buffer copy(engine<B>::memory(), static_cast<std::size_t>(count * size));
    const shape_of_rank<1> bytes{count * size};
    auto from = make_load<std::uint8_t>(*given.storage, bytes);
    from.op.address.offset = given.offset * size;
    // Unlike `run_routine`, this leaves a pending error in the operand to pass on to the result.
    engine<B>::template run<copy_in_order<int>>(count, from, make_load<std::uint8_t>(copy, bytes), size,
                                                in_order[0].extent, in_order[1].extent, in_order[2].extent,
                                                given.stride(0) * size, given.stride(1) * size,
                                                given.stride(2) * size, given.stride(3) * size);
    ++counters<B>().launches;

    *found = {given.type, &copy, 0, in_order.data(), given.why};
    with_aligned_copies<B>(work, pack, use);
    *found = given;
}

}  // namespace weft::detail
