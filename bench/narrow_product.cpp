// Row 10c: a bare matmul(A, X) in float, at the widths around those that WEFT_WITH_MKL hands to MKL.

#include "arena.hpp"

namespace bench {
namespace {

template <class Arena>
measurement measure_width(const pattern& shape, int width) {
    using B = typename Arena::backend;
    using P = typename Arena::peer_backend;
    const auto A = with_random_values<float, B>(shape);
    const weft::matrix<float, B> X = weft::uniform<float>(5, shape.cols, width);
    weft::matrix<float, B> Y(shape.rows, width);

    const auto& peer_matrix = for_peers<P>(A);
    const auto& peer_x = for_peers<P>(X);
    weft::matrix<float, P> theirs(shape.rows, width);
    const contenders field =
        Arena::peers().multiply_matrix({pointers_of(peer_matrix), width, peer_x.data(), theirs.data()});
    return named("A * X, " + std::to_string(width) + " wide",
                 Arena::compete([&] { Y = matmul(A, X); }, Y, field, theirs));
}

}  // namespace

measurements narrow_product(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        const pattern shape = standard_power_law(Arena::on_gpu, chosen);
        measurements results;
        for (const int width : {2, 4, 7, 16, 33}) results.push_back(measure_width<Arena>(shape, width));
        return results;
    });
}

}  // namespace bench
