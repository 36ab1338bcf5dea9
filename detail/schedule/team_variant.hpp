#pragma once

#include <weft/detail/schedule/arrange.hpp>
#include <weft/detail/schedule/kernel.hpp>
#include <weft/detail/schedule/layout.hpp>
#include <weft/detail/schedule/team_grid.hpp>

// Which form of a kernel suits its operands, on a device that runs teams of threads.

namespace weft::detail {

/// The choices that change a kernel's code.
struct team_variant {
    int pack = 1;
    bool tiled = false;
    bool spaced = false;   ///< see `shape_of_tiles`
    bool solo = false;     ///< see solo_grid.hpp
    bool guarded = false;  ///< see `fault_record`; only generated code depends on it
};

template <class Kernel>
inline constexpr int team_pack =
    scans<Kernel> || multiplies_dense<Kernel> ? 1 : pack_length<Kernel>(team_pack_bytes);

/// Packs are 16 bytes' worth if the operands allow it, and otherwise one element.
template <class Kernel>
team_variant choose_variant(const Kernel& work) {
    constexpr int pack = team_pack<Kernel>;
    if constexpr (has_product<Kernel> || !works_by_position<Kernel>) {
        // These skeletons have no way to finish a line's last few elements.
        return {extent_of(work.shape, 0) % pack == 0 && allows_packs(work, pack) ? pack : 1};
    } else {
        if constexpr (Kernel::rank > 1) {
            if (wants_tiles(work)) return {pack, true, !allows_packs(work, 2 * pack, true)};
        }
        const bool suits_lines =
            !has_contiguous_packs(Kernel::rank, total_count<Kernel> > 0) || has_contiguous_lines(work);
        return {suits_lines && allows_packs(work, pack) ? pack : 1};
    }
}

template <template <class> class Launcher, class Kernel>
team_variant variant_for(const Kernel& work) {
    team_variant variant = detail::choose_variant(work);
    if constexpr (requires { Launcher<Kernel>::works_solo(); }) variant.solo = Launcher<Kernel>::works_solo();
    return variant;
}

/// A kernel as it is launched.
template <class Kernel>
Kernel for_launch(const Kernel& work) {
    if constexpr (has_product<Kernel> || multiplies_dense<Kernel>) {
        return work;
    } else {
        return detail::arranged(work);
    }
}

}  // namespace weft::detail
