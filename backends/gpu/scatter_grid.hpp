#pragma once

#include <weft/backends/gpu/divisor.hpp>
#include <weft/backends/gpu/tuning.hpp>
#include <weft/detail/graph/axes.hpp>
#include <weft/detail/kernel/traits.hpp>

// A store of one scattered element fills part of a sector, which the memory must read first, and even in the
// cache it takes several times as long as a scattered load. Large scatters of elements avoid that in two
// ways.
//
// Where many lines share their indices, a first launch finds the inverse: for each place in a line, a column
// that goes there. The second takes the places in order, and gathers their values.
//
// A target that no cache holds is divided into windows. The domain is visited once for each, and stores only
// what falls into it, so that a sector's stores meet in the cache.

namespace weft::detail {

template <class Statement>
concept scatters_elements =
    scatters<Statement> && !folds<Statement> && !has_product<Statement> && !walks_axis<Statement> &&
    !is_opaque<Statement> && Statement::rank <= most_slab_rank && gathers_elements<child_type<1, Statement>>;

template <class Statement>
concept may_take_inverse = scatters_elements<Statement> && !Statement::op_type::adds &&
                           (Statement::rank > 1) && child_type<1, Statement>::arity == 1;

/// The cuda and opencl skeletons take this as a kernel argument.
struct scatter_grid {
    std::uint32_t items = 0;  ///< positions, places or columns
    std::uint32_t windows = 1;
    divisor pieces;                 ///< the teams of each window
    divisor bases[most_slab_rank];  ///< of an item's number, from the innermost axis on
    std::uint32_t rounds = 1;       ///< in each, a thread takes `elements_side_by_side` items
    int64_t first = 0;              ///< the target's lowest element, in its buffer
    int64_t window = 0;             ///< in elements
};

}  // namespace weft::detail
