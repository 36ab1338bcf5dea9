#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/solve/tuning.hpp>
#include <weft/solve/options.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

namespace weft::detail {

/// Why a method stops, or nothing while it goes on.
using verdict = std::optional<stop_reason>;

/// Unlike the standard library's, these keep their meaning under -ffast-math.
inline bool is_finite_size(double size) { return size <= std::numeric_limits<double>::max(); }
inline bool is_number(double value) { return value <= 0 || value > 0; }

inline void require_valid(std::string_view call, const solver_options& options) {
    const auto require = [&](std::string_view name, auto value, int least) {
        if (!(value >= least))
            throw error(text(call, ": ", name, " is ", value, ", and must be at least ", least));
    };
    require("rtol", options.rtol, 0);
    require("atol", options.atol, 0);
    require("max_iterations", options.max_iterations.value_or(0), 0);
    require("restart", options.restart, 1);
}

/// Follows a solver's residuals on the host. It counts the iterations, and says when to look again.
///
/// A cycle is a run of the method from one true residual. Its residuals come here squared, and in units of a
/// `scale` near the first, so that they fit the type whatever the size of `b`.
class monitor {
public:
    monitor(const solver_options& options, std::int64_t unknowns, double b_norm, double epsilon)
        : options_(options),
          limit_(options.max_iterations.value_or(10 * unknowns)),
          b_norm_(b_norm),
          epsilon_(epsilon) {}

    [[nodiscard]] std::int64_t iterations() const { return iterations_; }
    [[nodiscard]] std::int64_t iterations_left() const { return limit_ - iterations_; }

    /// The squared residual at which the cycle ends.
    [[nodiscard]] double target() const { return target_; }

    /// Begins a cycle that is to take the residual's norm from `size` to `goal`, in reals of type R. Returns
    /// the scale, which is a power of two and so rounds nothing.
    template <class R>
    R start_cycle(double size, double goal) {
        scale_ = std::ldexp(1.0, std::ilogb(size));
        // Below one rounding of its start, a recurrence says nothing of the true residual.
        const double wanted = std::max(goal / scale_, size / scale_ * epsilon_);
        target_ = static_cast<R>(wanted * wanted);
        latest_ = (size / scale_) * (size / scale_);
        least_ = latest_;
        if (iterations_ == 0) first_look_ = last_look_ = {0, log_of(latest_)};
        return static_cast<R>(scale_);
    }

    /// Notes one more iteration.
    verdict count(double squared_residual) {
        ++iterations_;
        latest_ = squared_residual;
        if (options_.progress) options_.progress(iterations_, std::sqrt(latest_) * (scale_ / b_norm_));
        if (latest_ <= target_) return stop_reason::converged;
        if (!is_number(latest_)) return stop_reason::not_finite;
        if (latest_ * epsilon_ * epsilon_ > least_) return stop_reason::divergence;
        least_ = std::min(least_, latest_);
        return iterations_left() == 0 ? verdict(stop_reason::iteration_limit) : std::nullopt;
    }

    /// How many iterations to queue before the next look: half of those that the rate so far promises are
    /// left, in multiples of `unit`. Those after the last that counts are wasted, and change nothing.
    std::int64_t steps_to_queue(std::int64_t unit) {
        const look now{iterations_, log_of(latest_)};
        const double rate = std::max(now.rate_since(first_look_), now.rate_since(last_look_));
        last_look_ = now;
        // An early rate says little.
        auto steps = std::clamp<std::int64_t>(iterations_, 2, most_steps_unseen);
        const double half = (now.log_residual - log_of(target_)) / rate / 2;
        if (rate > 0 && half < static_cast<double>(steps)) steps = static_cast<std::int64_t>(half) + 1;
        return std::min(std::max(steps / unit * unit, unit), iterations_left());
    }

private:
    struct look {
        std::int64_t iterations = 0;
        double log_residual = 0;

        [[nodiscard]] double rate_since(const look& earlier) const {
            const auto steps = static_cast<double>(iterations - earlier.iterations);
            return steps == 0 ? 0 : (earlier.log_residual - log_residual) / steps;
        }
    };

    [[nodiscard]] double log_of(double squared) const { return std::log(squared) / 2 + std::log(scale_); }

    const solver_options& options_;
    std::int64_t limit_;
    double b_norm_;
    double epsilon_;
    std::int64_t iterations_ = 0;
    double scale_ = 1;
    double target_ = 0;
    double latest_ = 0;
    double least_ = 0;
    look first_look_;
    look last_look_;
};

}  // namespace weft::detail
