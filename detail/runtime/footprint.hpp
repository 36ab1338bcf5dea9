#pragma once

#include <weft/detail/core/compiled.hpp>
#include <weft/detail/kernel/record.hpp>

#include <span>

#if WEFT_DEFINITIONS
#include <numeric>
#endif

namespace weft::detail {

/// The part of a buffer that an operand may touch: `offset` plus any multiples of the strides.
struct footprint {
    int64_t offset = 0;
    std::span<const dimension> dimensions;
    int64_t width = 1;  ///< of an element, in the unit of `offset`
};

struct interval {
    int64_t first = 0;
    int64_t last = 0;
};

/// The range that a footprint covers, ignoring the dimensions that step by multiples of `period` (if any).
interval reach(const footprint& area, int64_t period = 0);

/// False only if the two share no element.
bool may_intersect(const footprint& a, const footprint& b);

#if WEFT_DEFINITIONS

WEFT_OUT_OF_LINE interval reach(const footprint& area, int64_t period) {
    interval range{area.offset, area.offset + area.width - 1};
    for (const auto [stride, extent] : area.dimensions) {
        if (period != 0 && stride * area.width % period == 0) continue;
        (stride < 0 ? range.first : range.last) += stride * area.width * (extent - 1);
    }
    return range;
}

/// Whether two footprints keep to different parts of each period, as blocks of a matrix's columns do.
inline bool interleave(const footprint& a, const footprint& b, int64_t period) {
    const interval first = reach(a, period);
    const interval second = reach(b, period);
    const int64_t gap = ((second.first - first.first) % period + period) % period;
    return gap > first.last - first.first && gap + (second.last - second.first) < period;
}

WEFT_OUT_OF_LINE bool may_intersect(const footprint& a, const footprint& b) {
    for (const footprint* area : {&a, &b}) {
        for (const dimension& along : area->dimensions) {
            if (along.extent == 0) return false;
        }
    }
    const interval first = reach(a);
    const interval second = reach(b);
    if (first.last < second.first || second.last < first.first) return false;

    for (const dimension& ours : a.dimensions) {
        for (const dimension& theirs : b.dimensions) {
            const int64_t period = std::gcd(ours.stride * a.width, theirs.stride * b.width);
            if (period > 1 && interleave(a, b, period)) return false;
        }
    }
    return true;
}

#endif

}  // namespace weft::detail
