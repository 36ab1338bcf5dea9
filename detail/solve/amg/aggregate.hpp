#pragma once

#include <weft/detail/solve/amg/strength.hpp>
#include <weft/detail/sparse/running_totals.hpp>

// Aggregation. The roots are a maximal distance-2 independent set of the links (MIS-2), and the other rows
// join them. No pass reads what it writes for another row, so the result does not depend on the threads.
// Links need not be symmetric.

namespace weft::detail::multigrid {

// clang-format off
/// A round of MIS-2 runs it twice. The first pass finds the `highest` priority within one link. The second
/// looks one link further, and decides: a row with the highest of all becomes a root, and a row that sees a root
/// takes priority 0. If it `reports`, it notes the round where a row is still undecided.
template <class Index, class T = float>  // it has no values, but the helpers need a real type
struct choose_roots : entry_routine {
    WEFT_ROUTINE(amg_choose_roots,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(byte_mark) links,
                         int64_t round, int64_t decides, int64_t reports, WEFT_OUT(int) priorities,
                         WEFT_OUT(int) highest, WEFT_OUT(int64_t) is_root, WEFT_OUT(int) open_round) {
        WEFT_IN(int) seen = decides ? highest : priorities;
        WEFT_OUT(int) found = decides ? priorities : highest;
        const bool is_first = round == 0 && !decides;
        bool is_open = false;
        for (int64_t row = own.first; row < own.last; ++row) {
            const int before = is_first ? 1 : found[row];
            if (before == 0 || before == root_priority) continue;
            int most = seen[row];
            if (is_first) is_root[row] = most == root_priority;
            const bool is_settled = most == root_priority || (is_first && most == 0);
            for (int64_t entry = offsets[row], end = is_settled ? 0 : offsets[row + 1]; entry < end; ++entry) {
                const int other = seen[columns[entry]] * (int)links[entry];
                most = other > most ? other : most;
            }
            if (!decides) {
                found[row] = most;
            } else if (most == before) {
                found[row] = root_priority;
                is_root[row] = 1;
            } else if (most == root_priority) {
                found[row] = 0;
            } else {
                is_open = true;
            }
        }
        if (is_open && reports) *open_round = (int)round;
    })
};

template <class Index, class T>
struct number_roots : entry_routine {
    WEFT_ROUTINE(amg_number_roots,
    WEFT_SHARED void run(share own, WEFT_IN(int64_t) roots_before, int64_t parts, WEFT_OUT(Index) aggregates,
                         WEFT_OUT(T) phases) {
        for (int64_t row = own.first; row < own.last; ++row) {
            aggregates[row] = (Index)(roots_before[row + 1] > roots_before[row] ? roots_before[row] : -1);
            set_value(phases, parts, row, number_of((T)1, (T)0));
        }
    })
};

/// A row without an aggregate follows its strongest link to one. It takes the phase that costs that link no
/// energy, which is 1 wherever the entries off the diagonal are negative.
template <class Index, class T>
struct join_aggregates : entry_routine {
    WEFT_ROUTINE(amg_join_aggregates,
    WEFT_SHARED void run(share own, WEFT_IN(Index) offsets, WEFT_IN(Index) columns, WEFT_IN(T) values, int64_t parts,
                         WEFT_IN(T) diagonals, WEFT_IN(T) strongest, WEFT_IN(byte_mark) links, WEFT_IN(Index) before,
                         WEFT_OUT(Index) after, WEFT_OUT(T) phases) {
        for (int64_t row = own.first; row < own.last; ++row) {
            after[row] = before[row];
            if (before[row] >= 0 || strongest[row] == 0) continue;
            const WEFT_COMPLEX(T) diagonal = value_at(diagonals, parts, row);
            int64_t chosen = -1;
            T most = 0;
            for (int64_t entry = offsets[row], end = offsets[row + 1]; entry < end; ++entry) {
                if (!links[entry] || before[columns[entry]] < 0) continue;
                const T coupling = coupling_of(pull_of(value_at(values, parts, entry), diagonal));
                if (!clearly_exceeds(coupling, most)) continue;
                most = coupling;
                chosen = entry;
            }
            if (chosen < 0) continue;
            const WEFT_COMPLEX(T) pull = pull_of(value_at(values, parts, chosen), diagonal);
            const WEFT_COMPLEX(T) turn = number_of(pull.x / magnitude(pull), pull.y / magnitude(pull));
            after[row] = before[columns[chosen]];
            set_value(phases, parts, row, product_of(turn, value_at(phases, parts, columns[chosen])));
        }
    })
};
// clang-format on

/// The tentative prolongator: row i has `phases[i]` in column `of_row[i]`, or nothing if that is -1.
template <class T, class Index>
struct aggregates {
    int64_t count;
    device_array<Index> of_row;
    device_array<T> phases;
};

/// Gives 1 for each root, with room for a total. It uses up the priorities.
template <class B, class Index>
count_array find_roots(const csr_pattern<Index>& graph, const device_array<bool>& links,
                       const device_array<int>& priorities) {
    const auto is_root = new_counts<B>(graph.rows);
    const auto highest = new_array<B, int>(graph.rows);
    const auto open_round = zero_array<B, int>(1);
    for (int round = 0;; ++round) {
        // A wait costs more than a late round, and few graphs are done in under six.
        const bool reports = round >= 5 && round % 2 == 1;
        for (const bool decides : {false, true}) {
            run_routine<B, choose_roots<Index>>(graph.rows, graph.offsets, graph.columns, links, round,
                                                decides, reports, priorities, highest, is_root, open_round);
        }
        if (reports && read_back<B>(open_round)[0] < round) return is_root;
    }
}

template <class B, class T, class Index>
aggregates<T, Index> aggregates_of(const stored_matrix<T, Index>& a, const strength<T>& found) {
    const int64_t rows = a.pattern->rows;
    const count_array roots = find_roots<B>(*a.pattern, found.links, found.priorities);
    aggregates<T, Index> made{accumulate_and_count<B>(roots), new_array<B, Index>(rows),
                              new_array<B, T>(rows)};
    run_routine<B, number_roots<Index, real_part<T>>>(rows, roots, parts_in<T>, made.of_row,
                                                      as_parts(made.phases));
    auto joined = new_array<B, Index>(rows);
    for (int distance = 1; distance <= 2; ++distance) {
        run_on_matrix<B, join_aggregates>(rows, a, as_parts(found.diagonals), found.strongest, found.links,
                                          made.of_row, joined, as_parts(made.phases));
        std::swap(made.of_row, joined);
    }
    return made;
}

}  // namespace weft::detail::multigrid
