#pragma once

#include <weft/backends/kokkos/cpu/tuning.hpp>

namespace weft::detail::kokkos {

/// An order for the packs of a reduction's terms: each step takes one from each of several runs. One core
/// draws more from memory that way, unless the runs are short, and those are taken in order.
struct side_by_side {
    static constexpr int runs = 4;

    side_by_side(int64_t length, int64_t pack)
        : covered(length - length % (runs * pack)),
          apart(length >= least_packs_apart * pack ? covered / runs : pack),
          step(apart == pack ? runs * pack : pack),
          end(apart == pack ? covered : apart) {}

    int64_t covered;  ///< how many terms it takes, from the first on
    int64_t apart;
    int64_t step;
    int64_t end;  ///< of the first run
};

}  // namespace weft::detail::kokkos
