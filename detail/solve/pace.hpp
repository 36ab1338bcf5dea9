#pragma once

#include <weft/detail/solve/tuning.hpp>

#include <algorithm>
#include <cstdint>

namespace weft::detail {

/// How many iterations to queue on a device before the next look at them. Too few leave it idle, and those
/// after the last that counts are wasted.
class pace {
public:
    /// Half of those that the rate so far promises are left, in multiples of `unit`. `distance` is the
    /// logarithm of the residual over its target.
    std::int64_t steps_to_queue(std::int64_t iterations, double distance, std::int64_t unit) {
        const look now{iterations, distance};
        if (iterations == 0) first_ = last_ = now;
        const double rate = std::max(now.rate_since(first_), now.rate_since(last_));
        last_ = now;
        // An early rate says little.
        auto steps = std::clamp<std::int64_t>(iterations, 2, most_steps_unseen);
        if (rate > 0 && distance / rate / 2 < static_cast<double>(steps))
            steps = static_cast<std::int64_t>(distance / rate / 2) + 1;
        return std::max(steps / unit * unit, unit);
    }

private:
    struct look {
        std::int64_t iterations = 0;
        double distance = 0;

        [[nodiscard]] double rate_since(const look& earlier) const {
            const auto steps = static_cast<double>(iterations - earlier.iterations);
            return steps == 0 ? 0 : (earlier.distance - distance) / steps;
        }
    };

    look first_;
    look last_;
};

}  // namespace weft::detail
