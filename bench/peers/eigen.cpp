#include <Eigen/Sparse>

#include <string>

#include "peers.hpp"

namespace bench {
namespace {

std::string name() {
    return "Eigen " + std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
           std::to_string(EIGEN_MINOR_VERSION);
}

template <class T>
Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>> mapped(const csr_pointers<T>& a) {
    return {a.rows, a.cols, a.entries, a.offsets, a.columns, a.values};
}

}  // namespace

contenders eigen_contenders(const vector_product& work) {
    return {{name(), [work] {
                 Eigen::VectorXd::Map(work.y, work.a.rows).noalias() =
                     mapped(work.a) * Eigen::VectorXd::Map(work.x, work.a.cols);
             }}};
}

contenders eigen_contenders(const matrix_product& work) {
    using dense = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    return {{name(), [work] {
                 dense::Map(work.y, work.a.rows, work.width).noalias() =
                     mapped(work.a) * dense::Map(work.x, work.a.cols, work.width);
             }}};
}

}  // namespace bench
