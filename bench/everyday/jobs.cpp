// Row 14, weft's side.

#include <string>

#include "../matrices.hpp"
#include "harness.hpp"
#include "loops.hpp"

namespace bench {
namespace {

using weft::all, weft::keepdims, weft::newaxis, weft::slice;

template <class B>
class everyday : harness<B> {
public:
    using harness<B>::harness;

    void run() {
        rows("1024", mebi / 8, 1024);
        rows("32", 4 * mebi, 32);
        columns();
        nearest_centre();
        views();
        indexing();
        selecting();
        dense_layer();
        graph_layers();
    }

private:
    using base = harness<B>;
    using base::data, base::measure, base::save, base::wants;
    using base::log_mebi, base::mebi, base::on_cpu;
    using vector = weft::vector<float, B>;
    using matrix = weft::matrix<float, B>;

    template <class Array>
    static const typename Array::value_type* host([[maybe_unused]] const Array& values) {
        if constexpr (on_cpu) {
            return values.data();
        } else {
            return nullptr;
        }
    }

    void rows(const std::string& label, int64_t count, int64_t length) const {
        const matrix x = data(count, length);
        const vector gain = data(2, length)(0);
        const vector bias = data(2, length)(1);
        matrix y(count, length);
        measure(
            "softmax " + label, y,
            [&] {
                const auto e = exp(x - max<1>(x, keepdims));
                y = e / sum<1>(e, keepdims);
            },
            [&](float* out) { loops::softmax(count, length, host(x), out); });
        measure(
            "layer norm " + label, y,
            [&] {
                const auto d = x - mean<1>(x, keepdims);
                y = d * rsqrt(mean<1>(d * d, keepdims) + 1e-5F) * gain + bias;
            },
            [&](float* out) { loops::layer_norm(count, length, host(x), host(gain), host(bias), out); });
    }

    void columns() const {
        const matrix x = data(2 * mebi, 64);
        matrix y(x.shape());
        measure(
            "standardize", y, [&] { y = (x - mean<0>(x)) / stddev<0>(x); },
            [&](float* out) { loops::standardize(2 * mebi, host(x), out); });
    }

    void nearest_centre() const {
        const matrix x = data(mebi, 32);
        const matrix centres = 0.5F * data(64, 32);
        weft::vector<int64_t, B> nearest(mebi);
        measure(
            "nearest centre", nearest,
            [&] {
                const auto d = x(all, newaxis, all) - centres(newaxis, all, all);
                nearest = argmin<1>(sum<2>(d * d));
            },
            [&](int64_t* out) { loops::nearest_centre(mebi, 64, 32, host(x), host(centres), out); });
    }

    void views() const {
        const int64_t n = on_cpu ? 203 : 512;
        const auto u = data(n, n, n);
        weft::array<float, 3, B> v(n - 2, n - 2, n - 2);
        measure(
            "stencil", v,
            [&] {
                const slice low(0, -2);
                const slice mid(1, -1);
                const slice high(2, weft::none);
                v = u(low, mid, mid) + u(high, mid, mid) + u(mid, low, mid) + u(mid, high, mid) +
                    u(mid, mid, low) + u(mid, mid, high) - 6 * u(mid, mid, mid);
            },
            [&](float* out) { loops::stencil(n, host(u), out); });

        const vector& x = this->numbers();
        vector steps(x.size() - 1);
        measure(
            "differences", steps, [&] { steps = x(slice(1, x.size())) - x(slice(0, x.size() - 1)); },
            [&](float* out) { loops::differences(x.size(), host(x), out); });

        const auto images = data(mebi / 8192, 64, 128, 128);
        weft::array<float, 4, B> moved(mebi / 8192, 128, 128, 64);
        measure(
            "permute", moved, [&] { moved = weft::permute<0, 2, 3, 1>(images); },
            [&](float* out) { loops::transpose_each(mebi / 8192, 64, 128 * 128, host(images), out); });
    }

    void indexing() const {
        const matrix x = data(2 * mebi, 64);
        const weft::vector<int, B> picks(random_indices(2 * mebi, 2 * mebi, 1));
        save("picks", picks);
        matrix y(x.shape());
        measure(
            "gather rows", y, [&] { y = x(picks, all); },
            [&](float* out) { loops::gather_rows(2 * mebi, 64, host(picks), host(x), out); });

        const weft::vector<int, B> groups = picks / 16;
        matrix sums(mebi / 8, 64);
        measure(
            "scatter-add rows", sums, [&] { sums(groups, all) += x; },
            [&](float* out) { loops::add_rows(2 * mebi, 64, host(groups), host(x), out); });

        const weft::vector<int, B> bins = weft::cast<int>(clamp(32 * this->numbers() + 128, 0, 255));
        vector counts(256);
        measure(
            "histogram", counts, [&] { counts(bins) += 1; },
            [&](float* out) { loops::count(bins.size(), host(bins), out); });
    }

    void selecting() const {
        const vector& x = this->numbers();
        vector kept = x(x > 0);
        measure("mask", kept, [&] { kept = x(x > 0); });
        vector totals(x.size());
        measure("cumsum", totals, [&] { totals = cumsum(x); });
    }

    void dense_layer() const {
        const matrix x = data(mebi, 64);
        const matrix weights = data(64, 64);
        const vector bias = data(64);
        matrix y(mebi, 64);
        measure("dense layer", y, [&] { y = relu(matmul(x, weights) + bias); });
    }

    void graph_layers() const {
        if (!wants("graph layer") && !wants("transposed graph") && !wants("graph attention")) return;
        const pattern edges = power_law(log_mebi, 16);
        const weft::csr<float, B> a(edges.rows, edges.cols, edges.offsets, edges.columns,
                                    random_entries<float>(edges));
        save("offsets", a.offsets());
        save("columns", a.indices());
        save("values", a.values());
        const matrix x = data(mebi, 64);
        const matrix weights = data(64, 64);
        const vector bias = data(64);
        matrix y(mebi, 64);
        measure("graph layer", y, [&] { y = relu(matmul(matmul(a, x), weights) + bias); });
        measure("transposed graph", y, [&] { y = matmul(transpose(a), x); });

        const vector left = data(2, mebi)(0);
        const vector right = data(2, mebi)(1);
        const weft::vector<int, B> ids(random_indices(mebi, mebi, 2));
        save("ids", ids);
        measure("graph attention", y, [&] {
            const auto leaky = [](auto v) { return where(v > 0, v, 0.2F * v); };
            const auto scores =
                map_values(weft::pattern(a) * (left(all, newaxis) + right(newaxis, all)), leaky);
            y = relu(matmul(weft::softmax<1>(scores), x(ids, all)) + bias);
        });
    }
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_jobs<bench::everyday>(argc, argv); }
