// One layer of a graph network on a mini-batch, on every back end in this build:
//
//     hidden = relu(matmul(A, features(batch, all)) + bias)
//
// Usage: graph_layer [FILE.mtx]

#include <weft/io.hpp>
#include <weft/weft.hpp>
#if defined(WEFT_HAS_OPENCL)
#include <weft/opencl.hpp>
#endif

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <random>
#include <vector>

namespace {

using cpu = weft::backend::cpu;

constexpr std::int64_t width = 64;
constexpr std::int64_t first_id = 64;

struct problem {
    weft::csr<float, cpu> graph;
    weft::vector<int, cpu> ids;
    weft::matrix<float, cpu> features;
    weft::vector<float, cpu> bias;
};

template <class Distribution>
auto draw(std::int64_t count, Distribution distribution) {
    static std::mt19937 engine(1);  // NOLINT(cert-msc*): the same data on every run
    std::vector<typename Distribution::result_type> values(static_cast<std::size_t>(count));
    for (auto& value : values) value = distribution(engine);
    return values;
}

weft::csr<float, cpu> sampled_graph() {
    constexpr int rows = 10'000;
    constexpr int cols = 100'000;
    constexpr std::int64_t neighbours = 15;
    std::vector<std::int64_t> offsets;
    for (int row = 0; row <= rows; ++row) offsets.push_back(row * neighbours);
    return {rows, cols, offsets, draw(rows * neighbours, std::uniform_int_distribution(0, cols - 1)),
            draw(rows * neighbours, std::uniform_real_distribution(0.0F, 1.0F))};
}

problem make_problem(weft::csr<float, cpu> graph) {
    const std::int64_t cols = graph.cols();
    const std::int64_t table_rows = 2 * cols + 1;
    const std::uniform_real_distribution signed_unit(-1.0F, 1.0F);
    return {std::move(graph),
            weft::vector<int, cpu>(draw(first_id + 2 * cols,
                                        std::uniform_int_distribution(0, static_cast<int>(table_rows - 1)))),
            weft::matrix<float, cpu>(table_rows, width, draw(table_rows * width, signed_unit)),
            weft::vector<float, cpu>(draw(width, signed_unit))};
}

/// The largest error against plain loops in double, relative to the magnitudes that were added.
double error_of(const std::vector<float>& hidden, const problem& given) {
    const int* offsets = given.graph.offsets().data();
    const int* columns = given.graph.indices().data();
    const float* values = given.graph.values().data();
    double worst = 0;
    for (std::int64_t i = 0; i < given.graph.rows() * width; ++i) {
        double sum = given.bias.data()[i % width];
        double scale = 1;
        for (int entry = offsets[i / width]; entry < offsets[i / width + 1]; ++entry) {
            const int id = given.ids.data()[first_id + 2 * std::int64_t{columns[entry]}];
            const double term = double{values[entry]} * given.features.data()[id * width + i % width];
            sum += term;
            scale += std::abs(term);
        }
        const double error = std::abs(hidden[static_cast<std::size_t>(i)] - std::max(sum, 0.0)) / scale;
        if (std::isnan(error)) return error;
        worst = std::max(worst, error);
    }
    return worst;
}

template <class B, class Work>
double median_milliseconds(const Work& work) {
    std::vector<double> times;
    for (int run = 0; run < 11; ++run) {
        const auto start = std::chrono::steady_clock::now();
        work();
        weft::synchronize<B>();
        times.push_back(
            std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

template <class B>
bool run_on(const problem& given) {
    const auto A = weft::to<B>(given.graph);
    const auto ids = weft::to<B>(given.ids);
    const auto features = weft::to<B>(given.features);
    const auto bias = weft::to<B>(given.bias);

    auto batch = ids(weft::slice(first_id, weft::none, 2));  // a view with an offset and a stride
    auto layer = relu(matmul(A, features(batch, weft::all)) + bias);

    using plan = weft::plan_of<decltype(layer)>;
    static_assert(plan::kernels == 1 && plan::temporaries == 0 && plan::adaptive == 0);
    weft::matrix<float, B> hidden = layer;
    const double error = error_of(to_host(hidden), given);

    const auto in_three_kernels = relu(staged(matmul(A, staged(features(batch, weft::all)))) + bias);
    const double fused = median_milliseconds<B>([&] { hidden = layer; });
    const double unfused = median_milliseconds<B>([&] { hidden = in_three_kernels; });

    const bool right = error < 1e-5;
    std::cout << '\n'
              << explain(layer) << "error " << error << (right ? "" : " (WRONG)") << "; fused " << fused
              << " ms, unfused " << unfused << " ms\n";
    return right;
}

#if defined(WEFT_HAS_OPENCL)
bool has_opencl_device() {
    try {
        const std::string name = weft::opencl_device_name();
        std::cout << "\nOpenCL device: " << name;
        return true;
    } catch (const weft::backend_error& absent) {
        std::cout << '\n' << absent.what() << '\n';
        return false;
    }
}
#endif

}  // namespace

int main(int argc, char** argv) try {
    if (argc > 2) throw std::invalid_argument("usage: graph_layer [FILE.mtx]");
    const problem given =
        make_problem(argc == 2 ? weft::read_matrix_market<float, cpu>(argv[1]) : sampled_graph());
    std::cout.precision(3);
    std::cout << "A is " << given.graph.rows() << " by " << given.graph.cols() << " with "
              << given.graph.nnz() << " entries; features are " << width << " wide\n";

    bool right = run_on<cpu>(given);
#if defined(KOKKOS_ENABLE_CUDA)
    right &= run_on<weft::backend::cuda>(given);
#endif
#if defined(WEFT_HAS_OPENCL)
    if (has_opencl_device()) right &= run_on<weft::backend::opencl>(given);
#endif
    return right ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
