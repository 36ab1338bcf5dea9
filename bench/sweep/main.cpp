// Row 15: each statement's least bytes over its time, as a share of a copy's bandwidth.
// `weft_sweep SEED...` runs only those statements, for a profiler.

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "../measure.hpp"
#include "sweep.hpp"

namespace bench::sweep {
namespace {

std::map<int, outcome (*)()>& statements() {
    static std::map<int, outcome (*)()> all;
    return all;
}

double seconds_for(const std::function<void()>& run) {
    return median_times({{"weft", run}}, weft::synchronize<weft::default_backend>).front().seconds;
}

double copy_bandwidth() {
    constexpr int64_t count = int64_t{1} << 27;
    const weft::vector<float> from = filled_line<float>(0, count);
    weft::vector<float> to(count);
    return 2.0 * sizeof(float) * count / seconds_for([&] { to = from; });
}

void run(std::vector<int> seeds) {
    if (seeds.empty()) {
        for (const auto& each : statements()) seeds.push_back(each.first);
    }
    const double bandwidth = copy_bandwidth();
    std::cout << std::fixed << std::setprecision(0) << "A copy moves " << bandwidth / 1e9 << " GB/s\n";
    std::vector<double> shares;
    for (const int seed : seeds) {
        if (!statements().contains(seed))
            throw std::runtime_error("no statement has seed " + std::to_string(seed));
        const outcome result = statements()[seed]();
        shares.push_back(100 * result.bytes_per_second / bandwidth);
        std::cout << std::setw(4) << shares.back() << "%  " << result.label << '\n' << std::flush;
    }
    std::sort(shares.begin(), shares.end());
    std::cout << "Of " << shares.size() << ", the median is " << shares.at(shares.size() / 2)
              << "% and the worst " << shares.front() << "%\n";
}

}  // namespace

bool add_statement(int seed, outcome (*measure)()) {
    statements()[seed] = measure;
    return true;
}

template <class T>
weft::vector<T> filled_line(int64_t array, int64_t count) {
    return cast<T>((iota(count) * 7 + iota(count) / 13 + array) % 11 - 5);
}

template weft::vector<std::int8_t> filled_line(int64_t, int64_t);
template weft::vector<std::int16_t> filled_line(int64_t, int64_t);
template weft::vector<int> filled_line(int64_t, int64_t);
template weft::vector<float> filled_line(int64_t, int64_t);
template weft::vector<double> filled_line(int64_t, int64_t);
template weft::vector<number> filled_line(int64_t, int64_t);

int64_t place_of(const position& at, std::initializer_list<int64_t> shape) {
    int64_t place = 0;
    for (std::size_t axis = 0; const int64_t extent : shape) place = place * extent + at.at(axis++);
    return place;
}

number sum_along(position at, std::size_t axis, int64_t count, number (*term)(position)) {
    number total;
    for (at.at(axis) = 0; at[axis] < count; ++at[axis]) total += term(at);
    return total;
}

outcome measured(const char* label, int64_t least_bytes, std::span<const int64_t> shape,
                 const std::function<void()>& run, const std::function<number(int64_t)>& found,
                 number (*expected)(position)) {
    const double seconds = seconds_for(run);
    std::mt19937_64 random(static_cast<std::uint64_t>(least_bytes));
    for (int sample = 0; sample != 6; ++sample) {
        position at{};
        int64_t place = 0;
        for (std::size_t axis = 0; axis != shape.size(); ++axis) {
            at.at(axis) = sample == 0 ? shape[axis] - 1
                                      : std::uniform_int_distribution<int64_t>(0, shape[axis] - 1)(random);
            place = place * shape[axis] + at[axis];
        }
        if (const number wanted = expected(at); !(std::abs(found(place) - wanted) <= 1e-5 * std::abs(wanted)))
            throw std::runtime_error(std::string(label) + ": element " + std::to_string(place) + " is wrong");
    }
    return {label, static_cast<double>(least_bytes) / seconds};
}

}  // namespace bench::sweep

int main(int argc, char** argv) try {
    std::vector<int> seeds;
    for (int i = 1; i < argc; ++i) seeds.push_back(std::stoi(argv[i]));
    bench::sweep::run(seeds);
    return 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
