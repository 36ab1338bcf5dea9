#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <stdexcept>

namespace bench {
namespace {

constexpr int most_samples = 21;
constexpr int fewest_samples = 5;
constexpr double seconds_per_contender = 1.5;
constexpr double seconds_per_sample = 0.01;
constexpr double seconds_to_settle = 0.04;  // OpenMP's idle threads spin for up to half of this

bool times_once = false;

double seconds_per_call(const contender& timed, int calls, const std::function<void()>& wait) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) timed.run();
    wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

struct series {
    int calls = 1;  ///< in a sample
    std::vector<double> times;

    [[nodiscard]] bool is_complete() const {
        if (times_once) return true;
        const double spent = calls * std::accumulate(times.begin(), times.end(), 0.0);
        return std::ssize(times) >= (spent > seconds_per_contender ? fewest_samples : most_samples);
    }
};

void settle(const contender& timed, int calls, const std::function<void()>& wait) {
    for (double spent = 0; spent < seconds_to_settle;) spent += calls * seconds_per_call(timed, calls, wait);
}

series warm_up(const contender& timed, const std::function<void()>& wait) {
    seconds_per_call(timed, 1, wait);
    if (times_once) return {1, {seconds_per_call(timed, 1, wait)}};
    if (timed.settles) settle(timed, 1, wait);
    const double once = seconds_per_call(timed, 1, wait);
    if (once * most_samples > seconds_per_contender) return {1, {once}};  // too slow to throw a call away

    // Short calls are timed in batches, so that the wait at the end does not count for much.
    const auto batch_judged_by = [&](int calls) {
        return static_cast<int>(
            std::clamp(seconds_per_sample / seconds_per_call(timed, calls, wait), 1.0, 1e5));
    };
    return {batch_judged_by(batch_judged_by(2)), {}};
}

}  // namespace

void time_each_call_once() { times_once = true; }

std::vector<timing> median_times(const contenders& field, const std::function<void()>& wait) {
    std::vector<series> all;
    for (const contender& each : field) all.push_back(warm_up(each, wait));

    for (int sample = 0; sample < most_samples; ++sample) {
        for (std::size_t i = 0; i < field.size(); ++i) {
            if (all[i].is_complete()) continue;
            if (field[i].settles) settle(field[i], all[i].calls, wait);
            all[i].times.push_back(seconds_per_call(field[i], all[i].calls, wait));
        }
    }

    std::vector<timing> medians;
    for (std::size_t i = 0; i < field.size(); ++i) {
        std::vector<double>& times = all[i].times;
        std::sort(times.begin(), times.end());
        medians.push_back({field[i].name, (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2});
    }
    return medians;
}

double checked_difference(const outcome& ours, const builder& peer, double tolerance) {
    const outcome theirs = peer.take_result();
    if (theirs.offsets != ours.offsets || theirs.columns != ours.columns ||
        theirs.values.size() != ours.values.size()) {
        throw std::runtime_error(peer.name + " and weft differ in pattern, with " +
                                 std::to_string(theirs.values.size()) + " and " +
                                 std::to_string(ours.values.size()) + " entries");
    }
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < ours.values.size(); ++i) {
        error += (theirs.values[i] - ours.values[i]) * (theirs.values[i] - ours.values[i]);
        size += ours.values[i] * ours.values[i];
    }
    const double difference = std::sqrt(error / size);
    if (!(difference < tolerance))
        throw std::runtime_error(peer.name + " and weft differ by " + std::to_string(difference));
    return difference;
}

}  // namespace bench
