// Row 1 over MPI: relu(matmul(A, X(ids, all)) + bias), in float. All but the bias are divided.

#include <cmath>
#include <stdexcept>

#include "blocks.hpp"

namespace bench::mpi {
namespace {

constexpr int width = 128;

float random_value(std::uint64_t seed, std::int64_t position) {
    return static_cast<float>(2 * random_fraction(seed, position) - 1);
}

template <class B>
measurement measure(int rows) {
    const int cols = 10 * rows, table_rows = 4 * cols;
    const auto weight = [&](int row, int column) {
        return random_value(3, std::int64_t{row} * cols + column);
    };
    const auto id = [&](std::int64_t column) { return random_below(table_rows, 4, column); };
    const auto feature = [](std::int64_t position) { return random_value(5, position); };

    const block own = own_block(rows);
    const pattern graph = uniform_rows(own.size(), cols, 15, 1, own.first);
    std::vector<float> values;
    for_each_entry(graph, [&](int row, int column) { values.push_back(weight(own.first + row, column)); });
    const auto A = from_own_rows<B>(graph, values);
    const auto ids = tabulated<weft::vector<int, B>>(id, cols);
    const auto X = tabulated<weft::matrix<float, B>>(feature, table_rows, width);
    const weft::vector<float, threads> bias(random_values<float>(width, 6));
    weft::matrix<float, B> hidden(rows, width);

    measurement found{"the sampled layer, " + std::to_string(rows) + " rows"};
    const auto layer = [&] { hidden = relu(matmul(A, X(ids, weft::all)) + bias); };
    layer();
    found.seconds = median_seconds(layer);
    take_traffic();
    layer();
    found.sent = take_traffic();
    found.megabytes = peak_megabytes();

    std::vector<double> sums(static_cast<std::size_t>(own.size()) * width);
    for_each_entry(graph, [&](int row, int column) {
        const double factor = weight(own.first + row, column);
        const std::int64_t first = std::int64_t{id(column)} * width;
        double* const line = sums.data() + std::int64_t{row} * width;
        for (int k = 0; k != width; ++k) line[k] += factor * feature(first + k);
    });
    const float* const result = own_elements(hidden);
    double error = 0, size = 0;
    for (std::size_t i = 0; i != sums.size(); ++i) {
        error += std::pow(result[i] - std::max(sums[i] + bias[i % width], 0.0), 2);
        size += std::pow(result[i], 2);
    }
    found.checksum = std::sqrt(total_of(size));
    if (!(std::sqrt(total_of(error)) < 1e-6 * found.checksum)) throw std::runtime_error("the layer is wrong");
    return found;
}

}  // namespace

measurement sampled_layer(double scale, bool is_distributed) {
    const int rows = std::max(10, static_cast<int>(25'000 * scale));
    return is_distributed ? measure<processes>(rows) : measure<threads>(rows);
}

}  // namespace bench::mpi
