// Rows 1, 1b and 2: relu(matmul(A, X(ids, all)) + bias), in float.

#include "arena.hpp"

namespace bench {
namespace {

enum class peer_method { gather_rows, remap_columns };

template <class Arena>
measurement measure_layer(const pattern& graph, int width, peer_method method) {
    using B = typename Arena::backend;
    using P = typename Arena::peer_backend;
    constexpr int first_id = 64;
    const int table_rows = 4 * graph.cols;

    const auto A = with_random_values<float, B>(graph);
    const weft::vector<int, B> all_ids(random_indices(first_id + graph.cols, table_rows, 4));
    const weft::matrix<float, B> X(table_rows, width,
                                   random_values<float>(std::int64_t{table_rows} * width, 5));
    const weft::vector<float, B> bias(random_values<float>(width, 6));
    weft::matrix<float, B> hidden(graph.rows, width);
    const auto run_weft = [&] {
        hidden = relu(matmul(A, X(all_ids(weft::slice(first_id, weft::none)), weft::all)) + bias);
    };

    const peer_set peers = Arena::peers();
    const auto& peer_matrix = for_peers<P>(A);
    const auto& peer_ids = for_peers<P>(all_ids);
    const auto& peer_table = for_peers<P>(X);
    const auto& peer_bias = for_peers<P>(bias);
    const bool gathers = method == peer_method::gather_rows;
    weft::matrix<float, P> gathered(gathers ? graph.cols : 0, width);
    weft::vector<int, P> remapped(gathers ? 0 : A.nnz());
    weft::matrix<float, P> theirs(graph.rows, width);

    const csr_pointers<float> a = pointers_of(peer_matrix);
    const int* ids = peer_ids.data() + first_id;
    const auto prepare = [&] {
        if (gathers) return peers.gather_rows(peer_table.data(), ids, a.cols, width, gathered.data());
        peers.remap_columns(a.columns, ids, a.entries, remapped.data());
    };
    prepare();
    contenders field = peers.multiply_matrix(
        gathers ? matrix_product{a, width, gathered.data(), theirs.data()}
                : matrix_product{{a.rows, table_rows, a.entries, a.offsets, remapped.data(), a.values},
                                 width,
                                 peer_table.data(),
                                 theirs.data()});
    for (contender& each : field) {
        each.run = [&, multiply = each.run] {
            prepare();
            multiply();
            peers.add_bias_and_relu(theirs.data(), peer_bias.data(), a.rows, width);
        };
    }
    return Arena::compete(run_weft, hidden, field, theirs);
}

measurements sampled(const settings& chosen, peer_method method, const char* work) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        measurement result = measure_layer<Arena>(standard_sampled(Arena::on_gpu, chosen), 128, method);
        result.work = work;
        return measurements{result};
    });
}

}  // namespace

measurements sampled_layer(const settings& chosen) {
    return sampled(chosen, peer_method::gather_rows, "layer, sampled; peer gathers");
}

measurements sampled_layer_against_remap(const settings& chosen) {
    return sampled(chosen, peer_method::remap_columns, "layer, sampled; peer remaps");
}

measurements power_law_layer(const settings& chosen) {
    return in_arena(chosen, [&]<class Arena>(Arena) {
        measurement result =
            measure_layer<Arena>(standard_power_law(Arena::on_gpu, chosen), 64, peer_method::gather_rows);
        result.work = "layer, power law; peer gathers";
        return measurements{result};
    });
}

}  // namespace bench
