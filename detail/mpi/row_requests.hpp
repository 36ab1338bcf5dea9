#pragma once

#include <weft/detail/frontend/subscript.hpp>
#include <weft/detail/mpi/exchange.hpp>
#include <weft/detail/mpi/row_lists.hpp>

#include <vector>

// Rows that each process lists, on their way from their owners or back to them. Gathers, scatters and the
// halos of sparse products all travel so.

namespace weft::detail::mpi {

struct row_requests {
    struct with_peer {
        int peer;
        row_range places;
    };

    int64_t listed = 0;             ///< the rows in this process's list
    std::vector<with_peer> owners;  ///< of other processes' rows in it
    row_range own_listed;           ///< the places of its own
    buffer asked;                   ///< the rows of its block that are listed anywhere, process by process
    int64_t asked_count = 0;
    std::vector<with_peer> askers;
    row_range own_asked;
    int64_t most = 0;  ///< rows that any process lists, or is asked for

    [[nodiscard]] load_node<int64_t, 1> asked_rows(row_range places) const {
        return rows_of<0>(make_load<int64_t>(asked, shape_of_rank<1>{asked_count}), window_of(places));
    }
};

/// Tells the owners which of their rows this process lists. It throws on all if any process has failed.
inline row_requests request_rows(const device& own, const row_list& rows, const division& holders) {
    communicator& processes = communicator::shared();
    const int self = processes.rank();
    row_requests plan;
    plan.listed = std::ssize(rows);
    std::vector<int64_t> counts;
    for (int peer = 0; peer != processes.size(); ++peer) {
        const row_range places = places_of(block_of(holders, peer), rows);
        counts.push_back(places.size());
        if (peer == self) plan.own_listed = places;
        if (peer != self && !places.is_empty()) plan.owners.push_back({peer, places});
    }
    counts = processes.swap_counts(counts);
    for (int peer = 0; peer != processes.size(); ++peer) {
        const row_range places{plan.asked_count, plan.asked_count + counts[static_cast<std::size_t>(peer)]};
        plan.asked_count = places.last;
        if (peer == self) plan.own_asked = places;
        if (peer != self && !places.is_empty()) plan.askers.push_back({peer, places});
    }

    constexpr int64_t bytes = sizeof(int64_t);
    row_list asked;
    processes.attempt([&] {
        asked.resize(static_cast<std::size_t>(plan.asked_count));
        plan.asked = own.allocate(plan.asked_count * bytes);
    });
    plan.most = processes.greatest(larger(plan.listed, plan.asked_count));
    messages posted;
    for (const auto& [peer, places] : plan.askers)
        posted.receive(peer, asked.data() + places.first, places.size() * bytes);
    for (const auto& [peer, places] : plan.owners)
        posted.send(peer, rows.data() + places.first, places.size() * bytes);
    std::copy_n(rows.data() + plan.own_listed.first, plan.own_listed.size(),
                asked.data() + plan.own_asked.first);
    posted.wait();
    const int64_t first = own_block(holders).first;
    for (int64_t& each : asked) each -= first;
    processes.attempt([&] { own.upload(plan.asked, asked.data(), 0, plan.asked_count * bytes); });
    return plan;
}

/// `source(rows)` along an axis, for rows that are known to be inside it.
template <std::size_t Axis, class Source, class Rows>
auto at_rows(const Source& source, const Rows& rows) {
    return detail::subscript_along<Axis>(source, make_gather<trust_index>(rows));
}

/// Gives the place where the listed rows of `source` will lie, once the exchange has run.
template <class Run, class T, std::size_t Rank, std::size_t Axis>
load_node<T, Rank> pull_rows(Run& run, exchange& traffic, const row_requests& plan,
                             const divided_node<T, Rank, Axis>& source) {
    const int64_t row_bytes = run.bytes_in(row_elements<Axis>(source.shape), sizeof(T));
    const int64_t skipped = plan.own_asked.size(), most = run.bytes_in(plan.most, row_bytes);
    const message_room in = run.room(run.bytes_in(plan.listed, row_bytes), most);
    const message_room out = run.room(run.bytes_in(plan.asked_count - skipped, row_bytes), most);
    const auto held = mpi::own_rows(source);
    const auto pack = [&](row_range asked, message_room into, int64_t first_row) {
        run.move(mpi::at_rows<Axis>(held, plan.asked_rows(asked)),
                 into.as_rows<T, Axis>(with_extent<Axis>(source.shape, asked.size()), first_row));
    };
    pack({0, plan.own_asked.first}, out, 0);
    pack({plan.own_asked.last, plan.asked_count}, out, plan.own_asked.first);
    pack(plan.own_asked, in, plan.own_listed.first);
    for (const auto& [peer, places] : plan.askers) {
        const int64_t first = places.first - (peer > run.processes.rank() ? skipped : 0);
        traffic.send(peer, out, first * row_bytes, places.size() * row_bytes);
    }
    for (const auto& [peer, places] : plan.owners)
        traffic.receive(peer, in, places.first * row_bytes, places.size() * row_bytes);
    return in.as_rows<T, Axis>(with_extent<Axis>(source.shape, plan.listed));
}

/// Room for a V in the place of each element of the listed rows.
template <class V, std::size_t Axis, std::size_t Rank>
message_room room_for_listed(evaluation& run, const row_requests& plan, const shape_of_rank<Rank>& shape) {
    const int64_t row_bytes = evaluation::bytes_in(row_elements<Axis>(shape), sizeof(V));
    return run.room(evaluation::bytes_in(plan.listed, row_bytes), evaluation::bytes_in(plan.most, row_bytes));
}

/// Takes what that room holds to the rows' owners, which combine it into `target` in the processes' order.
/// Nothing is written if any process has failed.
template <class Combine, class V, class Run, class T, std::size_t Rank, std::size_t Axis>
void push_rows(Run& run, const row_requests& plan, message_room listed,
               const divided_node<T, Rank, Axis>& target, std::string_view purpose) {
    const int64_t row_bytes = run.bytes_in(row_elements<Axis>(target.shape), sizeof(V));
    const message_room in =
        run.room(run.bytes_in(plan.asked_count, row_bytes), run.bytes_in(plan.most, row_bytes));
    const auto own_shape = with_extent<Axis>(target.shape, plan.own_asked.size());
    run.move(listed.as_rows<V, Axis>(own_shape, plan.own_listed.first),
             in.as_rows<V, Axis>(own_shape, plan.own_asked.first));
    exchange traffic(run);
    for (const auto& [peer, places] : plan.owners)
        traffic.send(peer, listed, places.first * row_bytes, places.size() * row_bytes);
    for (const auto& [peer, places] : plan.askers)
        traffic.receive(peer, in, places.first * row_bytes, places.size() * row_bytes);
    traffic.run(purpose);
    run.doubt();
    run.settle();
    run.template move<Combine>(
        in.as_rows<V, Axis>(with_extent<Axis>(target.shape, plan.asked_count)),
        mpi::at_rows<Axis>(mpi::own_rows(target), plan.asked_rows({0, plan.asked_count})));
}

}  // namespace weft::detail::mpi
