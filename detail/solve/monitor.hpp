#pragma once

#include <weft/detail/core/error.hpp>
#include <weft/detail/solve/pace.hpp>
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
inline bool is_number(double value) { return value == value; }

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

/// Follows a solver's residuals on the host. It counts the iterations, and says when to stop.
///
/// A cycle is a run of the method from one true residual. Its residuals come here squared, and in units of a
/// `scale` near the first, so that they fit the type whatever the size of `b`.
class monitor {
public:
    monitor(const solver_options& options, std::int64_t unknowns, double b_norm, double epsilon)
        : options_(&options),
          limit_(options.max_iterations.value_or(10 * unknowns)),
          b_norm_(b_norm),
          epsilon_(epsilon) {}

    [[nodiscard]] std::int64_t iterations() const { return iterations_; }
    [[nodiscard]] std::int64_t iterations_left() const { return limit_ - iterations_; }

    /// A power of two, which rounds nothing.
    [[nodiscard]] double scale() const { return cycle_.scale; }

    /// The squared residual at which the cycle ends.
    [[nodiscard]] double target() const { return cycle_.target; }

    /// Whether the cycle ended for a reason that only the host sees. A device has then gone on for some
    /// steps.
    [[nodiscard]] bool has_overrun() const { return cycle_.has_overrun; }

    /// Begins a cycle that is to take the residual's norm from `size` to `goal`, in reals of type R.
    template <class R>
    void start_cycle(double size, double goal) {
        const double scale = std::ldexp(1.0, std::ilogb(size));
        const double first = size / scale;
        // Below one rounding of its start, a recurrence says nothing of the true residual.
        const double wanted = std::max(goal / scale, first * epsilon_);
        const iterate start{iterations_, first * first};
        cycle_ = {.scale = scale,
                  .target = static_cast<R>(wanted * wanted),
                  .first = start,
                  .latest = start,
                  .least = start};
    }

    /// Notes by how much the matrix has lengthened a vector.
    void note_stretch(double ratio) {
        cycle_.most_stretch = std::max(cycle_.most_stretch, ratio);
        cycle_.looks_singular |= ratio < std::pow(epsilon_, 0.8) * cycle_.most_stretch;
    }

    /// Notes one more iteration.
    verdict count(double squared) {
        cycle_.latest = {++iterations_, squared};
        if (options_ != nullptr && options_->progress)
            options_->progress(iterations_, std::sqrt(squared) * (cycle_.scale / b_norm_));
        if (squared <= cycle_.target) return stop_reason::converged;
        if (!is_number(squared)) return overrun(stop_reason::not_finite);
        if (squared * epsilon_ * epsilon_ > cycle_.first.squared) return overrun(stop_reason::divergence);

        if (squared < clear_fall * cycle_.least.squared) {
            cycle_.least = cycle_.latest;
            cycle_.looks_singular = false;
        }
        if (squared * std::sqrt(epsilon_) > cycle_.least.squared) cycle_.before_rise = cycle_.least;
        // A matrix that is only badly scaled soon gains again.
        const std::int64_t patience = std::max(least_patience, cycle_.least.number - cycle_.first.number);
        if (cycle_.looks_singular && iterations_ - cycle_.least.number > patience)
            return overrun(stop_reason::singular);
        return iterations_left() == 0 ? verdict(stop_reason::iteration_limit) : std::nullopt;
    }

    outlook look() {
        return pace_.look(iterations_, iterations_left(), std::log(cycle_.latest.squared / cycle_.target));
    }

    /// Whether a true residual of this size is far from one that the cycle passed before a steep rise, as on
    /// a singular matrix.
    [[nodiscard]] bool has_lost_ground(double size) const {
        return cycle_.before_rise && size > 2 * scale() * std::sqrt(cycle_.before_rise->squared);
    }

    /// A silent monitor that ends the same cycle at its best step, unless that is its first or its last.
    /// What a recurrence gains after a rise is rounding error, if the true residual does not share it.
    [[nodiscard]] std::optional<monitor> up_to_best_step() const {
        const std::int64_t best =
            (has_overrun() ? cycle_.least : cycle_.before_rise.value_or(cycle_.least)).number;
        if (best == cycle_.first.number || best == iterations_) return std::nullopt;
        monitor again = *this;
        again.options_ = nullptr;
        again.iterations_ = cycle_.first.number;
        again.limit_ = best;
        again.pace_ = {};
        again.cycle_ = {.scale = scale(),
                        .target = target(),
                        .first = cycle_.first,
                        .latest = cycle_.first,
                        .least = cycle_.first};
        return again;
    }

private:
    static constexpr double clear_fall = 0.9;  // of a squared residual
    static constexpr std::int64_t least_patience = 30;

    struct iterate {
        std::int64_t number = 0;
        double squared = 0;
    };

    struct cycle {
        double scale = 1;
        double target = 0;
        iterate first;
        iterate latest;
        iterate least;
        std::optional<iterate> before_rise = std::nullopt;
        double most_stretch = 0;
        bool looks_singular = false;
        bool has_overrun = false;
    };

    stop_reason overrun(stop_reason why) {
        cycle_.has_overrun = true;
        return why;
    }

    const solver_options* options_;
    std::int64_t limit_;
    double b_norm_;
    double epsilon_;
    std::int64_t iterations_ = 0;
    cycle cycle_;
    pace pace_;
};

}  // namespace weft::detail
