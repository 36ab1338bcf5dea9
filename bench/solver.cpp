// Row 4: conjugate gradients on the 7-point Laplacian, in double. Times are for one iteration.

#include "arena.hpp"

namespace bench {
namespace {

template <class B>
weft::csr<double, B> laplacian(int side) {
    const pattern shape = stencil(side, 7);
    std::vector<double> values;
    for (std::size_t row = 0; row + 1 < shape.offsets.size(); ++row) {
        for (int entry = shape.offsets[row]; entry < shape.offsets[row + 1]; ++entry)
            values.push_back(std::cmp_equal(shape.columns[static_cast<std::size_t>(entry)], row) ? 6 : -1);
    }
    return {shape.rows, shape.cols, shape.offsets, shape.columns, values};
}

template <class Arena>
measurement measure_solver(int side) {
    using B = typename Arena::backend;
    using P = typename Arena::peer_backend;
    using vector = weft::vector<double, B>;
    const auto A = laplacian<B>(side);
    const vector b(random_values<double>(A.rows(), 7));
    vector x(A.rows());
    vector r(A.rows());
    vector p(A.rows());
    vector q(A.rows());
    weft::scalar<double, B> rr;
    weft::scalar<double, B> rr_new;
    weft::scalar<double, B> pq;
    const auto solve = [&] {
        fuse(defer(x) = 0, defer(r) = b, defer(p) = b, defer(rr) = dot(b, b));
        for (int iteration = 0; iteration < linear_system::iterations; ++iteration) {
            fuse(defer(q) = matmul(A, p), defer(pq) = dot(p, q));
            fuse(defer(x) += rr / pq * p, defer(r) -= rr / pq * q, defer(rr_new) = dot(r, r));
            p = r + rr_new / rr * p;
            swap(rr, rr_new);
        }
    };

    const auto& peer_matrix = for_peers<P>(A);
    const auto& peer_b = for_peers<P>(b);
    weft::vector<double, P> theirs(A.rows());
    const contenders field =
        Arena::libraries_for(linear_system{pointers_of(peer_matrix), peer_b.data(), theirs.data()});

    // Each iteration builds on the rounding of those before it.
    measurement result = Arena::compete(solve, x, field, theirs, 1e-9);
    result.work = "an iteration, " + std::to_string(side) + "^3";
    result.weft_seconds /= linear_system::iterations;
    for (timing& peer : result.peers) peer.seconds /= linear_system::iterations;
    return result;
}

}  // namespace

measurements conjugate_gradients(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        measurements results{measure_solver<Arena>(scaled_side(Arena::on_gpu ? 200 : 128, 3, chosen))};
        if (Arena::on_gpu) results.push_back(measure_solver<Arena>(48));
        return results;
    });
}

}  // namespace bench
