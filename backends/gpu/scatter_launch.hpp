#pragma once

#include <weft/backends/gpu/launcher.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/runtime/faults.hpp>
#include <weft/detail/runtime/memory/scratch.hpp>

#include <algorithm>
#include <optional>

// The launches of large scatters of single elements: see scatter_grid.hpp.

namespace weft::detail {

/// For `lines` of this length, along the kernel's innermost axis.
inline scatter_grid make_scatter_grid(const kernel& work, int64_t lines, int64_t length, int rounds = 1) {
    scatter_grid grid;
    grid.items = static_cast<std::uint32_t>(lines * length);
    grid.rounds = static_cast<std::uint32_t>(rounds);
    grid.pieces = divisor::of(divide_up(lines * length, int64_t{rounds} * elements_side_by_side * team_size));
    for (std::size_t axis = 0; axis != work.rank(); ++axis)
        grid.bases[axis] = divisor::of(axis == 0 ? length : work.extent(axis));
    return grid;
}

/// For a kernel that `may_take_inverse`, before its loops are ordered.
inline bool suits_inverse(const kernel& work) {
    const operand& target = target_in(work);
    const dimension places = target.gathers()[0];
    if (work.positions() < least_reordered_scatter() || target.stride(0) != 0) return false;
    const int64_t lines = work.positions() / work.extent(0);
    for (const operand& each : work.operands) {
        for (std::size_t axis = 1; axis != work.rank(); ++axis) {
            if (each.is(role::target_index) && each.stride(axis) != 0) return false;
        }
    }
    return lines >= least_lines_for_inverse && std::abs(places.stride) <= 2 &&
           places.extent <= 2 * work.extent(0) && places.extent <= most_positions_in_launch() / lines &&
           places.extent * target.element_bytes() >= least_inverted_line_bytes && !reads_across_lines(work) &&
           fits_one_launch(work);
}

/// False if there is no room for the inverse, which the scatter can do without.
template <class B>
bool launched_through_inverse(const kernel& work, const team_launcher& launcher) {
    const int64_t places = target_in(work).gathers()[0].extent;
    const int64_t bytes = places * int64_t{sizeof(std::uint32_t)};
    std::optional<scratch<B>> inverse;
    try {
        inverse.emplace(bytes);
    } catch (const memory_error&) {
        return false;
    }
    engine<B>::clear(inverse->storage(), static_cast<std::size_t>(bytes));
    const auto start = [&](const scatter_grid& grid, bool stores) {
        launcher.scatter(grid, counted<B>({.teams = grid.pieces.value,
                                           .faults = fault_log<B>::slot_for(work),
                                           .totals = inverse->storage().handle(),
                                           .stores = stores}));
    };
    start(make_scatter_grid(work, 1, work.extent(0)), false);
    const int64_t lines = work.positions() / work.extent(0);
    const auto rounds =
        std::clamp<int64_t>(lines * places / least_reordered_scatter(), 1, most_rounds_through_inverse);
    start(make_scatter_grid(work, lines, places, static_cast<int>(rounds)), true);
    return true;
}

/// How many windows suit a scatter's target. With 1, it is an ordinary launch.
inline int64_t windows_for(const kernel& work, std::size_t cache_bytes) {
    if (cache_bytes == 0 || work.positions() < least_reordered_scatter() || work.type->is_compute_bound)
        return 1;
    const operand& target = target_in(work);
    const auto [first, last] = reach(footprint_of(target));
    const int64_t bytes = (last - first + 1) * target.element_bytes();
    const int64_t window = static_cast<int64_t>(cache_bytes) / windows_in_cache;
    // A stride moves the stores along in order, and few stores would not meet in any sector.
    for (const dimension& along : target.axes()) {
        if (along.stride != 0) return 1;
    }
    if (bytes <= 2 * window || work.positions() < bytes / 16 || !fits_one_launch(work)) return 1;

    int64_t read = 0;  // for each position
    for (const operand& each : work.operands) {
        if (each.is(role::target)) continue;
        if (each.type->gathers > 0) return 1;
        read += bytes_in_memory(each) / work.positions();
    }
    const int64_t windows = divide_up(bytes, window);
    return windows * larger<int64_t>(read, 4) <= most_bytes_read_for_windows ? windows : 1;
}

template <class B>
bool launched_in_windows(const kernel& work, const team_launcher& launcher) {
    const int64_t windows = windows_for(work, launcher.cache_bytes());
    if (windows == 1) return false;
    scatter_grid grid =
        make_scatter_grid(work, work.positions() / work.extent(0), work.extent(0), rounds_in_window);
    const auto [first, last] = reach(footprint_of(target_in(work)));
    grid.windows = static_cast<std::uint32_t>(windows);
    grid.first = first;
    grid.window = divide_up(last - first + 1, windows);
    launcher.scatter(
        grid, counted<B>({.teams = windows * grid.pieces.value, .faults = fault_log<B>::slot_for(work)}));
    return true;
}

}  // namespace weft::detail
