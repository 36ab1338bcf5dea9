// Rows 1, 1b and 2: relu(matmul(A, X(ids, all)) + bias), in float. Row 16: the same with bfloat16 X and
// result.

#include <memory>
#include <span>

#include "arena.hpp"
#include "products.hpp"

namespace bench {
namespace {

/// The layer's operands and result, in the peers' memory.
struct layer_pointers {
    csr_pointers<float> a;
    const int* ids;
    const float* table;
    int table_rows;
    const float* bias;
    float* hidden;
};

/// Each library's product, between a pass that does away with `ids` and a pass for the bias.
template <class Arena>
contenders three_passes(const layer_pointers& work, const layer_case& layer, bool gathers) {
    using P = typename Arena::peer_backend;
    const peer_set peers = Arena::peers();
    const int width = layer.width;
    const auto gathered = std::make_shared<weft::matrix<float, P>>(gathers ? work.a.cols : 0, width);
    const auto remapped = std::make_shared<weft::vector<int, P>>(gathers ? 0 : work.a.entries);
    const auto prepare = [=] {
        if (gathers) return peers.gather_rows(work.table, work.ids, work.a.cols, width, gathered->data());
        peers.remap_columns(work.a.columns, work.ids, work.a.entries, remapped->data());
    };
    prepare();

    matrix_product<float> product{work.a, width, gathers ? gathered->data() : work.table, work.hidden,
                                  layer.source != matrix_source::kept};
    if (!gathers) {
        product.a.cols = work.table_rows;
        product.a.columns = remapped->data();
    }
    contenders field = Arena::libraries_for(product);
    for (contender& each : field) {
        if (layer.method == peer_method::either) each.name += gathers ? ", gathers" : ", remaps";
        each.run = [=, multiply = each.run] {
            prepare();
            multiply();
            peers.add_bias_and_relu(work.hidden, work.bias, work.a.rows, width);
        };
    }
    return field;
}

template <class Arena>
measurement measure_layer_in(const pattern& graph, const layer_case& layer) {
    using B = typename Arena::backend;
    using P = typename Arena::peer_backend;
    using sparse = weft::csr<float, B>;
    constexpr int first_id = 64;
    const int table_rows = 4 * graph.cols;

    sparse A = with_random_values<float, B>(graph);
    const std::vector<int> host_ids = random_indices(first_id + graph.cols, table_rows, 4);
    const weft::vector<int, B> all_ids(host_ids);
    // Made in place, since it can be gigabytes.
    const weft::matrix<float, B> X = weft::uniform<float>(5, table_rows, layer.width);
    const weft::vector<float, B> bias(random_values<float>(layer.width, 6));
    weft::matrix<float, B> hidden(graph.rows, layer.width);

    const auto apply = [&](const sparse& matrix) {
        hidden = relu(matmul(matrix, X(all_ids(weft::slice(first_id, weft::none)), weft::all)) + bias);
    };
    const auto offsets = A.offsets();
    const auto columns = A.indices();
    const auto values = A.values();
    const auto run_weft = [&] {
        if (layer.source == matrix_source::kept) {
            apply(A);
        } else if (layer.source == matrix_source::wrapped) {
            apply(sparse::wrap(graph.rows, graph.cols, offsets, columns, values));
        } else {
            apply(sparse::wrap(graph.rows, graph.cols, offsets, columns, values, weft::bounds::unchecked));
        }
    };

    const auto& peer_matrix = for_peers<P>(A);
    const auto& peer_ids = for_peers<P>(all_ids);
    const auto& peer_table = for_peers<P>(X);
    const auto& peer_bias = for_peers<P>(bias);
    weft::matrix<float, P> theirs(graph.rows, layer.width);
    const layer_pointers work{pointers_of(peer_matrix), peer_ids.data() + first_id,
                              peer_table.data(),        table_rows,
                              peer_bias.data(),         theirs.data()};
    contenders field;
    for (const peer_method method : {peer_method::gather_rows, peer_method::remap_columns}) {
        if (layer.method != method && layer.method != peer_method::either) continue;
        for (contender& each : three_passes<Arena>(work, layer, method == peer_method::gather_rows))
            field.push_back(std::move(each));
    }
    return moving(layer_bytes(graph, std::span(host_ids).subspan(first_id), layer.width),
                  Arena::compete(run_weft, hidden, field, theirs, tolerance_of<float>(layer.epsilons)));
}

/// Its peer is weft in float.
template <class Arena>
measurement measure_bfloat16_layer_in(const pattern& graph) {
    using B = typename Arena::backend;
    constexpr int width = layer_case{}.width;
    const int table_rows = 4 * graph.cols;

    const auto A = with_random_values<float, B>(graph);
    const std::vector<int> host_ids = random_indices(graph.cols, table_rows, 4);
    const weft::vector<int, B> ids(host_ids);
    const weft::matrix<float, B> wide_table = weft::uniform<float>(5, table_rows, width);
    const weft::matrix<weft::bfloat16, B> table = wide_table;
    const weft::vector<float, B> bias(random_values<float>(width, 6));
    weft::matrix<float, B> wide_hidden(graph.rows, width);
    weft::matrix<weft::bfloat16, B> hidden(graph.rows, width);

    const auto layer = [&](auto& result, const auto& X) {
        return [&] { result = relu(matmul(A, X(ids, weft::all)) + bias); };
    };
    return moving(
        layer_bytes(graph, host_ids, width, sizeof(weft::bfloat16)),
        Arena::compete(layer(hidden, table), hidden, {{"weft in float", layer(wide_hidden, wide_table)}},
                       wide_hidden, tolerance_of<weft::bfloat16>(1)));
}

measurements sampled(const settings& chosen, peer_method method, const char* work) {
    return {named(work,
                  measure_layer(chosen, standard_sampled(runs_on_gpu(chosen), chosen), {.method = method}))};
}

}  // namespace

measurement measure_layer(const settings& chosen, const pattern& graph, const layer_case& layer) {
    return in_arena(chosen, [&]<class Arena>(Arena) { return measure_layer_in<Arena>(graph, layer); });
}

measurements sampled_layer(const settings& chosen) {
    return sampled(chosen, peer_method::gather_rows, "layer, sampled; peer gathers");
}

measurements sampled_layer_against_remap(const settings& chosen) {
    return sampled(chosen, peer_method::remap_columns, "layer, sampled; peer remaps");
}

measurements layer_in_bfloat16(const settings& chosen) {
    const pattern graph = standard_sampled(runs_on_gpu(chosen), chosen);
    return {named("layer, sampled, bfloat16", in_arena(chosen, [&]<class Arena>(Arena) {
                      return measure_bfloat16_layer_in<Arena>(graph);
                  }))};
}

measurements power_law_layer(const settings& chosen) {
    const pattern graph = standard_power_law(runs_on_gpu(chosen), chosen);
    return {named("layer, power law; peer gathers",
                  measure_layer(chosen, graph, {.width = 64, .method = peer_method::gather_rows}))};
}

}  // namespace bench
