#pragma once

#include <weft/detail/solve/tuning.hpp>

#include <algorithm>
#include <cstdint>

namespace weft::detail {

/// What the host knows when it decides how many iterations to queue.
struct outlook {
    std::int64_t done = 0;
    std::int64_t allowed = 0;
    std::int64_t expected = 0;  ///< at the rate so far, and no more than are allowed

    /// Too few leave a device idle, and those after the last that counts are wasted. So it takes half of
    /// those that are expected, in multiples of `unit`. An early rate says little, so those that are done set
    /// a limit.
    [[nodiscard]] std::int64_t steps_to_queue(std::int64_t unit) const {
        std::int64_t steps = std::clamp<std::int64_t>(unit * done, 2, most_steps_unseen);
        if (expected < allowed) steps = std::min(steps, expected / 2 + 1);
        return std::min(std::max(steps / unit * unit, unit), allowed);
    }
};

/// Estimates the rate of convergence from one look to the next.
class pace {
public:
    /// `distance` is the logarithm of the residual over its target.
    outlook look(std::int64_t done, std::int64_t allowed, double distance) {
        const point now{done, distance};
        if (done == 0) first_ = last_ = now;
        const double rate = std::max(now.rate_since(first_), now.rate_since(last_));
        last_ = now;
        const bool ends_sooner = rate > 0 && distance / rate < static_cast<double>(allowed);
        return {done, allowed, ends_sooner ? static_cast<std::int64_t>(distance / rate) : allowed};
    }

private:
    struct point {
        std::int64_t done = 0;
        double distance = 0;

        [[nodiscard]] double rate_since(const point& earlier) const {
            const auto steps = static_cast<double>(done - earlier.done);
            return steps == 0 ? 0 : (earlier.distance - distance) / steps;
        }
    };

    point first_;
    point last_;
};

}  // namespace weft::detail
