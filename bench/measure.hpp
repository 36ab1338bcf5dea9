#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "peers/sparse.hpp"

namespace bench {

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
    std::optional<memory_use> workspace;

    [[nodiscard]] double ratio() const { return peers.front().seconds / weft_seconds; }
};

/// Median times of one call. Contenders take turns, so that a change in the machine's state hits all alike.
/// A slow one stops early, with fewer samples.
std::vector<timing> median_times(const contenders& field, const std::function<void()>& wait);

/// Relative, in the 2-norm. Fails if the patterns differ, or if this is not under `tolerance`.
double checked_difference(const outcome& ours, const builder& peer, double tolerance);

}  // namespace bench
