#pragma once

#include <weft/detail/mpi/fetch.hpp>

// Running totals along the divided axis. Each process starts from the total of the blocks before its own.

namespace weft::detail::mpi {

/// Combines the total of all earlier blocks into the first of a process's rows, which are packed at the start
/// of `terms`. `block_total` holds that of its own.
inline void carry_into_block(evaluation& run, const total_type& type, int64_t count,
                             const buffer& block_total, const buffer& terms, bool has_rows) {
    const int64_t bytes = count * type.bytes;
    run.settle();
    if (run.dry() != nullptr) return run.note(text("exclusive scan: ", bytes, " bytes"));
    std::vector<std::byte> row;
    run.attempt([&] {
        row = zeros_on_host<std::byte>(static_cast<std::size_t>(bytes));
        if (has_rows) run.own.download(row.data(), block_total, 0, bytes);
    });
    total_batch batch;
    batch.add(run.processes, {&type, count, 0, nullptr, 0}, row.data(), has_rows ? 1 : 0);
    const std::byte* const earlier = batch.of_earlier_processes(run.processes);
    if (earlier == nullptr || !has_rows) return;
    run.attempt([&] {
        [[maybe_unused]] const keeping_subnormals scope;
        run.own.download(row.data(), terms, 0, bytes);
        type.combine(earlier, row.data(), count);
        run.own.upload(terms, row.data(), 0, bytes);
    });
}

template <class Run, scans_across Scan>
auto scanned_across(Run& run, const Scan& whole) {
    using op = typename Scan::op_type;
    using T = typename child_type<0, Scan>::value_type;
    constexpr std::size_t axis = op::along;
    const auto& given = child<0>(whole);
    const division rows = for_new_array(choose_domain(mpi::uses_in(given), mpi::positions_of(given)));
    const auto terms = mpi::own_rows(mpi::stored_along<axis>(run, given, rows));
    auto result = run.template divided_temporary<typename Scan::value_type, axis>(whole.shape, rows);

    const auto total = make_axis_reduce<axis, typename op::operation>(terms);
    const auto block_total = run.template replicated_temporary<T>(total.shape);
    run.run_here([&] { return hana::make_basic_tuple(detail::assignment(total, block_total)); });
    carry_into_block(run, total_type_of<typename op::operation, keep_total, in_kernel<T>, in_kernel<T>>,
                     element_count(total.shape), *block_total.op.storage, *terms.op.storage,
                     extent_of(terms.shape, axis) > 0);
    run.run_here([&] {
        return hana::make_basic_tuple(detail::assignment(
            make_scan<typename op::operation, typename op::finish>(terms, axis), mpi::own_rows(result)));
    });
    run.doubt();
    return result;
}

}  // namespace weft::detail::mpi
