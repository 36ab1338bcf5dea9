#pragma once

#include <weft/detail/solve/term_graph.hpp>

#include <vector>

// Sweeps for devices whose teams cannot wait for one another, as in OpenCL 1.2. A wide level gets a launch. A
// run of narrow levels gets one team, with a barrier after each, or one thread where teams do not pay.

namespace weft::detail {

// clang-format off
/// For one thread.
template <class Index>
struct find_levels_alone : routine {
    WEFT_ROUTINE(find_levels_alone,
    WEFT_SHARED void run(share own, WEFT_IN(Index) inputs, int64_t nodes, int64_t slots, WEFT_OUT(Index) levels) {
        for (int64_t node = own.first; node < nodes; ++node) {
            Index level = 0;
            for (int64_t term = node; term < slots * nodes && inputs[term] >= 0; term += nodes) {
                if (levels[inputs[term]] >= level) level = levels[inputs[term]] + 1;
            }
            levels[node] = level;
        }
    })
};

/// For one team, which takes a node to a thread. The threads look up the inputs from earlier rounds, and list
/// the others in shared memory, where one thread follows them.
template <class Index>
struct find_levels_in_team : routine {
    using word = Index;
    static constexpr int shared_words = (most_node_terms + 2) * team_size;

    WEFT_ROUTINE(find_levels_in_team,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared, WEFT_IN(Index) inputs,
                         int64_t nodes, int64_t slots, WEFT_OUT(Index) levels) {
        for (int64_t first = number; first < nodes; first += team_size) {
            const int64_t node = first + thread;
            Index level = 0;
            int listed = team_size + thread;
            for (int64_t term = node; node < nodes && term < slots * nodes && inputs[term] >= 0; term += nodes) {
                if (inputs[term] >= first) {
                    shared[listed] = (Index)(inputs[term] - first);
                    listed += team_size;
                } else if (levels[inputs[term]] >= level) {
                    level = levels[inputs[term]] + 1;
                }
            }
            shared[listed] = -1;
            shared[thread] = level;
            barrier_of(team);
            for (int own = 0; thread == 0 && own < team_size; ++own) {
                for (int term = team_size + own; shared[term] >= 0; term += team_size) {
                    if (shared[shared[term]] >= shared[own]) shared[own] = shared[shared[term]] + 1;
                }
            }
            barrier_of(team);
            if (node < nodes) levels[node] = shared[thread];
            barrier_of(team);
        }
    })
};

/// An item is a node in one of `width` columns. `use` is a `pivot_use`.
template <class Index, class T>
struct node_substitution : arithmetic_routine {
    static_assert(static_cast<int>(pivot_use::divides) == 1 && static_cast<int>(pivot_use::scales) == 2);

    WEFT_ROUTINE(node_substitution,
    WEFT_SHARED void solve_item(int64_t item, WEFT_IN(Index) rows, WEFT_IN(Index) inputs, WEFT_IN(T) coefficients, int64_t nodes,
                                int64_t slots, int64_t use, WEFT_IN(T) pivots, int64_t width, WEFT_IN(T) b, int64_t b_down,
                                int64_t b_across, WEFT_OUT(T) x, int64_t x_down, int64_t x_across, T value, WEFT_OUT(T) known) {
        const int64_t node = width == 1 ? item : item / width;
        const int64_t column = item - node * width;
        const int64_t row = rows[node];
        if (row >= 0) value = b[row * b_down + column * b_across];
        if (row >= 0 && use == 2) value = times(value, pivots[row]);
        for (int64_t term = node; term < slots * nodes && inputs[term] >= 0; term += nodes)
            value = subtract(value, times(coefficients[term], known[inputs[term] * width + column]));
        if (row >= 0 && use == 1) value = divide(value, pivots[row]);
        known[item] = value;
        if (row >= 0) x[row * x_down + column * x_across] = value;
    })
};

/// Each of its own items is `each` items in turn, from `first` on.
template <class Index, class T>
struct solve_level : node_substitution<Index, T> {
    using node_substitution<Index, T>::solve_item;
    static constexpr std::string_view helpers = node_substitution<Index, T>::source;

    WEFT_ROUTINE(solve_level,
    WEFT_SHARED void run(share own, int64_t first, int64_t each, WEFT_IN(Index) rows, WEFT_IN(Index) inputs,
                         WEFT_IN(T) coefficients, int64_t nodes, int64_t slots, int64_t use, WEFT_IN(T) pivots, int64_t width,
                         WEFT_IN(T) b, int64_t b_down, int64_t b_across, WEFT_OUT(T) x, int64_t x_down, int64_t x_across, T zero,
                         WEFT_OUT(T) known) {
        for (int64_t item = first + own.first * each; item < first + own.last * each; ++item) {
            solve_item(item, rows, inputs, coefficients, nodes, slots, use, pivots, width, b, b_down, b_across, x, x_down,
                       x_across, zero, known);
        }
    })
};

template <class Index, class T>
struct solve_narrow_levels : node_substitution<Index, T> {
    using node_substitution<Index, T>::solve_item;
    static constexpr std::string_view helpers = node_substitution<Index, T>::source;
    using word = int;
    static constexpr int shared_words = 1;

    WEFT_ROUTINE(solve_narrow_levels,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared, WEFT_IN(Index) starts, int64_t first,
                         int64_t last, WEFT_IN(Index) rows, WEFT_IN(Index) inputs, WEFT_IN(T) coefficients, int64_t nodes,
                         int64_t slots, int64_t use, WEFT_IN(T) pivots, int64_t width, WEFT_IN(T) b, int64_t b_down,
                         int64_t b_across, WEFT_OUT(T) x, int64_t x_down, int64_t x_across, T zero, WEFT_OUT(T) known) {
        (void)shared;
        for (int64_t level = first + number; level < last; ++level) {
            for (int64_t item = starts[level] * width + thread; item < starts[level + 1] * width; item += team_size) {
                solve_item(item, rows, inputs, coefficients, nodes, slots, use, pivots, width, b, b_down, b_across, x, x_down,
                           x_across, zero, known);
            }
            barrier_of(team);
        }
    })
};

template <class Index, class T>
struct factor_level : elimination<Index, T> {
    using elimination<Index, T>::factor_row;
    static constexpr std::string_view helpers = elimination<Index, T>::source;

    WEFT_ROUTINE(factor_level,
    WEFT_SHARED void run(share own, int64_t first, int64_t each, WEFT_IN(Index) rows, WEFT_IN(Index) offsets,
                         WEFT_IN(Index) columns, WEFT_IN(Index) diagonal, WEFT_OUT(T) values) {
        for (int64_t node = first + own.first * each; node < first + own.last * each; ++node) {
            if (rows[node] >= 0) factor_row(offsets, columns, diagonal, values, rows[node]);
        }
    })
};

template <class Index, class T>
struct factor_narrow_levels : elimination<Index, T> {
    using elimination<Index, T>::factor_row;
    static constexpr std::string_view helpers = elimination<Index, T>::source;
    using word = int;
    static constexpr int shared_words = 1;

    WEFT_ROUTINE(factor_narrow_levels,
    WEFT_SHARED void run(WEFT_TEAM team, int64_t number, int thread, WEFT_LOCAL(word) shared, WEFT_IN(Index) starts, int64_t first,
                         int64_t last, WEFT_IN(Index) rows, WEFT_IN(Index) offsets, WEFT_IN(Index) columns,
                         WEFT_IN(Index) diagonal, WEFT_OUT(T) values) {
        (void)shared;
        for (int64_t level = first + number; level < last; ++level) {
            for (int64_t node = starts[level] + thread; node < starts[level + 1]; node += team_size) {
                if (rows[node] >= 0) factor_row(offsets, columns, diagonal, values, rows[node]);
            }
            barrier_of(team);
        }
    })
};
// clang-format on

/// See `sweeps_on` for what its members do.
template <class B, class Index>
class level_sweeps : public graph_sweeps<B, Index, level_sweeps<B, Index>> {
public:
    explicit level_sweeps(const triangle_rows<Index>& rows) : graph_sweeps<B, Index, level_sweeps>(rows) {
        const term_graph<Index>& graph = this->graph_;
        // Without terms, all nodes are of level 0.
        const auto levels = zero_array<B, Index>(graph.nodes);
        const int64_t workers = graph.slots > 0 ? 1 : 0;
        if (prefers_teams_for<B, find_levels_in_team<Index>>()) {
            run_routine<B, find_levels_in_team<Index>>(workers, graph.inputs, graph.nodes, graph.slots,
                                                       levels);
        } else {
            run_routine<B, find_levels_alone<Index>>(workers, graph.inputs, graph.nodes, graph.slots, levels);
        }
        const auto rising = this->sort_by_level(levels);
        starts_ = offsets_from<B>(rising, this->levels_);
        starts_on_host_ = read_back<B>(starts_);
    }

    template <class T>
    void solve_batch(const device_array<T>& coefficients, const sweep_job<T>& job) const {
        const term_graph<Index>& graph = this->graph_;
        using U = in_kernel<T>;
        by_levels<solve_level<Index, U>, solve_narrow_levels<Index, U>>(
            job.columns, graph.rows, graph.inputs, coefficients, graph.nodes, graph.slots,
            static_cast<int64_t>(job.use), job.pivots, job.columns, job.b.first, job.b.row_stride,
            job.b.column_stride, job.x.first, job.x.row_stride, job.x.column_stride, scalar_argument<U>{},
            new_array<B, T>(graph.nodes * job.columns));
    }

    template <class T>
    void factor(const csr_pattern<Index>& whole, const device_array<Index>& diagonal,
                const device_array<T>& values) const {
        by_levels<factor_level<Index, in_kernel<T>>, factor_narrow_levels<Index, in_kernel<T>>>(
            1, this->graph_.rows, whole.offsets, whole.columns, diagonal, values);
    }

private:
    /// One team gets through so many items in about the time of a launch.
    static constexpr int64_t widest_narrow_level = 4 * team_size;

    /// Each node is `width` items.
    template <class Wide, class Narrow, class... Arguments>
    void by_levels(int64_t width, const Arguments&... arguments) const {
        const auto start_of = [&](int64_t level) { return starts_on_host_.begin()[level] * width; };
        const auto is_narrow = [&](int64_t level) {
            return level < this->levels_ && start_of(level + 1) - start_of(level) <= widest_narrow_level;
        };
        for (int64_t first = 0, last = 1; first < this->levels_; first = last++) {
            while (is_narrow(first) && is_narrow(last)) ++last;
            const int64_t items = start_of(last) - start_of(first);
            if (last == first + 1) {
                run_routine<B, Wide>(items, start_of(first), int64_t{1}, arguments...);
            } else if (prefers_teams_for<B, Narrow>()) {
                run_routine<B, Narrow>(1, starts_, first, last, arguments...);
            } else {
                run_routine<B, Wide>(1, start_of(first), items, arguments...);
            }
        }
    }

    device_array<Index> starts_{};  ///< each level's first node, and the end of the last
    std::vector<Index> starts_on_host_;
};

}  // namespace weft::detail
