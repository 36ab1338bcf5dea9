// Row 18: the products of rows 3, 3c, 10c and 12a on freeze(A), and 3 by 3 blocks. Row 18b: freezing.

#include "arena.hpp"
#include "products.hpp"

namespace bench {
namespace {

constexpr int elasticity_block = 3;

/// The peers get a transpose that is stored, as weft's is.
template <class Arena>
measurement measure_frozen(const pattern& shape, const std::vector<double>& values,
                           bool is_transposed = false, [[maybe_unused]] int block = 1) {
    using B = typename Arena::backend;
    using P = typename Arena::peer_backend;
    weft::csr<double, B> given(shape.rows, shape.cols, shape.offsets, shape.columns, values);
    const auto A = freeze(given);
    if (is_transposed) given = transpose(given);
    const weft::vector<double, B> x(random_values<double>(given.cols(), 7));
    weft::vector<double, B> y(given.rows());

    const auto& peer_matrix = for_peers<P>(given);
    const auto& peer_x = for_peers<P>(x);
    weft::vector<double, P> theirs(given.rows());
    const vector_product product{pointers_of(peer_matrix), peer_x.data(), theirs.data()};
    contenders field = Arena::peers().multiply_vector(product);
    if constexpr (Arena::on_gpu) {
        for (contender& each : cuda_contenders_in_other_formats(product, block))
            field.push_back(std::move(each));
    }
    return Arena::compete([&] { is_transposed ? y = matmul(transpose(A), x) : y = matmul(A, x); }, y, field,
                          theirs);
}

template <class Arena>
measurement measure_freezing(const pattern& shape, const std::vector<double>& values) {
    using B = typename Arena::backend;
    const weft::csr<double, B> given(shape.rows, shape.cols, shape.offsets, shape.columns, values);
    const auto A = freeze(given);
    const weft::vector<double, B> x(random_values<double>(shape.cols, 7));
    weft::vector<double, B> y(shape.rows);
    const auto products = [&] {
        for (int i = 0; i < 50; ++i) y = matmul(A, x);
    };
    return Arena::race([&] { (void)freeze(given); }, {{"weft, 50 products", products}});
}

pattern standard_elasticity(bool on_gpu, const settings& chosen) {
    return in_blocks(stencil(scaled_side(on_gpu ? 64 : 40, 3, chosen), 27), elasticity_block);
}

void append(measurements& results, const measurements& more) {
    results.insert(results.end(), more.begin(), more.end());
}

}  // namespace

measurements frozen_products(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        measurements results;
        for (const bool is_transposed : {false, true}) {
            append(results, on_standard_matrices(is_transposed ? "transpose(A) * x" : "A * x", Arena::on_gpu,
                                                 chosen, [&](const pattern& shape) {
                                                     return measure_frozen<Arena>(
                                                         shape, random_entries<double>(shape), is_transposed);
                                                 }));
        }
        const pattern solid = standard_elasticity(Arena::on_gpu, chosen);
        results.push_back(
            named("A * x, elasticity",
                  measure_frozen<Arena>(solid, random_entries<double>(solid), false, elasticity_block)));
        append(results, frozen_narrow_product(chosen));
        append(results,
               on_real_matrices("A * x", chosen, [](const pattern& shape, const std::vector<double>& values) {
                   return measure_frozen<Arena>(shape, values);
               }));
        return results;
    });
}

measurements freezing(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        const auto measure = [](const pattern& shape) {
            return measure_freezing<Arena>(shape, random_entries<double>(shape));
        };
        measurements results = on_standard_matrices("freeze(A)", Arena::on_gpu, chosen, measure);
        results.push_back(
            named("freeze(A), elasticity", measure(standard_elasticity(Arena::on_gpu, chosen))));
        append(results, on_real_matrices("freeze(A)", chosen, measure_freezing<Arena>));
        return results;
    });
}

}  // namespace bench
