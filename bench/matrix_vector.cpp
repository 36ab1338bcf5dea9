// Row 3: matmul(A, x), in double.

#include "arena.hpp"

namespace bench {
namespace {

template <class Arena>
measurement measure_product(const pattern& shape) {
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

    return Arena::compete([&] { y = matmul(A, x); }, y, field, theirs);
}

}  // namespace

measurements matrix_vector(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        return on_standard_matrices("A * x", Arena::on_gpu, chosen, measure_product<Arena>);
    });
}

}  // namespace bench
