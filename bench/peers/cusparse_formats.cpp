// cuSPARSE's SpMV on sliced ELLPACK and on BSR. The conversions are made on the host, outside the clock.

#include <algorithm>
#include <vector>

#include "cusparse.hpp"

namespace bench {
namespace {

using namespace cusparse;

template <class T>
std::vector<T> downloaded(const T* from, int count) {
    std::vector<T> elements(count);
    check(cudaStreamSynchronize(stream()));
    check(cudaMemcpy(elements.data(), from, elements.size() * sizeof(T), cudaMemcpyDeviceToHost));
    return elements;
}

template <class T>
device_array<T> uploaded(const std::vector<T>& elements) {
    const device_array<T> copy(elements.size());
    check(cudaMemcpy(copy.data(), elements.data(), elements.size() * sizeof(T), cudaMemcpyHostToDevice));
    return copy;
}

/// Each format has these three arrays.
struct host_arrays {
    std::vector<int> offsets;
    std::vector<int> columns;
    std::vector<double> values;
};

constexpr int slice_rows = 32;

/// Empty where padding would treble the entries.
host_arrays as_slices(const host_arrays& csr, int rows) {
    host_arrays sell{{0}, {}, {}};
    for (int top = 0; top < rows; top += slice_rows) {
        const int end = std::min(rows, top + slice_rows);
        int width = 0;
        for (int row = top; row < end; ++row)
            width = std::max(width, csr.offsets[row + 1] - csr.offsets[row]);
        const std::size_t first = sell.columns.size();
        const std::size_t size = first + std::size_t{slice_rows} * width;
        if (size > 3 * csr.columns.size() + (1 << 20)) return {};
        sell.columns.resize(size, -1);
        sell.values.resize(size);
        for (int row = top; row < end; ++row) {
            for (int entry = csr.offsets[row]; entry < csr.offsets[row + 1]; ++entry) {
                const std::size_t place = first + (entry - csr.offsets[row]) * slice_rows + (row - top);
                sell.columns[place] = csr.columns[entry];
                sell.values[place] = csr.values[entry];
            }
        }
        sell.offsets.push_back(static_cast<int>(size));
    }
    return sell;
}

/// The matrix is made of full blocks.
host_arrays as_blocks(const host_arrays& csr, int rows, int block) {
    host_arrays bsr{{0}, {}, {}};
    for (int top = 0; top < rows; top += block) {
        for (int k = 0; k < csr.offsets[top + 1] - csr.offsets[top]; k += block) {
            bsr.columns.push_back(csr.columns[csr.offsets[top] + k] / block);
            for (int i = 0; i < block * block; ++i)
                bsr.values.push_back(csr.values[csr.offsets[top + i / block] + k + i % block]);
        }
        bsr.offsets.push_back(static_cast<int>(bsr.columns.size()));
    }
    return bsr;
}

template <class Create>
contender product_in(const std::string& format, const vector_product& work, const host_arrays& arrays,
                     cusparseSpMVAlg_t algorithm, const Create& create) {
    const auto offsets = uploaded(arrays.offsets);
    const auto columns = uploaded(arrays.columns);
    const auto values = uploaded(arrays.values);
    cusparseConstSpMatDescr_t created = nullptr;
    check(create(&created, offsets.data(), columns.data(), values.data()));
    const std::shared_ptr<const cusparseSpMatDescr> a(
        created, [offsets, columns, values](auto* matrix) { cusparseDestroySpMat(matrix); });
    const auto call = [=, x = describe(work.x, work.a.cols), y = describe(work.y, work.a.rows)](auto function,
                                                                                                auto* last) {
        const double one = 1;
        const double zero = 0;
        check(
            function(library(), plain, &one, a.get(), x.get(), &zero, y.get(), CUDA_R_64F, algorithm, last));
    };
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    return {name(format), [call, buffer = scratch(bytes)] { call(cusparseSpMV, buffer.data()); }};
}

}  // namespace

contenders cuda_contenders_in_other_formats(const vector_product& work, int block) {
    const csr_pointers<double>& a = work.a;
    const host_arrays csr{downloaded(a.offsets, a.rows + 1), downloaded(a.columns, a.entries),
                          downloaded(a.values, a.entries)};
    contenders found;
    if (const host_arrays sell = as_slices(csr, a.rows); !sell.values.empty()) {
        found.push_back(
            product_in("sliced ELL", work, sell, CUSPARSE_SPMV_SELL_ALG1, [&](auto* made, auto*... arrays) {
                return cusparseCreateConstSlicedEll(made, a.rows, a.cols, a.entries, std::ssize(sell.values),
                                                    slice_rows, arrays..., CUSPARSE_INDEX_32I,
                                                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
            }));
    }
    if (block > 1) {
        const host_arrays bsr = as_blocks(csr, a.rows, block);
        found.push_back(
            product_in("BSR", work, bsr, CUSPARSE_SPMV_BSR_ALG1, [&](auto* made, auto*... arrays) {
                return cusparseCreateConstBsr(made, a.rows / block, a.cols / block, std::ssize(bsr.columns),
                                              block, block, arrays..., CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                              CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F, CUSPARSE_ORDER_ROW);
            }));
    }
    return found;
}

}  // namespace bench
