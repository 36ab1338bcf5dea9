// Row 4: conjugate gradients. Times are for one iteration.

#include "solver.hpp"

namespace bench {
namespace {

template <class Arena>
measurement measure_solver(int side) {
    using P = typename Arena::peer_backend;
    laplacian_solver<typename Arena::backend> ours(side);
    const auto& peer_matrix = for_peers<P>(ours.A);
    const auto& peer_b = for_peers<P>(ours.b);
    weft::vector<double, P> theirs(ours.A.rows());
    const contenders field =
        Arena::libraries_for(linear_system{pointers_of(peer_matrix), peer_b.data(), theirs.data()});
    return ours.per_iteration(Arena::compete([&] { ours.solve(); }, ours.x, field, theirs, ours.tolerance));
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
