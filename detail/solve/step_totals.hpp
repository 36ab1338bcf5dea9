#pragma once

#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/solve/monitor.hpp>
#include <weft/detail/solve/operators.hpp>
#include <weft/solve/record.hpp>

#include <optional>

namespace weft::detail {

/// The inner products of a method's latest steps, on the device, and the loop that runs those steps.
///
/// No kernel is spent on scalars alone: each step derives its coefficients from these totals, and whether the
/// method has stopped. The host reads them now and then, and finds the step at which it did.
template <class T, class B>
class step_totals {
    using small = inner_backend<B>;

public:
    /// Each step has `width` totals. Those of the steps before the first are 1.
    template <class Operator, class Preconditioner>
    step_totals(int64_t width, const Operator& A, const Preconditioner& M)
        : width_(width),
          replays_(!distributed_backend<B> && Operator::replays && Preconditioner::replays),
          unit_(A.is_light && M.is_light && queues_steps<B> ? light_steps_together : 1) {
        on_each_process<B>([&] { ring_ = 1; });
    }

    /// One total of a step. It stays until two more steps have begun.
    view<T, 0, small> operator()(int64_t step, int64_t total) {
        return ring_((step + rows_) % rows_ * width_ + total);
    }

    /// The steps that have been queued.
    [[nodiscard]] int64_t steps() const { return next_; }

    /// Calls `step(0)`, `step(1)` and so on, or replays them, until `judge` finds a reason to stop in the
    /// totals of one. A step's statements may depend on its number only through its totals.
    stop_reason iterate(monitor& watch, function_ref<void(int64_t)> step,
                        function_ref<verdict(const T*)> judge) {
        for (;;) {
            const outlook ahead = watch.look();
            // The first steps prepare the matrix's pattern, which may wait for the device.
            const bool goes_far = next_ >= rows_ && ahead.expected >= least_replays * rows_;
            if (replays_ && goes_far && !turn_)
                turn_ = record<small>([&] {
                    for (int64_t k = 0; k != rows_; ++k) step(k);
                });

            const int64_t first = next_;
            const int64_t count = queues_steps<B>                           ? ahead.steps_to_queue(unit_)
                                  : turn_ && goes_far && first % rows_ == 0 ? rows_
                                                                            : 1;
            const bool needs_log = count > rows_;
            queue(count, step, needs_log);
            const auto seen = to_host(needs_log ? rows_of(log_, 0, count) : rows_of(ring_, 0, rows_));
            for (int64_t i = 0; i != count; ++i) {
                const int64_t row = needs_log ? i : (first + i) % rows_;
                if (const verdict found = judge(seen.data() + row * width_)) return *found;
            }
        }
    }

private:
    void queue(int64_t count, function_ref<void(int64_t)> step, bool logs) {
        for (int64_t done = 0; done != count;) {
            const int64_t row = next_ % rows_, steps = smaller(count - done, rows_ - row);
            if (turn_ && steps == rows_) {
                (*turn_)();
            } else {
                for (int64_t k = row; k != row + steps; ++k) step(k);
            }
            if (logs) rows_of(log_, done, steps) = rows_of(ring_, row, steps);
            done += steps;
            next_ += steps;
        }
    }

    view<T, 1, small> rows_of(vector<T, small>& totals, int64_t first, int64_t count) const {
        return totals(slice(first * width_, (first + count) * width_));
    }

    int64_t width_;
    bool replays_;
    int64_t unit_;
    int64_t rows_ = larger<int64_t>(unit_, 2);
    int64_t next_ = 0;
    vector<T, small> ring_ = made_on_each_process<B>([&] { return uninitialized<T, small>(rows_ * width_); });
    vector<T, small> log_ = uninitialized<T, small>(queues_steps<B> ? most_steps_unseen * width_ : 0);
    std::optional<recording<small>> turn_;  // once round the ring
};

}  // namespace weft::detail
