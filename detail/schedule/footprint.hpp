#pragma once

#include <weft/detail/core/integer.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>

namespace weft::detail {

struct dimension {
    int64_t stride = 0;
    int64_t extent = 1;
};

/// The elements of a buffer that an operand may touch: offset plus any multiples of the strides.
struct footprint {
    int64_t offset = 0;
    std::span<const dimension> dimensions;
};

struct interval {
    int64_t first = 0;
    int64_t last = 0;
};

/// The range that a footprint covers, ignoring the dimensions that step by multiples of `period` (if any).
inline interval reach(const footprint& area, int64_t period) {
    interval range{area.offset, area.offset};
    for (const auto [stride, extent] : area.dimensions) {
        if (period != 0 && stride % period == 0) continue;
        (stride < 0 ? range.first : range.last) += stride * (extent - 1);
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

/// False only if the two share no element.
inline bool may_intersect(const footprint& a, const footprint& b) {
    const auto is_empty = [](const footprint& area) {
        return std::any_of(area.dimensions.begin(), area.dimensions.end(),
                           [](const dimension& along) { return along.extent == 0; });
    };
    if (is_empty(a) || is_empty(b)) return false;

    const interval first = reach(a, 0);
    const interval second = reach(b, 0);
    if (first.last < second.first || second.last < first.first) return false;

    for (const dimension& ours : a.dimensions) {
        for (const dimension& theirs : b.dimensions) {
            const int64_t period = std::gcd(ours.stride, theirs.stride);
            if (period > 1 && interleave(a, b, period)) return false;
        }
    }
    return true;
}

}  // namespace weft::detail
