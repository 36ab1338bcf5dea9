#include "loops.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace bench::loops {

void softmax(int64_t rows, int64_t length, const float* x, float* y) {
#pragma omp parallel for
    for (int64_t i = 0; i < rows; ++i) {
        const float* in = x + i * length;
        float* out = y + i * length;
        float most = in[0];
        for (int64_t j = 0; j < length; ++j) most = std::max(most, in[j]);
        float total = 0;
        for (int64_t j = 0; j < length; ++j) total += out[j] = std::exp(in[j] - most);
        for (int64_t j = 0; j < length; ++j) out[j] /= total;
    }
}

void layer_norm(int64_t rows, int64_t length, const float* x, const float* gain, const float* bias,
                float* y) {
#pragma omp parallel for
    for (int64_t i = 0; i < rows; ++i) {
        const float* in = x + i * length;
        float mean = 0;
        for (int64_t j = 0; j < length; ++j) mean += in[j];
        mean /= static_cast<float>(length);
        float squares = 0;
        for (int64_t j = 0; j < length; ++j) squares += (in[j] - mean) * (in[j] - mean);
        const float scale = 1 / std::sqrt(squares / static_cast<float>(length) + 1e-5F);
        for (int64_t j = 0; j < length; ++j) y[i * length + j] = (in[j] - mean) * scale * gain[j] + bias[j];
    }
}

void standardize(int64_t rows, const float* x, float* y) {
    constexpr int width = 64;
    const auto count = static_cast<float>(rows);
    float sums[width] = {};
    float squares[width] = {};
#pragma omp parallel for reduction(+ : sums)
    for (int64_t i = 0; i < rows; ++i) {
        for (int j = 0; j < width; ++j) sums[j] += x[i * width + j];
    }
#pragma omp parallel for reduction(+ : squares) firstprivate(sums)
    for (int64_t i = 0; i < rows; ++i) {
        for (int j = 0; j < width; ++j)
            squares[j] += (x[i * width + j] - sums[j] / count) * (x[i * width + j] - sums[j] / count);
    }
    for (float& each : squares) each = 1 / std::sqrt(each / count);
#pragma omp parallel for firstprivate(sums, squares)
    for (int64_t i = 0; i < rows; ++i) {
        for (int j = 0; j < width; ++j) y[i * width + j] = (x[i * width + j] - sums[j] / count) * squares[j];
    }
}

void nearest_centre(int64_t points, int64_t count, int64_t width, const float* x, const float* centres,
                    int64_t* nearest) {
#pragma omp parallel for
    for (int64_t i = 0; i < points; ++i) {
        float least = std::numeric_limits<float>::max();
        int64_t found = 0;
        for (int64_t j = 0; j < count; ++j) {
            float distance = 0;
            for (int64_t k = 0; k < width; ++k) {
                const float step = x[i * width + k] - centres[j * width + k];
                distance += step * step;
            }
            found = distance < least ? j : found;
            least = std::min(least, distance);
        }
        nearest[i] = found;
    }
}

void stencil(int64_t side, const float* u, float* v) {
    const int64_t inner = side - 2;
    const int64_t plane = side * side;
#pragma omp parallel for collapse(2)
    for (int64_t i = 0; i < inner; ++i) {
        for (int64_t j = 0; j < inner; ++j) {
            const float* in = u + (i + 1) * plane + (j + 1) * side + 1;
            float* out = v + (i * inner + j) * inner;
#pragma omp simd
            for (int64_t k = 0; k < inner; ++k)
                out[k] = in[k - plane] + in[k + plane] + in[k - side] + in[k + side] + in[k - 1] + in[k + 1] -
                         6 * in[k];
        }
    }
}

void differences(int64_t count, const float* x, float* y) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < count - 1; ++i) y[i] = x[i + 1] - x[i];
}

void transpose_each(int64_t count, int64_t rows, int64_t cols, const float* x, float* y) {
#pragma omp parallel for collapse(2)
    for (int64_t n = 0; n < count; ++n) {
        for (int64_t j = 0; j < cols; ++j) {
            for (int64_t i = 0; i < rows; ++i) y[(n * cols + j) * rows + i] = x[(n * rows + i) * cols + j];
        }
    }
}

void gather_rows(int64_t rows, int64_t width, const int* ids, const float* x, float* y) {
#pragma omp parallel for
    for (int64_t i = 0; i < rows; ++i) std::copy_n(x + ids[i] * width, width, y + i * width);
}

void add_rows(int64_t rows, int64_t width, const int* ids, const float* x, float* sums) {
    for (int64_t i = 0; i < rows; ++i) {
        for (int64_t j = 0; j < width; ++j) sums[ids[i] * width + j] += x[i * width + j];
    }
}

void count(int64_t size, const int* bins, float* counts) {
#pragma omp parallel for reduction(+ : counts[ : 256])
    for (int64_t i = 0; i < size; ++i) counts[bins[i]] += 1;
}

}  // namespace bench::loops
