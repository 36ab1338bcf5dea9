// Row 9: c = a + 2 * b on arrays so small that the time is that of the call.

#include "arena.hpp"

namespace bench {
namespace {

template <class Arena>
measurement measure_small(std::int64_t count) {
    using P = typename Arena::peer_backend;
    using vector = weft::vector<float, typename Arena::backend>;
    const vector a(random_values<float>(count, 1));
    const vector b(random_values<float>(count, 2));
    vector c(count);

    const auto& peer_a = for_peers<P>(a);
    const auto& peer_b = for_peers<P>(b);
    weft::vector<float, P> theirs(count);
    const triad work{count, 2, peer_a.data(), peer_b.data(), theirs.data()};
    contenders field;
    if constexpr (Arena::on_gpu) {
        field = {bare_launch(work)};
    } else {
        field = library_contenders(work);
    }

    measurement result = Arena::compete([&] { c = a + 2 * b; }, c, field, theirs);
    result.work = "a + 2 * b, " + std::to_string(count) + " elements";
    return result;
}

}  // namespace

measurements small_arrays(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        return measurements{measure_small<Arena>(64), measure_small<Arena>(4096)};
    });
}

}  // namespace bench
