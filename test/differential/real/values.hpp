#pragma once

// The data of a trial, drawn from its seed.

#include <array>
#include <cmath>
#include <random>

#include "differential/real/oracle.hpp"

namespace real_programs {

enum class regime { ordinary, cancelling, large, any_magnitude, near_limits, special, count };

class value_source {
public:
    value_source(format type, regime kind, int seed)
        : type_(type), kind_(kind), bits_(static_cast<std::uint64_t>(seed)), base_(4 * fraction() - 2) {}

    /// In [0, count).
    std::int64_t below(std::int64_t count) {
        return static_cast<std::int64_t>(bits_() % static_cast<std::uint64_t>(count));
    }

    wide_values draw(std::int64_t count) {
        wide_values values(static_cast<std::size_t>(count));
        for (wide& each : values)
            each = {type_.rounded(part()), type_.is_complex ? type_.rounded(part()) : 0};
        return values;
    }

private:
    long double fraction() { return static_cast<long double>(bits_()) * 0x1p-64L; }

    template <class... Choices>
    long double one_of(Choices... choices) {
        return std::array<long double, sizeof...(Choices)>{choices...}.at(
            static_cast<std::size_t>(below(sizeof...(Choices))));
    }

    long double part() {
        const long double sign = one_of(1.0L, -1.0L);
        const long double ordinary = 3 * sign * fraction();
        const long double low = std::log2(type_.smallest());
        const long double high = std::log2(type_.largest());
        switch (kind_) {
            case regime::cancelling:
                return one_of(base_, base_ * base_, 1.0L) * (1 + 8 * ordinary * type_.epsilon());
            case regime::large:
                return 1e10L * ordinary;
            case regime::any_magnitude:
                return sign * std::exp2(low + (high - low) * fraction());
            case regime::near_limits:
                return ordinary * one_of(type_.largest() / 3, std::sqrt(type_.largest()), type_.smallest(),
                                         std::sqrt(type_.smallest()), high / 2, 1.0L);
            case regime::special:
                if (below(4) != 0) return ordinary;
                return sign *
                       one_of(0.0L, 0.0L, 1.0L, HUGE_VALL, std::nanl(""), type_.largest(), type_.smallest());
            default:
                return ordinary;
        }
    }

    format type_;
    regime kind_;
    std::mt19937_64 bits_;
    long double base_;
};

}  // namespace real_programs
