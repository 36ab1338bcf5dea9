#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "peers/sparse.hpp"

namespace bench {

/// How far a peer's result may be from weft's, relatively, unless a case says otherwise.
inline constexpr double usual_epsilons = 200;

struct timing {
    std::string name;
    double seconds = 0;
};

struct memory_use {
    std::int64_t bytes = 0;
    std::int64_t bound = 0;
};

struct measurement {
    std::string row;
    std::string work;
    double weft_seconds = 0;
    std::vector<timing> peers;  ///< fastest first
    double difference = 0;      ///< the largest from any peer, relative, in the 2-norm
    std::int64_t bytes = 0;     ///< the least that the work must move, or 0 where that says nothing
    std::optional<memory_use> workspace;

    [[nodiscard]] double ratio() const { return peers.front().seconds / weft_seconds; }

    [[nodiscard]] double roofline_share(double copy_bandwidth) const {
        return static_cast<double>(bytes) / weft_seconds / copy_bandwidth;
    }
};

/// For a run that only checks results: each time is then of one call.
void time_each_call_once();

/// Median times of one call. Contenders take turns, so that a change in the machine's state hits all alike.
/// A slow one stops early, with fewer samples.
std::vector<timing> median_times(const contenders& field, const std::function<void()>& wait);

/// Relative, in the 2-norm. Fails if the patterns differ, or if this is not under `tolerance`.
double checked_difference(const outcome& ours, const builder& peer, double tolerance);

}  // namespace bench
