#pragma once

#include <weft/backends/gpu/step.hpp>
#include <weft/backends/kokkos/cuda/dataflow.hpp>
#include <weft/backends/kokkos/kernel/routine_arguments.hpp>
#include <weft/detail/solve/term_graph.hpp>

#include <algorithm>
#include <bit>

// Sweeps on `cuda`: finding the levels, factoring and solving are one launch each, in which threads wait for
// one another. See backends/kokkos/cuda/dataflow.hpp.

namespace weft::detail {

/// A node's inputs, as the items of `value_flow`, where each node is `width` items.
template <class Index, int Slots>
struct node_inputs {
    Index nodes[static_cast<std::size_t>(Slots)];
    int64_t width;
    int64_t column;

    WEFT_KERNEL_FUNCTION node_inputs(const Index* first, int64_t stride, int64_t slots, int64_t columns,
                                     int64_t own)
        : width(columns), column(own) {
        WEFT_UNROLL
        for (int slot = 0; slot < Slots; ++slot) nodes[slot] = slot < slots ? first[slot * stride] : -1;
    }

    WEFT_KERNEL_FUNCTION int64_t input(int slot) const { return nodes[slot] * width + column; }
};

/// A node's value is its level plus 1.
template <class Index>
struct flowing_levels {
    using value_type = Index;
    static constexpr const char* name = "weft::find_levels";
    static constexpr int inputs = most_node_terms;

    struct opened : node_inputs<Index, inputs> {
        int64_t node;
    };

    const Index* terms;
    int64_t nodes;
    int64_t slots;
    Index* levels;

    WEFT_KERNEL_FUNCTION opened open(int64_t node) const {
        return {{terms + node, nodes, slots, 1, 0}, node};
    }

    template <class Post>
    WEFT_KERNEL_FUNCTION void finish(const opened& own, const Index* known, const Post& post) const {
        Index level = 0;
        WEFT_UNROLL
        for (int slot = 0; slot < inputs; ++slot) level = larger(level, known[slot]);
        post(level + 1);
        levels[own.node] = level;
    }
};

/// `Slots` is at least `slots`.
template <class Index, class T, int Slots>
struct flowing_substitution {
    using value_type = T;
    using math = arithmetic_routine;
    static constexpr const char* name = "weft::substitute";
    static constexpr int inputs = Slots;

    struct opened : node_inputs<Index, inputs> {
        T coefficients[static_cast<std::size_t>(Slots)];
        T start;
        T pivot;
        T* result;  ///< null for a piece
    };

    const Index* rows;
    const Index* terms;
    const T* coefficients;
    int64_t nodes;
    int64_t slots;
    pivot_use use;
    const T* pivots;
    int64_t width;
    const T* b;
    T* x;
    int64_t b_strides[2];
    int64_t x_strides[2];

    WEFT_KERNEL_FUNCTION opened open(int64_t item) const {
        const int64_t node = width == 1 ? item : item / width;
        const int64_t column = item - node * width;
        const int64_t row = rows[node];
        opened own{{terms + node, nodes, slots, width, column}, {}, {}, {}, nullptr};
        WEFT_UNROLL
        for (int slot = 0; slot < inputs; ++slot) {
            if (slot < slots) own.coefficients[slot] = coefficients[slot * nodes + node];
        }
        if (row < 0) return own;
        own.start = b[row * b_strides[0] + column * b_strides[1]];
        if (use != pivot_use::none) own.pivot = pivots[row];
        if (use == pivot_use::scales) own.start = math::times(own.start, own.pivot);
        own.result = x + row * x_strides[0] + column * x_strides[1];
        return own;
    }

    template <class Post>
    WEFT_KERNEL_FUNCTION void finish(const opened& own, const T* known, const Post& post) const {
        T value = own.start;
        WEFT_UNROLL
        for (int slot = 0; slot < inputs; ++slot)
            value = math::subtract(value, math::times(own.coefficients[slot], known[slot]));
        if (use == pivot_use::divides && own.result != nullptr) value = math::divide(value, own.pivot);
        post(value);
        if (own.result != nullptr) *own.result = value;
    }
};

/// A row's steps are its entries below the diagonal.
template <class Index, class T>
struct flowing_elimination {
    static constexpr const char* name = "weft::factor_rows";

    const Index* rows;
    const Index* offsets;
    const Index* columns;
    const Index* diagonal;
    T* values;

    WEFT_KERNEL_FUNCTION int64_t row_at(int64_t place) const { return rows[place]; }
    WEFT_KERNEL_FUNCTION int64_t first_step(int64_t row) const { return offsets[row]; }
    WEFT_KERNEL_FUNCTION int64_t last_step(int64_t row) const {
        return diagonal[row] >= 0 ? diagonal[row]
                                  : routine::first_from(columns, offsets[row], offsets[row + 1], row);
    }
    WEFT_KERNEL_FUNCTION int64_t needed_by(int64_t step) const { return columns[step]; }
    WEFT_KERNEL_FUNCTION void take(int64_t row, int64_t step, int lane, int lanes) const {
        elimination<Index, T>::eliminate(offsets, columns, diagonal, values, step, offsets[row + 1], lane,
                                         lanes);
    }
};

/// See `sweeps_on` for what its members do. `Device` launches the skeletons.
template <class B, class Device, class Index>
class dataflow_sweeps : public graph_sweeps<B, Index, dataflow_sweeps<B, Device, Index>> {
public:
    explicit dataflow_sweeps(const triangle_rows<Index>& rows)
        : graph_sweeps<B, Index, dataflow_sweeps>(rows) {
        using kokkos::lowered;
        const term_graph<Index>& graph = this->graph_;
        const auto levels = new_array<B, Index>(graph.nodes);
        flow(graph.nodes,
             flowing_levels<Index>{lowered(graph.inputs), graph.nodes, graph.slots, lowered(levels)});
        this->sort_by_level(levels);
    }

    template <class T>
    void solve_batch(const device_array<T>& coefficients, const sweep_job<T>& job) const {
        // A poll's instructions are on the path from one level to the next, so short rows get a short one.
        constexpr int few = most_node_terms / 2;
        this->graph_.slots <= few ? substitute<few>(coefficients, job)
                                  : substitute<most_node_terms>(coefficients, job);
    }

    template <class T>
    void factor(const csr_pattern<Index>& whole, const device_array<Index>& diagonal,
                const device_array<T>& values) const {
        using kokkos::lowered;
        using work = flowing_elimination<Index, in_kernel<T>>;
        const int64_t nodes = this->graph_.nodes;
        if (nodes == 0) return;
        const auto half_row =
            static_cast<unsigned>(smaller<int64_t>(whole.entries / whole.rows / 2, warp_size));
        const auto lanes = static_cast<int>(std::bit_ceil(half_row));
        const auto flags = zero_array<B, std::int32_t>(whole.rows + 1);
        auto* words = reinterpret_cast<unsigned*>(lowered(flags));
        launch(kokkos::row_flow<work>{nodes,
                                      lanes,
                                      words + whole.rows,
                                      words,
                                      {lowered(this->graph_.rows), lowered(whole.offsets),
                                       lowered(whole.columns), lowered(diagonal), lowered(values)}},
               nodes * lanes);
    }

private:
    /// Threads load their terms while earlier levels are solved. Any more of them would only add to the
    /// polls.
    static constexpr int64_t levels_under_way = 16;
    static constexpr int64_t least_teams = 4;
    static constexpr int64_t most_teams = 2048;

    template <int Slots, class T>
    void substitute(const device_array<T>& coefficients, const sweep_job<T>& job) const {
        using kokkos::lowered;
        const term_graph<Index>& graph = this->graph_;
        flow(graph.nodes * job.columns,
             flowing_substitution<Index, in_kernel<T>, Slots>{lowered(graph.rows),
                                                              lowered(graph.inputs),
                                                              lowered(coefficients),
                                                              graph.nodes,
                                                              graph.slots,
                                                              job.use,
                                                              lowered(job.pivots),
                                                              job.columns,
                                                              lowered(job.b.first),
                                                              lowered(job.x.first),
                                                              {job.b.row_stride, job.b.column_stride},
                                                              {job.x.row_stride, job.x.column_stride}});
    }

    template <class Work>
    void flow(int64_t items, const Work& work) const {
        using skeleton = kokkos::value_flow<Work>;
        if (items == 0) return;
        // The place after the values counts the tickets.
        const auto zeros = zero_array<B, in_graph<typename Work::value_type>>(items + 1);
        auto* values = static_cast<typename skeleton::posted*>(zeros.op.storage->handle());
        launch(skeleton{items, reinterpret_cast<unsigned*>(values + items), values, work}, items);
    }

    template <class Skeleton>
    void launch(const Skeleton& skeleton, int64_t items) const {
        const int64_t tickets = divide_up(items, team_size);
        const int64_t wanted = tickets * levels_under_way / larger<int64_t>(this->levels_, 1);
        Device::run(skeleton,
                    counted<B>({.teams = smaller(tickets, std::clamp(wanted, +least_teams, +most_teams))}));
    }
};

}  // namespace weft::detail
