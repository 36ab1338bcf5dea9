// Row 3: matmul(A, x), in double.

#include "arena.hpp"

namespace bench {
namespace {

template <class Arena>
measurement measure_product(const char* work, const pattern& shape) {
    using B = typename Arena::backend;
    using P = typename Arena::peer_backend;
    const auto A = with_random_values<double, B>(shape);
    const weft::vector<double, B> x(random_values<double>(shape.cols, 7));
    weft::vector<double, B> y(shape.rows);

    const auto& peer_matrix = for_peers<P>(A);
    const auto& peer_x = for_peers<P>(x);
    weft::vector<double, P> theirs(shape.rows);
    const contenders field =
        Arena::peers().multiply_vector({pointers_of(peer_matrix), peer_x.data(), theirs.data()});

    measurement result = Arena::compete([&] { y = matmul(A, x); }, y, field, theirs);
    result.work = work;
    return result;
}

}  // namespace

measurements matrix_vector(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        const auto side = [&](int standard) { return scaled_side(standard, 3, chosen); };
        const int rows = scaled(Arena::on_gpu ? 2'000'000 : 1'000'000, chosen);
        measurements results;
        results.push_back(
            measure_product<Arena>("A * x, 7-point", stencil(side(Arena::on_gpu ? 200 : 128), 7)));
        results.push_back(
            measure_product<Arena>("A * x, 27-point", stencil(side(Arena::on_gpu ? 128 : 80), 27)));
        results.push_back(measure_product<Arena>("A * x, uniform", uniform_rows(rows, rows, 16)));
        results.push_back(
            measure_product<Arena>("A * x, power law", standard_power_law(Arena::on_gpu, chosen)));
        return results;
    });
}

}  // namespace bench
