#pragma once

#include <weft/detail/core/shape.hpp>
#include <weft/detail/core/team.hpp>

// The scratch memory that whole reductions may need, on any back end.

namespace weft::detail {

/// The size of the largest accumulator, `scaled_total<double>`.
inline constexpr int64_t largest_total_bytes = 32;

/// The most teams, or blocks on `cpu`, that leave totals of an elementwise kernel: a tile has 64 elements or
/// more, and a thread of any other team takes two.
inline int64_t most_teams_for_totals(any_shape domain) {
    return divide_up(element_count(domain), domain.size() > 1 ? 64 : 2 * team_size);
}

/// The same for the kernel that combines those.
inline int64_t teams_to_combine(int64_t teams) {
    return teams > 2 * team_size ? divide_up(teams, 2 * team_size) : 0;
}

}  // namespace weft::detail
