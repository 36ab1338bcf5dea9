#pragma once

#include <weft/backends/kokkos/cuda/merge_path.hpp>
#include <weft/backends/kokkos/cuda/totals.hpp>
#include <weft/backends/kokkos/kernel/softmax.hpp>

#include <cstdint>

// The softmax inside a merge path product. A team weighs each piece of a split row as if it were a whole row,
// and leaves the piece's total, by which the fix-up rescales it.

namespace weft::detail::kokkos {

/// For a task of up to `Steps` entries and row ends.
template <class T, int Steps>
struct softmax_room {
    T strips[Steps / softmax_strip];
    std::uint16_t starts[Steps + 2];  ///< of each row, among the task's entries
};

/// They follow the pieces' sums.
template <class Factors>
WEFT_KERNEL_FUNCTION softmax_total<Factors>& total_of_piece(const team_product<Factors>& product,
                                                            int64_t team, bool closes) {
    return reinterpret_cast<softmax_total<Factors>*>(
        product.pieces.closing(product.grid.tasks))[2 * team + (closes ? 0 : 1)];
}

template <class Factors, int Steps>
class team_softmax {
public:
    using T = typename Factors::value_type;

    /// Thread t has the entries t, t + `team_size` and so on. Those past the task's end repeat its last.
    static constexpr int per_thread = Steps / team_size;

    typename Factors::index_type columns[per_thread]{};
    T weights[per_thread]{};

    /// Every thread must call this. It overwrites `Steps + 1` elements of `scratch`, and ends with a barrier.
    template <class Team>
    WEFT_KERNEL_FUNCTION void weigh(const Team& team, const team_product<Factors>& product, int64_t task,
                                    T* scratch, softmax_room<T, Steps>& room, fault_note& fault) {
        const task_start from = product.starts[task];
        const task_start until = product.starts[task + 1];
        count_ = static_cast<int>(until.entry - from.entry);
        last_row_ = static_cast<int>(until.row - from.row);
        for (int row = team.thread(); row <= last_row_ + 1; row += team_size) {
            room.starts[row] = static_cast<std::uint16_t>(
                row > last_row_ ? count_
                                : larger<int64_t>(product.factors.offsets[from.row + row] - from.entry, 0));
        }
        team.barrier();
        if (count_ > 0) read_scores(team.thread(), product.factors, from, room.starts, fault);

        const bool is_inside[2]{product.is_inside_row(from), product.is_inside_row(until)};
        const auto piece = [&](int row) {
            const bool is_piece = row == last_row_ ? is_inside[1] : row == 0 && is_inside[0];
            return is_piece ? &total_of_piece(product, team.number(), row != last_row_) : nullptr;
        };
        const T* of_rows = scratch + count_;
        // A NaN needs no care in the maximum, since it makes the sum NaN.
        total_rows(
            team, scratch, room, total::least, [](T a, T b) { return b > a ? b : a; },
            [&](int row, T most) {
                if (total* found = piece(row)) found->most = most;
                return most;
            });
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i) weights[i] = total::exp(weights[i] - of_rows[rows_[i]]);
        total_rows(
            team, scratch, room, T{0}, [](T a, T b) { return a + b; },
            [&](int row, T sum) {
                total* found = piece(row);
                if (found != nullptr) found->sum = sum;
                return found != nullptr && sum == 0 ? sum : 1 / sum;
            });
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i) weights[i] *= of_rows[rows_[i]];
        team.barrier();
    }

private:
    using total = softmax_total<Factors>;

    /// Each kind of load is issued for all of a thread's entries before any is used.
    WEFT_KERNEL_FUNCTION void read_scores(int thread, const Factors& factors, const task_start& from,
                                          const std::uint16_t* starts, fault_note& fault) {
        task_start place[per_thread];
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i) {
            const int entry = smaller(thread + i * team_size, count_ - 1);
            int low = 0;
            for (int high = last_row_; low < high;) {
                const int middle = (low + high + 1) / 2;
                low = starts[middle] <= entry ? middle : low;
                high = starts[middle] <= entry ? high : middle - 1;
            }
            rows_[i] = low;
            place[i] = {from.row + low, from.entry + entry + factors.shift_of(from.row + low)};
            columns[i] = load_once(factors.columns + place[i].entry);
        }
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i) weights[i] = factors.value_at(place[i], columns[i], fault);
    }

    /// Leaves `finish(row, total of its weights)` for each row, after the entries in `scratch`.
    template <class Team, class Combine, class Finish>
    WEFT_KERNEL_FUNCTION void total_rows(const Team& team, T* scratch, softmax_room<T, Steps>& room,
                                         T identity, const Combine& combine, const Finish& finish) const {
        const int thread = team.thread();
        const auto total_of = [&](T so_far, const T* values, int first, int last) {
            for (int i = first; i < last; ++i) so_far = combine(so_far, values[i]);
            return so_far;
        };
        WEFT_UNROLL
        for (int i = 0; i < per_thread; ++i) {
            if (thread + i * team_size < count_) scratch[thread + i * team_size] = weights[i];
        }
        team.barrier();
        if ((thread + 1) * softmax_strip <= count_)
            room.strips[thread] =
                total_of(identity, scratch, thread * softmax_strip, (thread + 1) * softmax_strip);
        team.barrier();
        for (int row = thread; row <= last_row_; row += team_size) {
            const int first = room.starts[row];
            const int last = room.starts[row + 1];
            const int first_strip = (first + softmax_strip - 1) / softmax_strip;
            const int last_strip = larger(first_strip, last / softmax_strip);
            T found = total_of(identity, scratch, first, smaller(last, first_strip * softmax_strip));
            found = total_of(found, room.strips, first_strip, last_strip);
            scratch[count_ + row] = finish(row, total_of(found, scratch, last_strip * softmax_strip, last));
        }
        team.barrier();
    }

    int rows_[per_thread]{};  ///< counted from the task's first
    int count_ = 0;
    int last_row_ = 0;
};

/// The total of a split row, from those of its pieces. Every thread must call this, and gets the result.
template <class Factors, class Team, class Piece>
WEFT_KERNEL_FUNCTION softmax_total<Factors> join_softmax(const Team& team, int64_t first_task,
                                                         int64_t last_task,
                                                         typename Factors::value_type* scratch,
                                                         const Piece& total_in) {
    using maximum = typename softmax_total<Factors>::maximum;
    softmax_total<Factors> whole;
    for (int64_t task = first_task + team.thread(); task <= last_task; task += team.threads())
        whole.most = maximum::apply(whole.most, total_in(task).most);
    whole.most = combine_for_all<maximum>(team, scratch, whole.most);
    for (int64_t task = first_task + team.thread(); task <= last_task; task += team.threads())
        whole.sum += total_in(task).sum_under(whole.most);
    whole.sum = combine_for_all<typename Factors::add>(team, scratch, whole.sum);
    return whole;
}

}  // namespace weft::detail::kokkos
