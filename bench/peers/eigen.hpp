#pragma once

#include <Eigen/Sparse>

#include <string>

#include "peers.hpp"

namespace bench::eigen {

inline std::string name() {
    return "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
           std::to_string(EIGEN_MINOR_VERSION);
}

template <class T>
Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>> mapped(const csr_pointers<T>& a) {
    return {a.rows, a.cols, a.entries, a.offsets, a.columns, a.values};
}

}  // namespace bench::eigen
