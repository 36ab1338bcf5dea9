#pragma once

#include <weft/coo.hpp>
#include <weft/csc.hpp>
#include <weft/csr.hpp>
#include <weft/detail/io/npy_writer.hpp>
#include <weft/detail/io/zip_writer.hpp>

// The arrays that scipy.sparse.load_npz looks for.

namespace weft::detail {

template <class Matrix>
void add_common_arrays(zip::writer& archive, std::string_view format, const Matrix& matrix) {
    archive.add("format.npy", [&](const byte_sink& sink) {
        sink(npy_header_bytes(text("|S", format.size()), {}));
        sink(format);
    });
    archive.add("shape.npy", npy_content<int64_t>(std::array<int64_t, 1>{2}, {matrix.rows(), matrix.cols()}));
    archive.add("data.npy", npy_content(matrix.values()));
    // Without it SciPy gives a csr_matrix, whose * is a matrix product.
    archive.add("_is_array.npy", npy_content<bool>({}, {1}));
}

template <class Matrix>
void add_compressed_arrays(zip::writer& archive, std::string_view format, const Matrix& matrix) {
    add_common_arrays(archive, format, matrix);
    archive.add("indptr.npy", npy_content(matrix.offsets()));
    archive.add("indices.npy", npy_content(matrix.indices()));
}

template <class T, class B, class Index>
void add_sparse_arrays(zip::writer& archive, const csr<T, B, Index>& matrix) {
    add_compressed_arrays(archive, "csr", matrix);
}

template <class T, class B, class Index>
void add_sparse_arrays(zip::writer& archive, const csc<T, B, Index>& matrix) {
    add_compressed_arrays(archive, "csc", matrix);
}

template <class T, class B, class Index>
void add_sparse_arrays(zip::writer& archive, const coo<T, B, Index>& matrix) {
    add_common_arrays(archive, "coo", matrix);
    archive.add("row.npy", npy_content(matrix.row_ids()));
    archive.add("col.npy", npy_content(matrix.column_ids()));
}

template <sparse_operand S>
void add_sparse_arrays(zip::writer& archive, const S& expression) {
    add_sparse_arrays(archive, eval(expression));
}

}  // namespace weft::detail
