#pragma once

#include <weft/csr.hpp>
#include <weft/wrap.hpp>

#include <Eigen/SparseCore>

#include <cstddef>
#include <iterator>

// Eigen's compressed storage as compressed rows: of the matrix, or of its transpose if it is column-major.

namespace weft::detail {

template <class T>
device_array<T> borrowed_line(const T* first, int64_t count) {
    return access::graph(weft::wrap<backend::cpu>(first, {count}));
}

/// A vector has no offsets, and a block's do not start at 0. Theirs are made anew.
template <class Sparse, class Index = typename Sparse::StorageIndex>
device_array<Index> offsets_from_zero(const Sparse& source) {
    const Index* const given = source.outerIndexPtr();
    if (given != nullptr && given[0] == 0) return borrowed_line(given, source.outerSize() + 1);

    scratch_vector<Index> offsets(static_cast<std::size_t>(source.outerSize()) + 1);
    for (std::size_t i = 1; i != offsets.size(); ++i)
        offsets[i] = static_cast<Index>(given == nullptr ? source.nonZeros() : given[i] - given[0]);
    return part_on<backend::cpu, Index>(offsets);
}

template <class Sparse, class T = typename Sparse::Scalar, class Index = typename Sparse::StorageIndex>
csr<T, backend::cpu, Index> borrowed_outer_vectors(const Sparse& source) {
    if (source.innerNonZeroPtr() != nullptr) {
        throw format_error(
            "wrap: this Eigen matrix has gaps between its entries. Call makeCompressed(), or copy it with "
            "to_csr");
    }
    const auto words = Sparse::IsRowMajor ? format_words{"wrap", "rows", "columns", "columns"}
                                          : format_words{"wrap", "columns", "rows", "row_ids"};
    const auto maker = assembler_for<T, backend::cpu, Index>(words, source.outerSize(), source.innerSize(),
                                                             index_base::zero);
    const int64_t first = source.outerIndexPtr() == nullptr ? 0 : source.outerIndexPtr()[0];
    const int64_t count = source.nonZeros();
    return {access{}, maker.borrowed(detail::offsets_from_zero(source),
                                     detail::borrowed_line(source.innerIndexPtr() + first, count),
                                     detail::borrowed_line(source.valuePtr() + first, count), true)};
}

/// Entry by entry, because Eigen's own copies assert that the entries are sorted.
template <class Index, class Sparse, class T = typename Sparse::Scalar>
csr<T, backend::cpu, Index> copied_rows(const Sparse& source) {
    scratch_vector<int64_t> offsets{0};
    scratch_vector<typename Sparse::StorageIndex> columns;
    scratch_vector<T> values;
    offsets.reserve(static_cast<std::size_t>(source.rows()) + 1);
    columns.reserve(static_cast<std::size_t>(source.nonZeros()));
    values.reserve(columns.capacity());
    for (Eigen::Index row = 0; row != source.rows(); ++row) {
        for (typename Eigen::SparseCompressedBase<Sparse>::InnerIterator entry(source, row); entry; ++entry) {
            columns.push_back(entry.index());
            values.push_back(entry.value());
        }
        offsets.push_back(std::ssize(columns));
    }
    return {source.rows(), source.cols(), offsets, columns, values};
}

}  // namespace weft::detail
