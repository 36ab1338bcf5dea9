#pragma once

// The suite is compiled once for each back end, which is B.

#include <weft/weft.hpp>
#if defined(WEFT_TEST_ON_opencl)
#include <weft/opencl.hpp>
#endif

#include <cstdint>
#include <cstdlib>
#include <limits>
#include <vector>

#include "catch.hpp"
#include "reference.hpp"
#if defined(WEFT_TEST_ON_simulated_gpu)
#include "simulated_gpu.hpp"
#endif

#if defined(WEFT_TEST_ON_opencl)
using B = weft::backend::opencl;
#elif defined(WEFT_TEST_ON_cuda)
using B = weft::backend::cuda;
#elif defined(WEFT_TEST_ON_simulated_gpu)
using B = simulated_gpu;
#else
using B = weft::backend::cpu;
#endif

#if defined(WEFT_TEST_ON_cpu)
/// For the run in which small arrays take the paths of those that no cache holds.
inline const bool runs_without_caches = [] {
    const bool wanted = std::getenv("WEFT_TEST_WITHOUT_CACHES") != nullptr;  // NOLINT(concurrency-mt-unsafe)
    if (wanted) weft::detail::kokkos::caches() = {0, 0, 0, 1};
    return wanted;
}();
#endif

template <class T>
using vec = weft::vector<T, B>;

template <class T>
using mat = weft::matrix<T, B>;

using floats = std::vector<float>;
using doubles = std::vector<double>;
using ints = std::vector<int>;

using std::int64_t;
using weft::newaxis;
using weft::none;
using weft::slice;

inline constexpr float nan_value = std::numeric_limits<float>::quiet_NaN();

template <class T, class Index = std::int32_t>
weft::csr<T, B, Index> upload(const reference::sparse& matrix) {
    return {matrix.rows, matrix.cols, matrix.offsets, matrix.columns, reference::as<T>(matrix.values)};
}
