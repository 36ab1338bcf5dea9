// Row 10c: a bare matmul(A, X), at the widths around those that WEFT_WITH_MKL hands to MKL.

#include "arena.hpp"
#include "products.hpp"

namespace bench {
namespace {

template <class Arena, class T>
measurement measure_width(const std::string& matrix, const pattern& shape, int width, bool is_frozen) {
    using B = typename Arena::backend;
    using P = typename Arena::peer_backend;
    const auto A = with_random_values<T, B>(shape);
    const auto frozen = is_frozen ? freeze(A) : weft::frozen<T, B>();
    const weft::matrix<T, B> X(shape.cols, width, random_values<T>(std::int64_t{shape.cols} * width, 5));
    weft::matrix<T, B> Y(shape.rows, width);

    const auto& peer_matrix = for_peers<P>(A);
    const auto& peer_x = for_peers<P>(X);
    weft::matrix<T, P> theirs(shape.rows, width);
    const contenders field = Arena::libraries_for(
        matrix_product<T>{pointers_of(peer_matrix), width, peer_x.data(), theirs.data()});
    return named("A * X, " + matrix + ", " + std::to_string(width) + " wide",
                 moving(product_bytes(shape, sizeof(T), width),
                        Arena::compete([&] { is_frozen ? Y = matmul(frozen, X) : Y = matmul(A, X); }, Y,
                                       field, theirs)));
}

measurements at_each_width(const settings& chosen, bool is_frozen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        measurements results;
        const pattern graph = standard_power_law(Arena::on_gpu, chosen);
        for (const int width : {2, 4, 7, 16, 33})
            results.push_back(measure_width<Arena, float>("power law", graph, width, is_frozen));

        const pattern grid = standard_7_point(Arena::on_gpu, chosen);
        for (const int width : {2, 4, 7})
            results.push_back(measure_width<Arena, double>("7-point, double", grid, width, is_frozen));

        constexpr int cached_rows = 4096;  // at most 115 kB of X
        const pattern tall = uniform_rows(standard_uniform_rows(Arena::on_gpu, chosen), cached_rows, 16);
        for (const int width : {2, 4, 7})
            results.push_back(measure_width<Arena, float>("X in cache", tall, width, is_frozen));
        return results;
    });
}

}  // namespace

measurements narrow_product(const settings& chosen) { return at_each_width(chosen, false); }
measurements frozen_narrow_product(const settings& chosen) { return at_each_width(chosen, true); }

}  // namespace bench
