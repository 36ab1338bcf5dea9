#pragma once

#include <weft/backends/kokkos/cuda/split_rows.hpp>
#include <weft/backends/kokkos/cuda/writer.hpp>

namespace weft::detail::kokkos {

/// The array of a dense factor that is rows of one.
template <class Operand>
WEFT_KERNEL_FUNCTION const Operand& array_of_rows(const Operand& rows) {
    return rows;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

template <class Array>
WEFT_KERNEL_FUNCTION const Array& array_of_rows(const map_reader<convert_to<float>, float, Array>& widened) {
    return item_of<0>(widened.operands);
}

template <class Factors>
using array_of_rows_in = std::remove_cvref_t<decltype(array_of_rows(std::declval<Factors>().operand))>;

template <class Array>
inline constexpr bool gathers_rows = false;

template <class Cursor, axis_set Axes, class... Indices>
inline constexpr bool gathers_rows<access<Cursor, Axes, Indices...>> = sizeof...(Indices) > 0;

/// Merge path SpMM. A team divides its task evenly again, among its groups of lanes. Each group takes its
/// entries in batches that ignore row ends, so that short rows keep as many loads in flight as long ones.
/// Rows that cross from one group into the next are joined through shared memory.
template <int N, class Factors, class Output, bool StagesValues, bool StagesRows>
struct team_spmm {
    static constexpr const char* name = "weft::spmm";
    static constexpr int resident_teams = 4;
    using T = typename Factors::value_type;
    using sums = pack<T, N>;

    static constexpr bool stages = StagesValues || StagesRows;

    /// Staged rows of 16-bit reals are widened only as they are added, so that more loads fit the registers.
    using loaded = std::conditional_t<StagesRows, typename array_of_rows_in<Factors>::value_type, T>;

    /// What each lane would otherwise find again for each of the task's entries.
    struct staged_task {
        T values[stages ? most_staged_steps + 1 : 1];
        const loaded* rows[StagesRows ? most_staged_steps : 1];  ///< of the dense factor
        softmax_room<T, Factors::weighs_by_softmax ? most_staged_steps : softmax_strip> softmax;
    };

    struct shared_memory {
        staged_task staged;
        sums closing[team_size];  ///< of the first row that a group finishes
        sums open[team_size];     ///< of the row that a group leaves unfinished
        int open_row[team_size];  ///< that row, counted from the task's first
        completed_rows completed;
        typename team_output<Output>::shared_memory writer;
    };

    team_product<Factors> product;
    team_output<Output> to;

    template <class Team>
    WEFT_KERNEL_FUNCTION void operator()(const Team& team, shared_memory& shared) const {
        team_writer<Output> writer(to);
        const lane_place place(team, product.grid, N);
        const task_start task = product.starts[place.task];
        const task_start next_task = product.starts[place.task + 1];
        const task_start from = start_of_group(place.group, place.groups, task, next_task);
        const task_start until = start_of_group(place.group + 1, place.groups, task, next_task);

        if constexpr (stages) stage(team, place.task, shared.staged, writer.fault);
        if (place.active)
            shared.open[team.thread()] =
                walk(from, until, shared.staged, static_cast<int>(from.entry - task.entry), place.column,
                     shared.closing[team.thread()], writer);
        shared.open_row[team.thread()] = static_cast<int>(until.row - task.row);
        team.barrier();

        if (place.active && from.row < until.row) {
            const sums sum = join(from.row - task.row, team.thread(), shared.closing[team.thread()], shared);
            if (from.row == task.row && product.is_inside_row(task)) {
                store_pack<N>(product.pieces.closing(place.task) + place.column, sum);
            } else {
                writer.template write<N>(start_of_row(from.row), place.column, sum);
            }
        }
        if (place.active && place.group == place.groups - 1 && product.is_inside_row(next_task)) {
            store_pack<N>(product.pieces.open(place.task) + place.column,
                          join(until.row - task.row, team.thread(), shared.open[team.thread()], shared));
        }
        finish_completed_rows<N>(team, product, shared.completed, shared.open, writer);
        writer.finish(team, shared.writer);
    }

private:
    template <class Team>
    WEFT_KERNEL_FUNCTION void stage(const Team& team, int64_t task, staged_task& staged,
                                    fault_note& fault) const {
        const Factors& factors = product.factors;
        const task_start from = product.starts[task];
        const task_start until = product.starts[task + 1];
        const auto count = static_cast<int>(until.entry - from.entry);
        const auto keep = [&](int entry, [[maybe_unused]] int64_t column, T value) {
            if constexpr (StagesRows)
                staged.rows[entry] =
                    open_line(array_of_rows(factors.operand), start_of_row(column), fault).first;
            staged.values[entry] = value;
        };
        if constexpr (Factors::weighs_by_softmax) {
            team_softmax<Factors, most_staged_steps> softmax;
            softmax.weigh(team, product, task, staged.values, staged.softmax, fault);
            WEFT_UNROLL
            for (int i = 0; i < softmax.per_thread; ++i) {
                const int entry = team.thread() + i * team_size;
                if (entry < count) keep(entry, softmax.columns[i], softmax.weights[i]);
            }
        } else {
            for (int entry = team.thread(); entry < count; entry += team_size) {
                const task_start at = factors.locate(from.entry + entry, from.row, until.row);
                keep(entry, factors.columns[at.entry],
                     factors.value_at(at, factors.columns[at.entry], fault));
            }
        }
        team.barrier();
    }

    WEFT_KERNEL_FUNCTION task_start start_of_group(int group, int groups, const task_start& task,
                                                   const task_start& next_task) const {
        const int64_t first = task.row + task.entry;
        const auto steps = static_cast<int>(next_task.row + next_task.entry - first);
        return place_after(first + steps * group / groups, product.factors.offsets, task.row, next_task.row);
    }

    /// Writes the rows that end between two places, except the first, whose sums go to `first_row`. Returns
    /// the sums of the unfinished row. The first entry is number `first_staged` in its task.
    WEFT_KERNEL_FUNCTION sums walk(const task_start& from, const task_start& until,
                                   [[maybe_unused]] const staged_task& staged,
                                   [[maybe_unused]] int first_staged, int64_t column, sums& first_row,
                                   team_writer<Output>& writer) const {
        const auto* offsets = product.factors.offsets + from.row;
        const auto rows = static_cast<int>(until.row - from.row);
        const auto count = static_cast<int>(until.entry - from.entry);
        const auto end_of = [&](int row) {
            return row < rows ? static_cast<int>(offsets[row + 1] - from.entry) : count;
        };

        sums sum = Factors::template zero<N>();
        int row = 0;
        int row_end = end_of(0);
        const auto finish_row = [&] {
            if (row == 0) {
                first_row = sum;
            } else {
                writer.template write<N>(start_of_row(from.row + row), column, sum);
            }
            sum = Factors::template zero<N>();
            row_end = end_of(++row);
        };

        for (int entry = 0; entry < count; entry += entries_in_flight) {
            [[maybe_unused]] typename Factors::index_type inner[entries_in_flight];
            T value[entries_in_flight];
            pack<loaded, N> dense[entries_in_flight];
            WEFT_UNROLL
            for (int i = 0; i < entries_in_flight; ++i) {
                const int own = smaller(entry + i, count - 1);
                const task_start place =
                    StagesRows || (stages && !Factors::shifted)
                        ? task_start{0, from.entry + own}
                        : product.factors.locate(from.entry + own, from.row + row, until.row);
                if constexpr (!StagesRows) inner[i] = product.factors.columns[place.entry];
                if constexpr (stages) {
                    value[i] = staged.values[first_staged + own];
                } else {
                    value[i] = product.factors.value_at(place, inner[i], writer.fault);
                }
            }
            WEFT_UNROLL
            for (int i = 0; i < entries_in_flight; ++i) {
                const auto read = [&](const auto& line) {
                    return line.template read<N>(column, writer.fault, unit_strides{});
                };
                if constexpr (StagesRows) {
                    dense[i] = read(strided_line<const loaded*, true>{
                        {staged.rows[first_staged + smaller(entry + i, count - 1)],
                         array_of_rows(product.factors.operand).strides[0]}});
                } else {
                    dense[i] = read(open_line(product.factors.operand, start_of_row(inner[i]), writer.fault));
                }
            }
            WEFT_UNROLL
            for (int i = 0; i < entries_in_flight; ++i) {
                if (entry + i >= count) break;
                while (entry + i >= row_end) finish_row();
                sum = Factors::template add_term<N>(sum, value[i], convert_pack<T, loaded, N>(dense[i]));
            }
        }
        while (row < rows) finish_row();
        return sum;
    }

    /// Adds to `sum` the earlier groups' partial sums of the same row.
    WEFT_KERNEL_FUNCTION sums join(int64_t row, int thread, sums sum, const shared_memory& shared) const {
        const auto lanes = static_cast<int>(product.grid.lanes);
        for (int other = thread - lanes; other >= 0 && shared.open_row[other] == row; other -= lanes) {
            sum = Factors::template plus<N>(shared.open[other], sum);
        }
        return sum;
    }
};

}  // namespace weft::detail::kokkos
