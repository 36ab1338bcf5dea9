#pragma once

#include <cstdint>

// Row 14's jobs as plain OpenMP loops over row-major arrays. Each writes its last argument.

namespace bench::loops {

using std::int64_t;

void softmax(int64_t rows, int64_t length, const float* x, float* y);
void layer_norm(int64_t rows, int64_t length, const float* x, const float* gain, const float* bias, float* y);

/// Of 64 columns.
void standardize(int64_t rows, const float* x, float* y);

void nearest_centre(int64_t points, int64_t count, int64_t width, const float* x, const float* centres,
                    int64_t* nearest);
void stencil(int64_t side, const float* u, float* v);
void differences(int64_t count, const float* x, float* y);
void transpose_each(int64_t count, int64_t rows, int64_t cols, const float* x, float* y);
void gather_rows(int64_t rows, int64_t width, const int* ids, const float* x, float* y);

/// On one thread, which is faster than atomic additions on two.
void add_rows(int64_t rows, int64_t width, const int* ids, const float* x, float* sums);

/// Into 256 bins.
void count(int64_t size, const int* bins, float* counts);

}  // namespace bench::loops
