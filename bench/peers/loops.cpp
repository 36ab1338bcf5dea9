#include <algorithm>
#include <cmath>

#include "dense.hpp"

namespace bench {
namespace {

constexpr const char* name = "OpenMP loop";

float normal_distribution(float x) { return 0.5F + 0.5F * std::erf(0.70710678F * x); }

}  // namespace

contender loop_contender(const triad& work) {
    return {name, [work] {
                const triad w = work;
#pragma omp parallel for simd firstprivate(w)
                for (std::int64_t i = 0; i < w.count; ++i) w.a[i] = w.b[i] + w.scale * w.c[i];
            }};
}

contender loop_contender(const inner_product& work) {
    return {name, [work] {
                // In blocks, since one running float would lose too many digits to be compared.
                constexpr std::int64_t block = 4096;
                double total = 0;
#pragma omp parallel for reduction(+ : total)
                for (std::int64_t first = 0; first < work.count; first += block) {
                    const std::int64_t last = std::min(work.count, first + block);
                    float part = 0;
                    for (std::int64_t i = first; i < last; ++i) part += work.x[i] * work.y[i];
                    total += part;
                }
                *work.result = static_cast<float>(total);
            }};
}

contender loop_contender(const axis_sum& work) {
    if (work.axis == 1) {
        return {name, [work] {
#pragma omp parallel for
                    for (std::int64_t i = 0; i < work.rows; ++i) {
                        const float* row = work.matrix + i * work.cols;
                        float total = 0;
                        for (std::int64_t j = 0; j < work.cols; ++j) total += row[j];
                        work.sums[i] = total;
                    }
                }};
    }
    return {name, [work] {
                float* sums = work.sums;
                const std::int64_t cols = work.cols;
                std::fill_n(sums, cols, 0.0F);
#pragma omp parallel for reduction(+ : sums[ : cols])
                for (std::int64_t i = 0; i < work.rows; ++i) {
                    const float* row = work.matrix + i * cols;
#pragma omp simd
                    for (std::int64_t j = 0; j < cols; ++j) sums[j] += row[j];
                }
            }};
}

contender loop_contender(const option_prices& work) {
    return {name, [work] {
                const option_prices w = work;
#pragma omp parallel for simd firstprivate(w)
                for (std::int64_t i = 0; i < w.count; ++i) {
                    const float spread = option_prices::volatility * std::sqrt(w.years[i]);
                    const float discounted = w.strike[i] * std::exp(-option_prices::rate * w.years[i]);
                    const float d1 = std::log(w.spot[i] / discounted) / spread + 0.5F * spread;
                    const float call =
                        w.spot[i] * normal_distribution(d1) - discounted * normal_distribution(d1 - spread);
                    w.put[i] = call - w.spot[i] + discounted;
                    w.call[i] = call;
                }
            }};
}

}  // namespace bench
