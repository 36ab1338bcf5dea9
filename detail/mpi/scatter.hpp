#pragma once

#include <weft/detail/mpi/early_work.hpp>

// `x(ids, all) = e` and its updates. Each process scatters into a list of the rows that it names, which then
// go to their owners. No owner writes until every index has been checked.

namespace weft::detail::mpi {

template <class Run, scatters_across Write>
void scatter_across(Run& run, const Write& given) {
    using combine = typename Write::op_type::operation;
    using V = typename child_type<0, Write>::value_type;
    early_work early(run);
    const auto value = early.value(source_of(given));
    const auto target = early.target(target_of(given));
    const auto array = mpi::rows_behind(target);
    constexpr std::size_t axis = decltype(array.op)::divided_axis;

    // Additions take any order, so repeats are added before they travel. Other updates keep theirs.
    constexpr bool adds = Write::op_type::adds;
    const auto ids = mpi::without_repeats<axis>(child<1>(target));
    array_uses used = mpi::uses_in(detail::assignment(value, target));
    for (array_use& each : used) each.is_target = false;
    const division domain = for_new_array(choose_domain(used, extent_of(target.shape, axis)));
    require_matrices_in_place(used, domain);
    const auto places = mpi::stored_along<axis>(run, ids, domain);
    const int64_t count = element_count(mpi::own_rows(places).shape);
    note_by_index(run, "scatter", count, row_elements<axis>(array.shape) * int64_t{sizeof(V)});
    const row_requests requests = list_indices(run, *places.op.storage, count, array.op.rows, folds<Write>);

    const message_room room = room_for_listed<V, axis>(run, requests, array.shape);
    const auto rows = room.as_rows<V, axis>(with_extent<axis>(array.shape, requests.listed));
    if constexpr (adds) run.move(make_constant(V{}), rows);
    const auto at_places = make_node<V>(
        gathering_one_axis<decltype(rows)::rank - 1 - axis>(std::make_index_sequence<decltype(rows)::rank>{}),
        target.shape, rows, mpi::as_index<1U << axis>(places, target.shape, requests.listed));
    const auto work = detail::assignment<std::conditional_t<adds, combine, void>>(value, at_places);
    mpi::run_in_pieces(
        run, domain, false,
        make_node<nothing>(private_write<decltype(work.op), axis>{}, work.shape, source_of(work), at_places));
    mpi::push_rows<combine, V>(run, requests, room, array, "scatter");
}

}  // namespace weft::detail::mpi
