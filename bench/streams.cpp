// Row 6: work in float that memory should limit. On a GPU the peer is a copy of as many bytes, and the result
// is checked against the CPU's loop. On a CPU it is that loop, and in row 6b Eigen, with both sides on one
// thread.

#include <Kokkos_Core.hpp>

#include <tuple>

#include "arena.hpp"

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace bench {
namespace {

using cpu = weft::backend::cpu;

template <class Arena>
class streams {
public:
    streams(const settings& chosen, bool against_eigen)
        : against_eigen_(against_eigen), side_(scaled_side(Arena::on_gpu ? 16384 : 6000, 2, chosen)) {}

    measurements measure_all() {
        return {measure_triad(), measure_dot(), measure_sums<0>(), measure_sums<1>(), measure_options()};
    }

private:
    using B = typename Arena::backend;
    using vector = weft::vector<float, B>;

    [[nodiscard]] std::int64_t count() const { return side_ * side_; }

    [[nodiscard]] vector random(int seed, float low, float high) const {
        return low + (high - low) * weft::uniform<float>(seed, count());
    }

    /// `moved` counts the elements that the work reads and writes.
    template <class Ours, class Work, class Theirs>
    measurement compete(const char* name, std::int64_t moved, const std::function<void()>& run, Ours& ours,
                        const Work& work, Theirs& theirs) const {
        measurement result;
        if constexpr (Arena::on_gpu) {
            const double difference = largest_difference(run, ours, {loop_contender(work)}, theirs);
            result = Arena::race(run, device_copies(moved * float_bytes));
            result.difference = difference;
        } else {
            // Eigen adds in a few running floats, which at this length costs it half its digits.
            result = against_eigen_ ? Arena::compete(run, ours, library_contenders(work), theirs, 1e-2)
                                    : Arena::compete(run, ours, {loop_contender(work)}, theirs);
        }
        result.work = name;
        result.bytes = moved * float_bytes;
        return result;
    }

    measurement measure_triad() {
        const vector b = random(1, -1, 1);
        const vector c = random(2, -1, 1);
        vector a(count());
        const auto& host_b = for_peers<cpu>(b);
        const auto& host_c = for_peers<cpu>(c);
        weft::vector<float, cpu> theirs(count());
        return compete(
            "triad", 3 * count(), [&] { a = b + 3 * c; }, a,
            triad{count(), 3, host_b.data(), host_c.data(), theirs.data()}, theirs);
    }

    measurement measure_dot() {
        const vector x = random(1, 0, 1);
        const vector y = random(2, 0, 1);
        weft::scalar<float, B> total;
        const auto& host_x = for_peers<cpu>(x);
        const auto& host_y = for_peers<cpu>(y);
        weft::scalar<float, cpu> theirs;
        return compete(
            "dot", 2 * count(), [&] { total = dot(x, y); }, total,
            inner_product{count(), host_x.data(), host_y.data(), theirs.data()}, theirs);
    }

    template <int Axis>
    measurement measure_sums() {
        const weft::matrix<float, B> m = weft::uniform<float>(1, side_, side_);
        vector sums(side_);
        const auto& host_m = for_peers<cpu>(m);
        weft::vector<float, cpu> theirs(side_);
        return compete(
            Axis == 0 ? "sum<0>" : "sum<1>", count() + side_, [&] { sums = sum<Axis>(m); }, sums,
            axis_sum{Axis, side_, side_, host_m.data(), theirs.data()}, theirs);
    }

    measurement measure_options() {
        const vector spot = random(1, 5, 30);
        const vector strike = random(2, 1, 100);
        const vector years = random(3, 0.25, 10);
        const auto cdf = [](auto d) { return 0.5 + 0.5 * erf(0.70710678 * d); };
        const auto prices = let(option_prices::volatility * sqrt(years), [&](auto spread) {
            return let(strike * exp(-option_prices::rate * years), [&](auto discounted) {
                return let(log(spot / discounted) / spread + 0.5 * spread, [&](auto d1) {
                    return let(spot * cdf(d1) - discounted * cdf(d1 - spread),
                               [&](auto call) { return std::tuple{call, call - spot + discounted}; });
                });
            });
        });
        weft::matrix<float, B> both(2, count());

        const auto& host_spot = for_peers<cpu>(spot);
        const auto& host_strike = for_peers<cpu>(strike);
        const auto& host_years = for_peers<cpu>(years);
        weft::matrix<float, cpu> theirs(2, count());
        const option_prices work{count(),           host_spot.data(), host_strike.data(),
                                 host_years.data(), theirs(0).data(), theirs(1).data()};
        return compete(
            "Black-Scholes", 5 * count(), [&] { outputs(both(0), both(1)) = prices; }, both, work, theirs);
    }

    bool against_eigen_;
    std::int64_t side_;
};

}  // namespace

measurements streaming(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) { return streams<Arena>(chosen, false).measure_all(); });
}

measurements streaming_on_one_thread(const settings& chosen) {
    eval(weft::vector<float, cpu>(1) + 1);  // starts Kokkos
    if (chosen.backend != "cpu" || Kokkos::DefaultHostExecutionSpace().concurrency() > 1) return {};
#if defined(_OPENMP)
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
#endif
    measurements results = streams<arena<cpu, cpu>>(chosen, true).measure_all();
#if defined(_OPENMP)
    omp_set_num_threads(threads);
#endif
    return results;
}

}  // namespace bench
