#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>

namespace bench {
namespace {

constexpr int samples = 21;
constexpr double seconds_per_sample = 0.01;

double seconds_per_call(const contender& timed, int calls, const std::function<void()>& wait) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) timed.run();
    wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

}  // namespace

std::vector<timing> median_times(const contenders& field, const std::function<void()>& wait) {
    // Short calls are timed in batches, so that the wait at the end does not count for much.
    std::vector<int> calls;
    for (const contender& each : field) {
        seconds_per_call(each, 2, wait);
        calls.push_back(static_cast<int>(
            std::clamp(seconds_per_sample / seconds_per_call(each, 2, wait), 1.0, 100'000.0)));
    }

    std::vector<std::vector<double>> times(field.size());
    for (int sample = 0; sample < samples; ++sample) {
        for (std::size_t i = 0; i < field.size(); ++i)
            times[i].push_back(seconds_per_call(field[i], calls[i], wait));
    }

    std::vector<timing> medians;
    for (std::size_t i = 0; i < field.size(); ++i) {
        std::sort(times[i].begin(), times[i].end());
        medians.push_back({field[i].name, times[i][samples / 2]});
    }
    return medians;
}

}  // namespace bench
