#pragma once

#include <functional>
#include <string>
#include <vector>

#include "peers/peers.hpp"

namespace bench {

struct timing {
    std::string name;
    double seconds = 0;
};

struct measurement {
    std::string row;
    std::string work;
    double weft_seconds = 0;
    std::vector<timing> peers;  ///< fastest first
    double difference = 0;      ///< the largest from any peer, relative, in the 2-norm

    [[nodiscard]] double ratio() const { return peers.front().seconds / weft_seconds; }
};

/// Median times of one call. Contenders take turns, so that a change in the machine's state hits all alike.
std::vector<timing> median_times(const contenders& field, const std::function<void()>& wait);

}  // namespace bench
