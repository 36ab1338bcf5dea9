#pragma once

#include <weft/detail/core/function_ref.hpp>
#include <weft/detail/solve/monitor.hpp>
#include <weft/host.hpp>

#include <span>

namespace weft::detail {

/// The inner products of a method's latest steps, on the device, and the loop that runs those steps.
///
/// No kernel is spent on scalars alone: each step derives its coefficients from these totals, and whether the
/// method has stopped. The host reads them now and then, and finds the step at which it did.
template <class T, class B>
class step_totals {
public:
    /// Each step has `width` totals. Those of the steps before the first are 1.
    step_totals(int64_t width, bool is_light)
        : width_(width), together_(is_light && !engine<B>::synchronous ? light_steps_together : 1) {
        ring_ = 1;
    }

    /// One total of a step. It stays until two more steps have begun.
    view<T, 0, B> operator()(int64_t step, int64_t total) {
        return ring_((step + rows_) % rows_ * width_ + total);
    }

    /// The steps that have been queued.
    [[nodiscard]] int64_t steps() const { return next_; }

    /// Calls `step(0)`, `step(1)` and so on, until `judge` finds a reason to stop in the totals of one.
    stop_reason iterate(monitor& watch, function_ref<void(int64_t)> step,
                        function_ref<verdict(const T*)> judge) {
        for (;;) {
            const int64_t first = next_;
            const int64_t count = engine<B>::synchronous ? 1 : watch.steps_to_queue(together_);
            const bool needs_log = count > rows_;
            while (next_ != first + count) {
                const int64_t from = next_;
                const int64_t to = smaller(first + count, (from / rows_ + 1) * rows_);
                while (next_ != to) step(next_++);
                if (needs_log)
                    rows_of(log_, from - first, to - from) = rows_of(ring_, from % rows_, to - from);
            }
            const auto seen = to_host(needs_log ? log_ : ring_);
            for (int64_t i = 0; i != count; ++i) {
                const int64_t row = needs_log ? i : (first + i) % rows_;
                if (const verdict found = judge(seen.data() + row * width_)) return *found;
            }
        }
    }

private:
    view<T, 1, B> rows_of(vector<T, B>& totals, int64_t first, int64_t count) const {
        return totals(slice(first * width_, (first + count) * width_));
    }

    int64_t width_;
    int64_t together_;
    int64_t rows_ = larger<int64_t>(together_, 2);
    int64_t next_ = 0;
    vector<T, B> ring_ = vector<T, B>(rows_ * width_);
    vector<T, B> log_ = vector<T, B>(engine<B>::synchronous ? 0 : most_steps_unseen * width_);
};

}  // namespace weft::detail
