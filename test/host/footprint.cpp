#include <weft/detail/runtime/footprint.hpp>

#include <array>
#include <bitset>
#include <vector>

#include "support/catch.hpp"

using weft::detail::dimension;

namespace {

struct area {
    std::int64_t offset;
    std::array<dimension, 2> dimensions;
    std::bitset<128> elements;
};

std::vector<area> small_areas() {
    std::vector<area> areas;
    for (const std::int64_t offset : {40, 41, 42, 44, 47}) {
        for (const dimension outer : {dimension{0, 1}, {6, 3}, {-6, 2}, {12, 3}, {5, 0}}) {
            for (const dimension inner : {dimension{0, 4}, {1, 2}, {-1, 3}, {2, 3}, {3, 2}, {4, 4}}) {
                area next{offset, {outer, inner}, {}};
                for (std::int64_t i = 0; i < outer.extent * inner.extent; ++i) {
                    next.elements.set(static_cast<std::size_t>(offset + i / inner.extent * outer.stride +
                                                               i % inner.extent * inner.stride));
                }
                areas.push_back(next);
            }
        }
    }
    return areas;
}

}  // namespace

TEST_CASE("footprints that share an element are never called disjoint, and most others are") {
    const std::vector<area> areas = small_areas();
    int missed = 0;
    int disjoint = 0;
    int proved = 0;
    for (const area& a : areas) {
        for (const area& b : areas) {
            const bool share = (a.elements & b.elements).any();
            const bool may = weft::detail::may_intersect({a.offset, a.dimensions}, {b.offset, b.dimensions});
            missed += share && !may ? 1 : 0;
            disjoint += share ? 0 : 1;
            proved += may ? 0 : 1;
        }
    }
    CHECK(missed == 0);
    CHECK(proved > disjoint * 8 / 10);
}
