// One layer of a graph network, a mini-batch at a time and in one kernel for each:
//
//     hidden = relu(matmul(A, features(batch, all)) + bias)
//
// `batch` lists the nodes that a mini-batch's targets read, and A is the block of the graph between the two.

#include <weft/io.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <random>
#include <vector>

#include "common.hpp"

namespace {

using example::cpu;

constexpr std::int64_t width = 64;
constexpr std::int64_t batch_count = 4;

template <class B>
struct mini_batch {
    weft::csr<float, B> block;
    weft::slice targets;  // rows of the graph
    weft::slice sources;  // rows of `problem::sampled`
};

struct problem {
    weft::csr<float, cpu> graph;
    weft::matrix<float, cpu> features;
    weft::vector<float, cpu> bias;
    std::vector<mini_batch<cpu>> batches;
    weft::matrix<int, cpu> sampled;  // (mini-batch, node) for each column of each block
};

template <class Distribution>
auto draw(std::int64_t count, Distribution distribution) {
    static std::mt19937 engine(1);  // NOLINT(cert-msc*): the same data on every run
    std::vector<typename Distribution::result_type> values(static_cast<std::size_t>(count));
    for (auto& value : values) value = distribution(engine);
    return values;
}

weft::csr<float, cpu> sampled_graph() {
    constexpr int rows = 20'000;
    constexpr int cols = 200'000;
    constexpr std::int64_t neighbours = 15;
    std::vector<std::int64_t> offsets;
    for (int row = 0; row <= rows; ++row) offsets.push_back(row * neighbours);
    return {rows, cols, offsets, draw(rows * neighbours, std::uniform_int_distribution(0, cols - 1)),
            draw(rows * neighbours, std::uniform_real_distribution(0.0F, 1.0F))};
}

/// Rows `first` to `last` of the graph, with only the columns that they use. Those are added to `sampled`.
mini_batch<cpu> cut_batch(const weft::csr<float, cpu>& graph, std::int64_t first, std::int64_t last,
                          int number, std::vector<int>& sampled) {
    const auto offsets = graph.offsets()(weft::slice(first, last + 1));
    const weft::slice entries(offsets.at(0), offsets.at(last - first));
    auto columns = to_host(graph.indices()(entries));

    auto nodes = columns;
    std::sort(nodes.begin(), nodes.end());
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    for (int& column : columns)
        column = static_cast<int>(std::lower_bound(nodes.begin(), nodes.end(), column) - nodes.begin());

    const auto start = std::ssize(sampled) / 2;
    for (const int node : nodes) sampled.insert(sampled.end(), {number, node});
    return {{last - first, std::ssize(nodes), offsets - offsets.at(0), columns, graph.values()(entries)},
            weft::slice(first, last),
            weft::slice(start, start + std::ssize(nodes))};
}

problem make_problem(const weft::csr<float, cpu>& graph) {
    if (graph.nnz() == 0) example::fail("the graph has no edges");
    example::for_each_entry(graph, [](auto, auto, float value) {
        if (!std::isfinite(value)) example::fail("the graph has values that are not finite");
    });
    const std::int64_t batch_size = (graph.rows() + batch_count - 1) / batch_count;
    std::vector<mini_batch<cpu>> batches;
    std::vector<int> sampled;
    for (std::int64_t first = 0; first < graph.rows(); first += batch_size) {
        batches.push_back(cut_batch(graph, first, std::min(first + batch_size, graph.rows()),
                                    static_cast<int>(batches.size()), sampled));
    }
    const std::uniform_real_distribution signed_unit(-1.0F, 1.0F);
    return {graph, weft::matrix<float, cpu>(graph.cols(), width, draw(graph.cols() * width, signed_unit)),
            weft::vector<float, cpu>(draw(width, signed_unit)), std::move(batches),
            weft::matrix<int, cpu>(std::ssize(sampled) / 2, 2, sampled)};
}

/// Against plain loops in double over the whole graph, relative to the magnitudes that were added.
bool matches(const std::vector<float>& hidden, const problem& given) {
    const int* offsets = given.graph.offsets().data();
    const int* columns = given.graph.indices().data();
    const float* values = given.graph.values().data();
    const float* features = given.features.data();
    example::largest_error error;
    for (std::int64_t i = 0; i < given.graph.rows() * width; ++i) {
        double sum = given.bias.data()[i % width];
        double scale = 1;
        for (int entry = offsets[i / width]; entry < offsets[i / width + 1]; ++entry) {
            const double term = double{values[entry]} * features[columns[entry] * width + i % width];
            sum += term;
            scale += std::abs(term);
        }
        error.add((hidden[static_cast<std::size_t>(i)] - std::max(sum, 0.0)) / scale);
    }
    return error.check("error", 1e-5);
}

template <class B, class Work>
double median_milliseconds(const Work& work) {
    constexpr std::size_t runs = 11;
    example::progress progress;
    std::vector<double> times;
    while (times.size() < runs) {
        const auto start = std::chrono::steady_clock::now();
        work();
        weft::synchronize<B>();
        times.push_back(
            std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        progress.show("timing run ", times.size(), " of ", runs);
    }
    std::sort(times.begin(), times.end());
    return times[runs / 2];
}

template <class B>
bool run_on(const problem& given) {
    const auto sampled = weft::to<B>(given.sampled);
    const auto features = weft::to<B>(given.features);
    const auto bias = weft::to<B>(given.bias);
    std::vector<mini_batch<B>> batches;
    batches.reserve(given.batches.size());
    for (const auto& each : given.batches)
        batches.push_back({weft::to<B>(each.block), each.targets, each.sources});

    const auto gathered = [&](const mini_batch<B>& each) {
        const auto batch = sampled(each.sources, 1);  // a view with an offset and a stride
        return features(batch, weft::all);
    };
    const auto layer = [&](const mini_batch<B>& each) {
        return relu(matmul(each.block, gathered(each)) + bias);
    };
    const auto in_three_kernels = [&](const mini_batch<B>& each) {
        return relu(staged(matmul(each.block, staged(gathered(each)))) + bias);
    };
    using plan = weft::plan_of<decltype(layer(batches.back()))>;
    static_assert(plan::kernels <= 1 && plan::temporaries <= 0 && plan::adaptive <= 0);
    std::cout << "the last mini-batch: " << explain(layer(batches.back()));

    weft::matrix<float, B> hidden(given.graph.rows(), width);
    const auto epoch = [&](const auto& layer_of) {
        for (const auto& each : batches) hidden(each.targets, weft::all) = layer_of(each);
    };
    epoch(layer);
    const bool right = matches(to_host(hidden), given);

    const double fused = median_milliseconds<B>([&] { epoch(layer); });
    const double unfused = median_milliseconds<B>([&] { epoch(in_three_kernels); });
    std::cout << "all mini-batches: fused " << fused << " ms, unfused " << unfused << " ms\n";
    return right;
}

}  // namespace

int main(int argc, char** argv) try {
    const example::command_line command(argc, argv, "graph_layer [FILE.mtx]");
    const auto& file = command.file();
    const problem given = make_problem(file ? weft::read_matrix_market<float, cpu>(*file) : sampled_graph());
    std::cout << "the graph is " << given.graph.rows() << " by " << given.graph.cols() << " with "
              << given.graph.nnz() << " entries, in " << given.batches.size()
              << " mini-batches; features are " << width << " wide\n";
    return command.on_backends([&]<class B>(B) { return run_on<B>(given); });
} catch (const std::exception& failure) {
    return example::report(failure);
}
