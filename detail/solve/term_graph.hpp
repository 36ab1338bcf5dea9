#pragma once

#include <weft/detail/solve/triangle.hpp>
#include <weft/detail/sparse/sort.hpp>

// A triangle as a GPU wants it: nodes of a few terms each, one to a thread, in the order of their levels. A
// node's level is the length of the longest chain of nodes that it depends on.
//
// A short row is one node. A long one becomes a tree: its terms form a queue, farthest from the diagonal
// first, and each piece takes `most_node_terms` from the front and joins the back as one. So the threads have
// equal work whatever the rows, and a sum's order is fixed.

namespace weft::detail {

inline constexpr int most_node_terms = 8;

/// Term `slot` of a node is at `slot * nodes + node`, so neighbouring threads read neighbouring memory.
template <class Index>
struct term_graph {
    int64_t nodes = 0;
    int64_t slots = 0;
    device_array<Index> rows{};     ///< the row that each node solves, or -1 for a piece
    device_array<Index> inputs{};   ///< the node whose value a term reads, or -1 past the last term
    device_array<Index> entries{};  ///< the matrix entry that multiplies it, or -1 if that node is a piece
};

// clang-format off
/// Also marks how many slots each row needs.
template <class Index>
struct count_nodes : routine {
    WEFT_ROUTINE(count_nodes,
    WEFT_SHARED void run(share own, WEFT_IN(Index) starts, WEFT_IN(Index) ends, int64_t count, int64_t is_upper, int64_t most,
                         WEFT_OUT(int64_t) nodes, WEFT_OUT(int) marks) {
        for (int64_t turn = own.first; turn < own.last; ++turn) {
            const int64_t row = is_upper ? count - 1 - turn : turn;
            const int64_t length = ends[row] - starts[row];
            nodes[turn] = length <= most ? 1 : 1 + (length - 2) / (most - 1);
            marks[length < most ? length : most] = 1;
        }
    })
};

/// Rows come in the order of the sweep, each after its pieces.
template <class Index>
struct list_terms : routine {
    WEFT_ROUTINE(list_terms,
    WEFT_SHARED void run(share own, WEFT_IN(Index) starts, WEFT_IN(Index) ends, WEFT_IN(Index) columns, int64_t count,
                         int64_t is_upper, WEFT_IN(Index) first_nodes, WEFT_IN(Index) turns, int64_t nodes, int64_t slots,
                         WEFT_OUT(Index) rows, WEFT_OUT(Index) inputs, WEFT_OUT(Index) entries) {
        for (int64_t node = own.first; node < own.last; ++node) {
            const int64_t turn = turns[node];
            const int64_t row = is_upper ? count - 1 - turn : turn;
            const int64_t length = ends[row] - starts[row];
            const int64_t first = first_nodes[turn];
            const int64_t last = first_nodes[turn + 1] - 1;
            rows[node] = (Index)(node == last ? row : -1);
            for (int64_t slot = 0; slot < slots; ++slot) {
                const int64_t term = (node - first) * slots + slot;
                int64_t entry = -1;
                int64_t input = first + term - length < last ? first + term - length : -1;
                if (term < length) {
                    entry = is_upper ? ends[row] - 1 - term : starts[row] + term;
                    input = first_nodes[is_upper ? count - columns[entry] : columns[entry] + 1] - 1;
                }
                inputs[slot * nodes + node] = (Index)input;
                entries[slot * nodes + node] = (Index)entry;
            }
        }
    })
};

template <class Index>
struct place_nodes : routine {
    WEFT_ROUTINE(place_nodes,
    WEFT_SHARED void run(share own, WEFT_IN(Index) order, WEFT_OUT(Index) places) {
        for (int64_t place = own.first; place < own.last; ++place) places[order[place]] = (Index)place;
    })
};

template <class Index>
struct reorder_terms : routine {
    WEFT_ROUTINE(reorder_terms,
    WEFT_SHARED void run(share own, WEFT_IN(Index) order, WEFT_IN(Index) places, int64_t nodes, int64_t slots,
                         WEFT_IN(Index) inputs, WEFT_IN(Index) entries, WEFT_OUT(Index) new_inputs, WEFT_OUT(Index) new_entries) {
        for (int64_t place = own.first; place < own.last; ++place) {
            for (int64_t first = 0; first < slots * nodes; first += nodes) {
                const Index input = inputs[first + order[place]];
                new_inputs[first + place] = input < 0 ? input : places[input];
                new_entries[first + place] = entries[first + order[place]];
            }
        }
    })
};

/// Terms are subtracted, so a piece's value is added by a coefficient of -1.
template <class Index, class T>
struct gather_coefficients : routine {
    WEFT_ROUTINE(gather_coefficients,
    WEFT_SHARED void run(share own, WEFT_IN(Index) entries, WEFT_IN(T) values, T minus_one, WEFT_OUT(T) coefficients) {
        for (int64_t term = own.first; term < own.last; ++term) {
            T coefficient = minus_one;
            if (entries[term] >= 0) coefficient = values[entries[term]];
            coefficients[term] = coefficient;
        }
    })
};
// clang-format on

/// Its nodes are in the order of the sweep. It waits for the back end.
template <class B, class Index>
term_graph<Index> graph_of_terms(const triangle_rows<Index>& rows) {
    const count_array counts = new_counts<B>(rows.count);
    const auto marks = zero_array<B, int>(most_node_terms + 1);
    run_routine<B, count_nodes<Index>>(rows.count, rows.starts, rows.ends, rows.count, int64_t{rows.is_upper},
                                       int64_t{most_node_terms}, counts, marks);
    const int64_t nodes = accumulate_and_count<B>(counts);
    require_index_room<Index>("triangular solve", "rows and pieces of rows", nodes);
    const std::vector<int> needed = read_back<B>(marks);
    int64_t slots = most_node_terms;
    while (slots > 0 && needed.begin()[slots] == 0) --slots;

    const auto first_nodes = converted_to<B, Index>(counts);
    const term_graph<Index> graph{nodes, slots, new_array<B, Index>(nodes),
                                  new_array<B, Index>(nodes * slots), new_array<B, Index>(nodes * slots)};
    run_routine<B, list_terms<Index>>(
        nodes, rows.starts, rows.ends, rows.columns, rows.count, int64_t{rows.is_upper}, first_nodes,
        row_ids_from<B>(first_nodes, nodes), nodes, slots, graph.rows, graph.inputs, graph.entries);
    return graph;
}

/// What the sweeps on GPUs share. `Sweeps` derives from it, and has `solve_batch`.
template <class B, class Index, class Sweeps>
class graph_sweeps {
public:
    /// The coefficient of each term.
    template <class T>
    using packed = device_array<T>;

    template <class T>
    packed<T> pack(const device_array<T>& values) const {
        const auto coefficients = new_array<B, T>(graph_.nodes * graph_.slots);
        run_routine<B, gather_coefficients<Index, in_kernel<T>>>(
            coefficients.shape[0], graph_.entries, values, scalar_argument<in_kernel<T>>{to_kernel(T(-1))},
            coefficients);
        return coefficients;
    }

    /// Each node has a value for each column. Where most nodes are pieces, that would dwarf the operands, so
    /// the columns go in batches.
    template <class T>
    void solve(const packed<T>& coefficients, const sweep_job<T>& job) const {
        constexpr int64_t modest_values = int64_t{1} << 22;
        const int64_t width =
            larger<int64_t>(larger(2 * rows_ * job.columns, modest_values) / graph_.nodes, 1);
        for (int64_t left = 0; left < job.columns; left += width) {
            static_cast<const Sweeps&>(*this).solve_batch(
                coefficients, sweep_job<T>{job.use, job.pivots, smaller(width, job.columns - left),
                                           job.b.from_column(left), job.x.from_column(left)});
        }
    }

    template <class T>
    void solve_once(const device_array<T>& values, const sweep_job<T>& job) const {
        solve(pack(values), job);
    }

private:
    friend Sweeps;

    explicit graph_sweeps(const triangle_rows<Index>& rows)
        : rows_(rows.count), graph_(graph_of_terms<B>(rows)) {}

    /// Sorts the nodes, given the level of each, and returns the levels in that order.
    device_array<Index> sort_by_level(const device_array<Index>& levels) {
        const int64_t nodes = graph_.nodes;
        const sorted_keys<Index> by = sorted<B>(levels, nodes);
        const auto places = new_array<B, Index>(nodes);
        run_routine<B, place_nodes<Index>>(nodes, by.order, places);
        const term_graph<Index> moved{nodes, graph_.slots, gathered_from<B>(graph_.rows, by.order),
                                      new_array<B, Index>(nodes * graph_.slots),
                                      new_array<B, Index>(nodes * graph_.slots)};
        run_routine<B, reorder_terms<Index>>(nodes, by.order, places, nodes, graph_.slots, graph_.inputs,
                                             graph_.entries, moved.inputs, moved.entries);
        graph_ = moved;
        levels_ = nodes == 0 ? 0 : read_back<B>(by.keys, nodes - 1, 1)[0] + 1;
        return by.keys;
    }

    int64_t rows_;
    term_graph<Index> graph_;
    int64_t levels_ = 0;
};

}  // namespace weft::detail
