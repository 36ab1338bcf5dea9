#pragma once

#include <weft/detail/kernel/bind.hpp>
#include <weft/detail/runtime/aliasing.hpp>
#include <weft/detail/sparse/fold_repeats.hpp>
#include <weft/detail/sparse/listed_over.hpp>

// A scatter that `folds`, on a device with many threads. Atomic operations would keep no order, and their
// retries take time in the square of the repeats. So a stable sort brings each element's repeats together.

namespace weft::detail {

template <class B, folds Statement>
void fold_by_sorting(const Statement& work) {
    using T = typename child_type<0, Statement>::value_type;
    using steps =
        stored_steps<typename Statement::op_type::operation, typename child_type<1, Statement>::value_type>;
    const auto& target = target_of(work);
    const auto [first, last] = reach(footprint_of(bound_load(target)));
    auto places = detail::addresses_of(target);
    places.op.address.offset -= first;

    const auto by_place = sorted<B>(listed_over<B, int64_t>(work.shape, places), last - first + 1);
    const auto operands = listed_over<B, T>(work.shape, source_of(work));
    const auto values = listed_over<B, T>(work.shape, target);
    const int64_t count = element_count(work.shape);
    run_routine<B, fold_repeats<int64_t, in_kernel<T>, steps>>(count, by_place.keys, by_place.order, count,
                                                               operands, values);
    launch_on<engine<B>>(make_write(write<>{}, make_load<T>(*values.op.storage, work.shape), target));
}

}  // namespace weft::detail
