// k-means finds the clusters in a cloud of points, and then new points join the cluster that most of their
// nearest neighbours are in. The points are drawn around known centres, which is the check.

#include <cmath>
#include <cstdint>
#include <iostream>

#include "common.hpp"

namespace {

using std::int64_t;
using weft::newaxis;

constexpr int dimensions = 16;
constexpr int clusters = 12;
constexpr int queries = 64;
constexpr int neighbours = 10;
constexpr int iteration_limit = 100;

/// From each row of `a` to each row of `b`. The differences are never stored.
auto squared_distances(const weft::dense_operand auto& a, const weft::dense_operand auto& b) {
    return sum<2>(square(a(weft::all, newaxis) - b));
}

template <class B>
struct clustering {
    weft::matrix<float, B> centres;
    weft::vector<int64_t, B> labels;
};

/// Lloyd's algorithm, starting from the first points.
template <class B>
clustering<B> k_means(const weft::matrix<float, B>& points) {
    weft::matrix<float, B> centres = points(weft::slice(0, clusters));
    weft::vector<int64_t, B> labels = weft::full(-1, points.rows()), nearest;
    for (int iteration = 1; iteration <= iteration_limit; ++iteration) {
        nearest = argmin<1>(squared_distances(points, centres));
        const auto moved = item(count_nonzero(nearest != labels));
        std::cout << "iteration " << iteration << ": " << moved << " points change cluster\n";
        if (moved == 0) return {centres, labels};
        swap(labels, nearest);

        weft::matrix<double, B> sums(clusters, dimensions);  // a scatter-add rounds at each addition
        sums(labels) += points;
        const auto sizes = bincount(labels, clusters)(weft::all, newaxis);
        centres = where(sizes > 0, sums / sizes, centres);
    }
    example::fail("no convergence in ", iteration_limit, " iterations");
}

template <class B>
bool run(int count) {
    using matrix = weft::matrix<float, B>;
    const matrix planted = 1.5 * weft::normal<float>(1, clusters, dimensions);
    const auto drawn = [&](std::uint64_t seed, int rows) -> matrix {
        return planted(weft::iota(rows) % clusters) + weft::normal<float>(seed, rows, dimensions);
    };
    const matrix points = drawn(2, count), fresh = drawn(3, queries);

    const auto [centres, labels] = k_means(points);

    const matrix distances = squared_distances(fresh, points);
    const auto nearest = top_k(-distances, neighbours).indices;
    const auto votes = sum<1>(take(labels, nearest)(weft::all, weft::all, newaxis) == weft::iota(clusters));
    const weft::vector<int64_t, B> joined = argmax<1>(votes);

    // A mean of n points strays by 1 / sqrt(n) along each axis, and a little more where clusters overlap.
    const matrix apart = sqrt(squared_distances(planted, centres));
    const double allowed = 0.02 + 2 * std::sqrt(double{dimensions} * clusters / count);
    bool right =
        example::check("farthest planted centre from a found one", item(max(min<1>(apart))), allowed);

    // Exactly j points are nearer than neighbour j, unless some are as near.
    const auto reach = eval(take_along_axis<1>(distances, nearest))(weft::all, weft::all, newaxis);
    const auto nearer = sum<2>(distances(weft::all, newaxis) < reach);
    const auto as_near = sum<2>(distances(weft::all, newaxis) <= reach);
    const auto place = weft::iota(neighbours);
    right &= example::check("misplaced neighbours", double(item(sum(nearer > place || as_near <= place))), 0);

    const auto home = argmin<1>(apart)(weft::iota(queries) % clusters);
    return example::check("share of new points misjudged", item(mean(joined != home)), 0.05) && right;
}

}  // namespace

int main(int argc, char** argv) try {
    const example::command_line command(argc, argv, "clusters [--points N]");
    const int count = command.number("--points", 1'000'000, 1'000, 100'000'000);
    std::cout << count << " points in " << dimensions << " dimensions, around " << clusters << " centres\n";
    return command.on_backends([&]<class B>(B) { return run<B>(count); });
} catch (const std::exception& failure) {
    return example::report(failure);
}
