#pragma once

#include <weft/detail/mpi/pieces.hpp>

#include <vector>

// Operands that are read at evenly spaced rows: slices, shifts, broadcast rows, and arrays that are divided
// differently from their statement. Every process can work out who needs what, so none has to ask.

namespace weft::detail::mpi {

/// A divided array, whatever its type.
struct row_source {
    const division& rows;
    const buffer* storage;
    int64_t offset;
    int64_t stride;
    int64_t row_elements;
    int64_t element_bytes;
    function_ref<void(window rows, message_room into, int64_t first_row)> pack;
};

/// Each position `i` of the domain in `span` reads row `start + step * i`.
struct even_run {
    row_range span;
    int64_t start;
    int64_t step;
};

/// The positions of `whole` but for those of `hole`, numbered from 0.
class rest_of {
public:
    rest_of(row_range whole, row_range hole)
        : before{whole.first, hole.is_empty() ? whole.last : hole.first},
          after{hole.is_empty() ? whole.last : hole.last, whole.last} {}

    [[nodiscard]] int64_t size() const { return before.size() + after.size(); }

    [[nodiscard]] int64_t place_of(int64_t position) const {
        return position < before.last ? position - before.first : before.size() + position - after.first;
    }

    row_range before;
    row_range after;
};

/// Adds the segments of one run, and the messages that fill them.
inline void fetch_run(evaluation& run, piece_plan& plan, const row_source& source, const even_run& reads,
                      std::vector<segment>& found) {
    const auto add = [&](const segment& more) {
        plan.cut(more.rows, more.is_received);
        if (!more.rows.is_empty()) found.push_back(more);
    };
    const auto add_own = [&](row_range rows) {
        add({rows, source.storage, source.offset + source.stride * (reads.start + reads.step * rows.first),
             source.stride * reads.step});
    };
    const division holders = source.rows.sliced(reads.start, reads.step, plan.domain.extent);
    // An empty operand of a join is read anywhere, as one zero.
    if (source.rows.extent == 0 || have_same_blocks(holders, plan.domain))
        return add_own(overlap(plan.block, reads.span));

    const auto wanted_by = [&](int process) { return overlap(block_of(plan.domain, process), reads.span); };
    const auto held_by = [&](int process) { return overlap(block_of(holders, process), reads.span); };
    const bool is_one_row = holders.step == 0;
    const auto rows_in = [&](int64_t positions) {
        return is_one_row ? smaller<int64_t>(positions, 1) : positions;
    };
    int64_t most = 0;
    for (int process = 0; process != run.processes.size(); ++process) {
        const row_range wanted = wanted_by(process), held = held_by(process);
        most = larger(most, rows_in(larger(wanted.size(), held.size()) - overlap(wanted, held).size()));
    }

    const int self = run.processes.rank();
    const row_range wanted = wanted_by(self), held = held_by(self), own = overlap(wanted, held);
    const rest_of incoming(wanted, own), outgoing(held, own);
    const int64_t row_bytes = evaluation::bytes_in(source.row_elements, source.element_bytes);
    const auto room_for = [&](const rest_of& rows) {
        return run.room(evaluation::bytes_in(rows_in(rows.size()), row_bytes),
                        evaluation::bytes_in(most, row_bytes));
    };
    const message_room in = room_for(incoming), out = room_for(outgoing);
    const auto place_in = [&](const rest_of& rows, row_range part) {
        return is_one_row ? 0 : rows.place_of(part.first);
    };

    add_own(own);
    for (const row_range part : {incoming.before, incoming.after}) {
        add({part, &in.memory->storage,
             in.first_byte / source.element_bytes + place_in(incoming, part) * source.row_elements,
             is_one_row ? 0 : source.row_elements, true});
    }
    for (const row_range part : {outgoing.before, outgoing.after}) {
        source.pack({reads.start + reads.step * part.first, reads.step, rows_in(part.size())}, out,
                    place_in(outgoing, part));
    }
    for (int peer = 0; peer != run.processes.size(); ++peer) {
        if (peer == self) continue;
        const row_range from = overlap(wanted, held_by(peer)), to = overlap(held, wanted_by(peer));
        plan.traffic.receive(peer, in, place_in(incoming, from) * row_bytes,
                             rows_in(from.size()) * row_bytes);
        plan.traffic.send(peer, out, place_in(outgoing, to) * row_bytes, rows_in(to.size()) * row_bytes);
    }
}

/// How a shift brings positions inside an axis of `rows`.
enum class shift_rule { none, wraps, clamps };

/// Cuts the reads of rows `start + step * i`, for `i` below `count`, where the rule changes its case.
inline std::vector<even_run> runs_of_shift(shift_rule rule, int64_t rows, window reads) {
    if (rule == shift_rule::none || rows == 0) return {{{0, reads.count}, reads.start, reads.step}};
    std::vector<even_run> runs;
    for (int64_t first = 0; first != reads.count;) {
        // The case holds for the rows in `alike`, which for a clamp may go on without end.
        constexpr int64_t far = int64_t{1} << 62;
        const int64_t row = reads.start + reads.step * first, lap = floor_quotient(row, rows);
        const bool is_clamped = rule == shift_rule::clamps && lap != 0;
        const row_range alike = !is_clamped ? row_range{lap * rows, (lap + 1) * rows}
                                : lap < 0   ? row_range{-far, 0}
                                            : row_range{rows, far};
        const int64_t room = reads.step > 0 ? alike.last - 1 - row : row - alike.first;
        const int64_t steps = reads.step == 0 ? reads.count : room / std::abs(reads.step) + 1;
        const row_range span{first, first + smaller(reads.count - first, steps)};
        runs.push_back(is_clamped ? even_run{span, lap < 0 ? 0 : rows - 1, 0}
                                  : even_run{span, reads.start - lap * rows, reads.step});
        first = span.last;
    }
    return runs;
}

}  // namespace weft::detail::mpi
